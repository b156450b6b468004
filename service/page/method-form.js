// The "Method" card, made from `/v1/methods`. Each part gives some fields of the job's spec.

import { byId, element, fill, hint } from "./dom.js";
import { fieldGroup, labelled, option } from "./fields.js";
import { roughly, short, title } from "./words.js";

const SEED = { type: "integer", minimum: 0, default: 0, description: "Fixes the random choices." };
const STEP = { type: "number", minimum: 0.001, maximum: 1, default: 0.1 };
const AT_ZERO = {
  communities: "With all at 0, the algorithm decides what to cluster.",
  affinity: "Give at least one function a weight.",
  centrality: "With all at 0, only the graph itself is measured.",
};

/** Returns `{spec(), showGraph(graph)}`. */
export function setUpMethodForm(methods) {
  const type = () => byId("method").elements.type.value;
  const algorithm = algorithmPart(methods);
  const weights = weightsPart(methods, type);
  const measures = measuresPart(methods);
  const grid = gridPart(methods);
  const labels = labelsPart();
  const options = fieldGroup(methods.affinity_options);
  const seed = fieldGroup({ seed: SEED });
  const more = element("details", {}, element("summary", {}, "Affinity options and seed"));
  more.append(hint("The options apply to the weights that you set."), options.node, seed.node);

  const parts = {
    communities: [algorithm, weights, labels],
    affinity: [weights],
    centrality: [measures, weights],
    sweep: [algorithm, grid, labels],
  };
  const affinity = () => weights.read() && { weights: weights.read(), ...options.read() };
  const specs = {
    communities: () => ({ algorithm: algorithm.read(), affinity: affinity(), ...labels.read() }),
    affinity: () => ({ affinity: affinity() }),
    centrality: () => ({ measures: measures.read(), affinity: affinity() }),
    sweep: () => ({
      algorithms: [algorithm.read()],
      ...grid.read(),
      ...options.read(),
      ...labels.read(),
    }),
  };

  function showParts() {
    fill(
      byId("method-fields"),
      parts[type()].map(({ node }) => node),
      more,
    );
    weights.check();
  }
  byId("job-type").onchange = showParts;
  showParts();
  return {
    spec: () => ({ type: type(), ...specs[type()](), ...seed.read() }),
    showGraph: labels.showGraph,
  };
}

const named = (entries) => entries.map(({ name }) => option(name, title(name)));

const fieldset = (legend, ...children) =>
  element("fieldset", {}, element("legend", {}, legend), ...children);

function algorithmPart({ algorithms, default_algorithm }) {
  const select = element("select", { name: "algorithm" }, named(algorithms));
  const details = element("div");
  let parameters;
  select.value = default_algorithm;
  select.onchange = () => {
    const { description, limits, parameters: schemas } = algorithms[select.selectedIndex];
    parameters = fieldGroup(schemas);
    fill(
      details,
      hint(`${description} Up to about ${roughly(limits.edges)} edges.`),
      parameters.node,
    );
  };
  select.onchange();
  return {
    node: element("div", {}, labelled("Algorithm", select), details),
    read: () => ({ name: select.value, ...parameters.read() }),
  };
}

function weightsPart({ affinities }, type) {
  const sliders = affinities.map(slider);
  const note = hint();
  const chosen = () => sliders.filter(({ box }) => box.valueAsNumber > 0);

  function check() {
    const sum = chosen().reduce((total, { box }) => total + box.valueAsNumber, 0);
    const isOver = sum > 1 + 1e-9;
    const advice = isOver ? " Make that at most 1." : "";
    note.textContent = sum ? `The weights add up to ${short(sum)}.${advice}` : AT_ZERO[type()];
    note.classList.toggle("wrong", isOver);
    const isMissing = !sum && type() === "affinity";
    sliders[0].box.setCustomValidity(isOver || isMissing ? note.textContent : "");
  }
  function read() {
    const entries = chosen().map(({ box }) => [box.name, box.valueAsNumber]);
    return entries.length ? Object.fromEntries(entries) : undefined;
  }
  const node = fieldset(
    "Affinity weights",
    sliders.map((each) => each.node),
    note,
  );
  node.oninput = check;
  return { node, read, check };
}

function slider({ name, description }) {
  const bounds = { min: 0, max: 1, value: 0 };
  const box = element("input", { type: "number", step: "any", ...bounds, name, id: name });
  // The box beside it serves the keyboard and screen readers.
  const range = element("input", { type: "range", step: 0.05, ...bounds, tabIndex: -1 });
  range.ariaHidden = "true";
  range.oninput = () => (box.value = range.value);
  box.oninput = () => (range.value = box.valueAsNumber || 0);
  const label = element("label", { htmlFor: name }, title(name));
  return { box, node: element("div.slider", { title: description }, label, range, box) };
}

function measuresPart({ centralities }) {
  const boxes = centralities.map(({ name }) =>
    element("input", { type: "checkbox", name, checked: true }),
  );
  const labels = boxes.map((box) => element("label.check", {}, box, title(box.name)));
  return {
    node: fieldset("Measures", element("div.fields", {}, labels)),
    read: () => boxes.filter((box) => box.checked).map((box) => box.name),
  };
}

function gridPart({ affinities }) {
  const selects = [0, 1].map((index) =>
    Object.assign(element("select", {}, named(affinities)), { selectedIndex: index }),
  );
  const step = fieldGroup({ step: STEP });
  const fields = selects.map((select, index) => labelled(`Function ${"αβ"[index]}`, select));
  return {
    node: element("div", {}, fields, step.node, hint("Runs every mix with 0 < α + β ≤ 1.")),
    read: () => ({ functions: selects.map(({ value }) => value), ...step.read() }),
  };
}

function labelsPart() {
  const select = element("select", { name: "labels" });
  const node = labelled("Score against known groups", select, "A node attribute of the graph.");
  node.hidden = true;
  function showGraph(graph) {
    const attributes = graph?.attributes ?? [];
    fill(
      select,
      option("", "None"),
      attributes.map((name) => option(name)),
    );
    node.hidden = !attributes.length;
  }
  return { node, showGraph, read: () => ({ labels: select.value || undefined }) };
}
