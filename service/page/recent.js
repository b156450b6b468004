// The list of recent jobs.

import { get } from "./api.js";
import { button, byId, element, fill, hint, problem } from "./dom.js";
import { uploadOf } from "./uploads.js";
import { purpose } from "./words.js";

const PAGE_JOBS = 8;
const MOST_JOBS = 200;
const POLL_MILLISECONDS = 3000;
const TIME = new Intl.DateTimeFormat([], {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "numeric",
});

let limit = PAGE_JOBS;
let poll, shown;

export const jobLabel = (job) => `${purpose(job)} · ${uploadOf(job.graph_id).name}`;

/** Resolves to the jobs that are listed. */
export async function refreshRecent() {
  try {
    const { jobs, next } = await get(`v1/jobs?limit=${limit}`);
    show(jobs, next && limit < MOST_JOBS);
    clearTimeout(poll);
    if (jobs.some((job) => !job.finished_at)) poll = setTimeout(refreshRecent, POLL_MILLISECONDS);
    return jobs;
  } catch (error) {
    shown = null;
    fill(byId("recent"), problem(error));
    return [];
  }
}

function show(jobs, hasMore) {
  // Drawing the same list again would take the keyboard's focus from it.
  const state = JSON.stringify([
    location.hash,
    jobs.map((job) => [job.id, job.status, jobLabel(job)]),
  ]);
  if (state === shown) return;
  shown = state;
  const list = jobs.length ? element("ul", {}, jobs.map(entry)) : hint("None yet.");
  fill(byId("recent"), list, hasMore && button("Show more", showMore, "link"));
}

function showMore() {
  limit = Math.min(4 * limit, MOST_JOBS);
  refreshRecent();
}

function entry(job) {
  const link = element(
    "a",
    { href: `#job/${job.id}`, ariaCurrent: location.hash.includes(job.id) ? "page" : null },
    element("strong", {}, purpose(job)),
    element(`span.status.${job.status}`, {}, job.status),
    element("bdi.hint", {}, uploadOf(job.graph_id).name),
    element("time.hint", { dateTime: job.created_at }, TIME.format(new Date(job.created_at))),
  );
  return element("li", {}, link);
}
