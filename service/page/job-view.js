// One job on the stage: its progress while it runs, and then its result or why it has none.

import { follow, get, jobPath, post, resultOf } from "./api.js";
import { curlCard } from "./curl.js";
import { button, card, element, fill, hint, load, problem, prose } from "./dom.js";
import { downloads } from "./download.js";
import { option } from "./fields.js";
import { offerGraph } from "./graph-picker.js";
import { plotCard } from "./plot.js";
import { jobLabel, refreshRecent } from "./recent.js";
import { MEANINGS, present } from "./results.js";
import { table } from "./table.js";
import { uploadOf } from "./uploads.js";
import { duration, purpose, title } from "./words.js";

const TABLE_FORMATS = { json: "JSON", csv: "CSV", parquet: "Parquet" };
const GRAPH_FORMATS = { graphml: "GraphML", gexf: "GEXF" };

export async function showJob(stage, id, signal) {
  let job = await get(jobPath(id), signal);
  offerGraph(job.graph_id);
  if (!job.finished_at) {
    refreshRecent();
    const { node, update } = progressCard(job);
    fill(stage, node, curlCard(job));
    await follow(id, update, signal);
    job = await get(jobPath(id), signal);
  }
  const recent = refreshRecent();
  const cards = job.status === "succeeded" ? resultCards(job, recent, signal) : endingCard(job);
  fill(stage, cards, curlCard(job));
}

function heading(job, state, action) {
  const about = hint(element("bdi", {}, uploadOf(job.graph_id).name), ` · ${state}`);
  const name = element("div", {}, element("h2.headline", {}, purpose(job)), about);
  return element("div.bar", {}, name, action);
}

function progressCard(job) {
  const bar = element("progress", { ariaLabel: "Progress" });
  const words = element("p", { role: "status" });
  const trouble = element("div");
  const cancel = () =>
    load(trouble, "Cancelling…", async () => void (await post(jobPath(job.id, "/cancel"))));

  function update({ status, progress }) {
    if (status === "running") bar.value = progress.fraction;
    const done = `${title(progress.stage)}: ${Math.floor(100 * progress.fraction)}%`;
    words.textContent = status === "running" ? done : "Waiting for a worker";
  }
  update(job);
  const top = heading(job, "in progress", button("Cancel", cancel, "danger"));
  return { node: element("section.card", {}, top, bar, words, trouble), update };
}

function endingCard(job) {
  const reason = job.error
    ? problem(job.error)
    : element("p", {}, "The job was cancelled, so it has no result.");
  return element("section.card", {}, heading(job, job.status), reason);
}

function resultCards(job, recent, signal) {
  const [measures, listing] = [element("div"), element("div")];
  load(measures, "Fetching the result…", async () => {
    const shown = present(await resultOf(job, signal));
    fill(listing, card(shown.heading, table(shown.listing)));
    const notes = shown.notes.filter(Boolean).map((note) => element("p.note", {}, prose(note)));
    return [element("dl.measures", {}, shown.measures.map(measure)), ...notes];
  });
  const seconds = (new Date(job.finished_at) - new Date(job.started_at ?? job.created_at)) / 1000;
  const state = job.cached ? "from the cache" : `done in ${duration(seconds)}`;
  const formats = { ...TABLE_FORMATS, ...(job.type !== "sweep" && GRAPH_FORMATS) };
  return [
    element("section.card", {}, heading(job, state, comparePicker(job, recent)), measures),
    plotCard(job, signal),
    listing,
    card(
      "Download",
      downloads(job, formats, (format) => jobPath(job.id, `/result?format=${format}`)),
    ),
  ];
}

const measure = ([name, value]) =>
  element(
    "div",
    { title: MEANINGS[name] ?? "" },
    element("dt", {}, title(name)),
    element("dd", {}, value),
  );

function comparePicker(job, recent) {
  const select = element("select", { ariaLabel: "Run to compare with" });
  const compare = () => (location.hash = `compare/${select.value}/${job.id}`);
  const picker = element("div.row.picker", { hidden: true }, select, button("Compare", compare));
  const isComparable = ({ type, status }) => type === "communities" && status === "succeeded";
  recent.then((jobs) => {
    const others = jobs.filter((other) => other.id !== job.id && isComparable(other));
    others.sort((a, b) => (b.graph_id === job.graph_id) - (a.graph_id === job.graph_id));
    fill(
      select,
      others.map((other) => option(other.id, jobLabel(other))),
    );
    picker.hidden = !isComparable(job) || !others.length;
  });
  return picker;
}
