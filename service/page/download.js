// Buttons that save a file. A plain link could not send the key.

import { request } from "./api.js";
import { button, element, load } from "./dom.js";

const SAVING_MILLISECONDS = 60_000;

/** `formats` maps a format to its label, and `pathOf(format)` says where to fetch it. */
export function downloads(job, formats, pathOf) {
  const status = element("div");
  const buttons = Object.entries(formats).map(([format, label]) => {
    const name = `${job.type}-${job.id.slice(0, 8)}.${format}`;
    const start = () => load(status, `Fetching ${label}…`, () => save(pathOf(format), name));
    return Object.assign(button(label, start), { ariaLabel: `Download ${label}` });
  });
  return element("div", {}, element("div.row", {}, buttons), status);
}

async function save(path, name) {
  const href = URL.createObjectURL(await (await request(path)).blob());
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), SAVING_MILLISECONDS);
}
