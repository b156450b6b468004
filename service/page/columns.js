// The kinds of column that the page's tables have.

import { button, element, fill } from "./dom.js";
import { matching } from "./table.js";
import { number, whole } from "./words.js";

const FIRST_MEMBERS = 12;
const MORE_MEMBERS = 300;

export const textColumn = (title, value) => ({
  title,
  value,
  show: (row) => element("bdi", {}, String(value(row))),
});

export const numberColumn = (title, value, write = number) => ({
  title,
  value,
  numeric: true,
  show: (row) => write(value(row)),
});

export const countColumn = (title, value) =>
  numberColumn(title, value, (amount) => (amount === null ? "–" : whole(amount)));

/** A list of nodes that grows on request. During a search, its matches come first. */
export const membersColumn = (title, nodesOf) => ({
  title,
  show: (row, query) => members(nodesOf(row), query),
});

function members(nodes, query) {
  const matches = new Set(query ? matching(nodes, (node) => [node], query) : []);
  const ordered = matches.size
    ? [...matches, ...nodes.filter((node) => !matches.has(node))]
    : nodes;
  const chip = (node) => element(matches.has(node) ? "bdi.match" : "bdi", {}, String(node));
  let shown = 0;
  const more = button("", () => reveal(MORE_MEMBERS), "link");
  const list = element("div.members", {}, more);

  function reveal(amount) {
    more.before(...ordered.slice(shown, (shown += amount)).map(chip));
    fill(more, `${whole(nodes.length - shown)} more`);
    if (shown >= nodes.length) more.remove();
  }
  reveal(FIRST_MEMBERS);
  return list;
}
