// Two communities jobs side by side: their plots, their measures, and where they differ.

import { get, jobPath, resultOf } from "./api.js";
import { countColumn, membersColumn, textColumn } from "./columns.js";
import { card, element, fill, hint } from "./dom.js";
import { offerGraph } from "./graph-picker.js";
import { picture } from "./plot.js";
import { present } from "./results.js";
import { table } from "./table.js";
import { uploadOf } from "./uploads.js";
import { count, purpose, title, whole } from "./words.js";

export async function showComparison(stage, ids, signal) {
  const jobs = await Promise.all(ids.map((id) => get(jobPath(id), signal)));
  if (jobs.length !== 2 || jobs.some(({ type }) => type !== "communities")) {
    throw new Error("A comparison takes two communities jobs. Open one, and press Compare.");
  }
  offerGraph(jobs[1].graph_id);
  const results = await Promise.all(jobs.map((job) => resultOf(job, signal)));
  const pieces = overlaps(...results.map(({ communities }) => communities));
  const headline = element("h2.headline", {}, "Two runs compared");
  fill(
    stage,
    element("section.card", {}, headline, hint(verdict(pieces)), measuresTable(jobs, results)),
    element(
      "div.pair",
      {},
      jobs.map((job, side) => card(link(job, side), picture(job, signal))),
    ),
    pieces.some(({ stays }) => !stays) && card("Nodes that change community", movesTable(pieces)),
  );
}

const link = (job, side) =>
  element("a", { href: `#job/${job.id}` }, `${"AB"[side]}: ${purpose(job)}`);

/**
 * The nodes that each community of A shares with each of B, largest piece first. Communities are
 * paired off greedily, and the piece that pairs two of them `stays`.
 */
function overlaps(first, second) {
  const homes = new Map();
  for (const { id, nodes } of second) for (const node of nodes) homes.set(String(node), id);
  const pieces = first.flatMap(({ id, nodes }) => {
    const byHome = Map.groupBy(nodes, (node) => homes.get(String(node)));
    byHome.delete(undefined);
    return Array.from(byHome, ([to, shared]) => ({ from: id, to, nodes: shared }));
  });
  pieces.sort((a, b) => b.nodes.length - a.nodes.length);
  const [pairedInA, pairedInB] = [new Set(), new Set()];
  for (const piece of pieces) {
    piece.stays = !pairedInA.has(piece.from) && !pairedInB.has(piece.to);
    if (piece.stays) {
      pairedInA.add(piece.from);
      pairedInB.add(piece.to);
    }
  }
  return pieces;
}

function verdict(pieces) {
  const total = (some) => some.reduce((sum, { nodes }) => sum + nodes.length, 0);
  const [shared, staying] = [total(pieces), total(pieces.filter(({ stays }) => stays))];
  if (!shared) return "The two graphs have no node in common.";
  if (staying === shared) return `All ${count(shared, "shared node")} are grouped the same way.`;
  const share = Math.floor((100 * staying) / shared);
  return `${whole(staying)} of ${count(shared, "node")} (${share}%) stay in the matching community.`;
}

function measuresTable(jobs, results) {
  const sides = results.map(
    (result, side) =>
      new Map([["graph", uploadOf(jobs[side].graph_id).name], ...present(result).measures]),
  );
  const names = new Set(sides.flatMap((side) => [...side.keys()]));
  const row = (name) =>
    element(
      "tr",
      {},
      element("th", { scope: "row" }, title(name)),
      sides.map((side) => element("td", {}, side.get(name) ?? "–")),
    );
  const headings = jobs.map((job, side) => element("th", { scope: "col" }, link(job, side)));
  const head = element("thead", {}, element("tr", {}, element("td"), headings));
  return element("table.versus", {}, head, element("tbody", {}, Array.from(names, row)));
}

const movesTable = (pieces) =>
  table({
    rows: pieces.filter(({ stays }) => !stays),
    names: ({ nodes }) => nodes,
    searchLabel: "Find a node",
    columns: [
      textColumn("In A", ({ from }) => from),
      textColumn("In B", ({ to }) => to),
      countColumn("Size", ({ nodes }) => nodes.length),
      membersColumn("Nodes", ({ nodes }) => nodes),
    ],
  });
