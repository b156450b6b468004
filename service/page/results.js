// What the page shows of each type of result: its measures, some notes, and its table.

import { countColumn, membersColumn, numberColumn, textColumn } from "./columns.js";
import { count, method, mix, number, title, whole } from "./words.js";

export const MEANINGS = {
  modularity: "How much denser the communities are than chance. Higher is better.",
  affinity_modularity: "Modularity on the affinity network.",
  description_length: "The nats that it takes to describe the graph. Lower is better.",
  nmi: "Agreement with the known groups, from 0 to 1.",
  ami: "Agreement with the known groups, where chance scores 0.",
  ari: "Agreement with the known groups on pairs of nodes, where chance scores 0.",
};

/** `{measures: [[name, text]], notes, heading, listing}`, where `listing` is for `table`. */
export const present = (result) =>
  ({ communities, affinity, centrality, sweep })[result.type](result);

const measured = (metrics) => Object.keys(metrics ?? {}).filter((name) => metrics[name] !== null);

const labelNote = ({ labels }) =>
  labels?.unmatched > 0 && `${count(labels.unmatched, "label")} matched no node.`;

function communities(result) {
  const { communities: rows, metrics, selection, changes } = result;
  const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
  const stability = new Map(rows.map((row) => [row, row.stability && mean(row.stability)]));
  const changed = Object.entries(changes ?? {}).map(([how, all]) => `${whole(all.length)} ${how}`);
  return {
    measures: [
      ["communities", whole(rows.length)],
      ...measured(metrics).map((name) => [name, number(metrics[name])]),
    ],
    notes: [
      selection &&
        `Auto tried ${count(selection.n_candidates, "method")} and chose ${method(result.method)}.`,
      selection?.message,
      changes && `Nodes since the previous job: ${changed.join(", ")}.`,
      labelNote(result),
    ],
    heading: "Communities",
    listing: {
      rows,
      names: (row) => row.nodes,
      searchLabel: "Find a node",
      columns: [
        textColumn("ID", (row) => row.id),
        countColumn("Size", (row) => row.size),
        membersColumn("Members", (row) => row.nodes),
        numberColumn("Conductance", (row) => row.conductance),
        rows[0]?.stability && numberColumn("Stability", (row) => stability.get(row)),
      ].filter(Boolean),
    },
  };
}

function affinity({ edges, density, mean }) {
  return {
    measures: [
      ["entries", whole(edges.length)],
      ["density", number(density)],
      ["mean", number(mean)],
    ],
    notes: [],
    heading: "Affinities",
    listing: {
      rows: edges,
      names: ([source, target]) => [source, target],
      searchLabel: "Find a node",
      columns: [
        textColumn("From", (edge) => edge[0]),
        textColumn("To", (edge) => edge[1]),
        numberColumn("Affinity", (edge) => edge[2]),
      ],
    },
  };
}

function centrality({ nodes }) {
  const names = Object.keys(nodes[0] ?? {}).filter((name) => name !== "id");
  return {
    measures: [["nodes", whole(nodes.length)]],
    notes: [],
    heading: "Nodes",
    listing: {
      rows: nodes,
      names: (node) => [node.id],
      searchLabel: "Find a node",
      columns: [
        textColumn("Node", (node) => node.id),
        ...names.map((name) => numberColumn(title(name), (node) => node[name])),
      ],
    },
  };
}

function sweep(result) {
  const rows = [...result.baseline, ...result.cells];
  const names = measured(result.cells.find((cell) => cell.metrics)?.metrics);
  const input = (cell) => mix(cell.weights) || "the graph itself";
  const highest = (name) => Math.max(...result.best.map((best) => best[name]?.metrics[name] ?? -1));
  const headlines = names.filter((name) => name === "modularity" || name === "nmi");
  return {
    measures: [
      ["cells", whole(result.cells.length)],
      ...headlines.map((name) => [`best ${name.replace("nmi", "NMI")}`, number(highest(name))]),
    ],
    notes: [labelNote(result), result.cells.find((cell) => cell.error)?.error],
    heading: "Cells",
    listing: {
      rows,
      names: (cell) => [title(cell.algorithm.name), input(cell)],
      searchLabel: "Find an algorithm or a mix",
      columns: [
        textColumn("Algorithm", (cell) => title(cell.algorithm.name)),
        textColumn("Runs on", input),
        countColumn("Communities", (cell) => cell.n_communities),
        ...names.map((name) => numberColumn(title(name), (cell) => cell.metrics?.[name])),
      ],
    },
  };
}
