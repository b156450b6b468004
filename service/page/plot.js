// A job's plot, with a choice of kinds. As an image, an SVG can run nothing.

import { jobPath, request } from "./api.js";
import { button, element, load } from "./dom.js";
import { downloads } from "./download.js";
import { purpose, title } from "./words.js";

const plotPath = (job, format, kind) =>
  jobPath(job.id, `/plot?${new URLSearchParams({ format, ...(kind && { kind }) })}`);

export function picture(job, signal, kind) {
  const frame = element("figure.plot");
  load(frame, "Drawing…", async () => {
    const response = await request(plotPath(job, "svg", kind), { signal });
    const src = URL.createObjectURL(await response.blob());
    signal.addEventListener("abort", () => URL.revokeObjectURL(src));
    const image = element("img", { src, alt: `${title(kind ?? "plot")}: ${purpose(job)}` });
    return element("button.zoom", { title: "Enlarge", onclick: () => enlarge(image) }, image);
  });
  return frame;
}

function enlarge(image) {
  const close = () => dialog.close();
  const view = element("div", { tabIndex: 0, onclick: close }, image.cloneNode());
  const dialog = element("dialog.enlarged", {}, button("Close", close), view);
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
}

export function plotCard(job, signal) {
  const kinds = kindsOf(job);
  let kind = kinds[0];
  let frame = picture(job, signal, kind);

  function tab(value) {
    const onchange = () => frame.replaceWith((frame = picture(job, signal, (kind = value))));
    const radio = element("input", {
      type: "radio",
      name: "kind",
      checked: value === kind,
      onchange,
    });
    return element("label", {}, radio, title(value));
  }
  const tabs = element(
    "div.tabs",
    { role: "radiogroup", ariaLabel: "Kind of plot" },
    kinds.map(tab),
  );
  const saving = downloads(job, { svg: "SVG", png: "PNG" }, (format) =>
    plotPath(job, format, kind),
  );
  const bar = element("div.bar", {}, element("h2", {}, "Plot"), kinds.length > 1 && tabs, saving);
  return element("section.card", {}, bar, frame);
}

/** The other types of job have one kind, which is the default. */
function kindsOf({ type, spec }) {
  if (type !== "communities") return [];
  const { algorithm } = spec;
  const others = [
    "n_communities" in algorithm && "dendrogram",
    algorithm.name === "confidence" && "confidence",
  ];
  return ["network", ...others.filter(Boolean)];
}
