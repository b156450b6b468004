// The "Graph" card: takes a file or an example, uploads it, and says how it was read.

import { get, post, request } from "./api.js";
import { byId, element, hint, load } from "./dom.js";
import { fieldGroup } from "./fields.js";
import { rememberUpload, uploadOf } from "./uploads.js";
import { count, whole } from "./words.js";

const CLEAN_UP = ["self_loops_dropped", "zero_weights_dropped", "repeats_merged"];

let onChange, file, readOptions, latest;

/** `listener` gets the graph's summary, or null while there is no graph to run on. */
export function setUpGraphPicker(listener) {
  onChange = listener;
  byId("file").onchange = ({ target }) => {
    takeFile(target.files[0]);
    target.value = "";
  };
  for (const choice of byId("examples").children) choice.onclick = () => pickExample(choice.value);
  byId("reading-form").onsubmit = (event) => {
    event.preventDefault();
    uploadFile(readOptions.read());
  };
  acceptDrops();
}

export function pickExample(filename) {
  const name = [...byId("examples").children].find(({ value }) => value === filename).textContent;
  byId("reading").hidden = true;
  return choose(`Loading ${name}…`, async (signal) => {
    const content = await (await request(`examples/${filename}`, { signal })).blob();
    const graph = await post("v1/graphs?format=json", content, signal);
    rememberUpload(graph.id, { name });
    return graph;
  });
}

/** Lets a job that was opened from a link or from the list be run again another way. */
export function offerGraph(id) {
  if (!latest) choose("Finding the graph…", (signal) => get(`v1/graphs/${id}`, signal));
}

function acceptDrops() {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  document.ondragover = (event) => {
    if (hasFiles(event)) event.preventDefault();
    document.body.classList.toggle("dragging", hasFiles(event));
  };
  document.ondragleave = () => document.body.classList.remove("dragging");
  document.ondrop = (event) => {
    if (hasFiles(event)) event.preventDefault();
    document.body.classList.remove("dragging");
    takeFile(event.dataTransfer.files[0]);
  };
}

function takeFile(chosen) {
  if (!chosen) return;
  file = chosen;
  Object.assign(byId("reading"), { hidden: false, open: false });
  load(byId("reading-fields"), "Loading…", readOptionFields);
  uploadFile({});
}

async function readOptionFields() {
  const { parameters } = (await get("openapi.json")).paths["/v1/graphs"].post;
  const shown = parameters.filter((each) => each.in === "query" && each.name !== "filename");
  readOptions = fieldGroup(Object.fromEntries(shown.map(({ name, schema }) => [name, schema])));
  return readOptions.node;
}

function uploadFile(options) {
  const { name } = file;
  const query = String(new URLSearchParams({ filename: name, ...options }));
  choose(`Reading ${name}…`, async (signal) => {
    const graph = await post(`v1/graphs?${query}`, file, signal).catch((error) => {
      // Most refusals name the option that settles them.
      if (error.status === 422) byId("reading").open = true;
      throw error;
    });
    rememberUpload(graph.id, { name, query });
    return graph;
  });
}

function choose(waiting, findGraph) {
  latest?.abort();
  const { signal } = (latest = new AbortController());
  onChange(null);
  return load(byId("graph-status"), waiting, async () => {
    const graph = await findGraph(signal);
    onChange(graph);
    return description(graph);
  });
}

function description(graph) {
  const kinds = ["directed", "weighted"].map((kind) => (graph[kind] ? kind : `un${kind}`));
  const { source, target, weight, ignored = [] } = graph.columns ?? {};
  const cleaned = CLEAN_UP.filter((name) => graph[name]);
  return element(
    "div.chosen",
    {},
    element("strong", {}, uploadOf(graph.id).name),
    element("p", {}, `${count(graph.nodes, "node")}, ${count(graph.edges, "edge")}`),
    hint(kinds.join(", ")),
    graph.columns && hint(`columns: ${source} → ${target}`, weight && `, weighted by ${weight}`),
    ignored.length > 0 && hint(`ignored: ${ignored.join(", ")}`),
    cleaned.map((name) => hint(`${name.replaceAll("_", " ")}: ${whole(graph[name])}`)),
  );
}
