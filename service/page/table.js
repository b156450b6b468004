// A table that can be searched and sorted. Only one page of rows is ever in the document.

import { button, element, fill, hint } from "./dom.js";
import { whole } from "./words.js";

const PAGE_ROWS = 15;

/**
 * A column is `{title, value(row), show(row, query), numeric}`, and sorts if it has `value`.
 * `names(row)` lists what a search looks in; rows that hold the very name come first.
 */
export function table({ columns, rows, names, searchLabel }) {
  let [ordered, found, query, first] = [rows, rows, "", 0];
  const body = element("tbody");
  const place = element("span", { role: "status" });
  const back = button("Previous", () => showFrom(first - PAGE_ROWS));
  const next = button("Next", () => showFrom(first + PAGE_ROWS));
  const headings = columns.map((column) => heading(column, sortBy));
  const search = element("input.search", {
    type: "search",
    placeholder: searchLabel,
    oninput: find,
  });
  search.ariaLabel = searchLabel;

  function showFrom(row) {
    first = row;
    const page = found.slice(first, first + PAGE_ROWS);
    fill(
      body,
      page.map((each) =>
        element(
          "tr",
          {},
          columns.map((c) => cell(c, each, query)),
        ),
      ),
    );
    const range = `${whole(first + 1)}–${whole(first + page.length)} of ${whole(found.length)}`;
    place.textContent = page.length ? range : "Nothing found";
    back.disabled = first === 0;
    next.disabled = first + PAGE_ROWS >= found.length;
    back.hidden = next.hidden = found.length <= PAGE_ROWS;
  }
  function find() {
    query = search.value.trim().toLowerCase();
    found = query ? matching(ordered, names, query) : ordered;
    showFrom(0);
  }
  function sortBy(column, header) {
    const falling = header.ariaSort ? header.ariaSort === "ascending" : column.numeric;
    for (const other of headings) other.ariaSort = null;
    header.ariaSort = falling ? "descending" : "ascending";
    ordered = sorted(rows, column.value, falling ? -1 : 1);
    find();
  }

  showFrom(0);
  const grid = element("table", {}, element("thead", {}, element("tr", {}, headings)), body);
  const pager = hint(place, back, next);
  pager.classList.add("pager");
  return [search, element("div.scroller", {}, grid), pager];
}

/** The items with a name that contains the query, those with the very name first. */
export function matching(items, names, query) {
  const [exact, partial] = [[], []];
  for (const item of items) {
    let list = null;
    for (const name of names(item)) {
      const text = String(name).toLowerCase();
      if (list !== exact && text.includes(query)) list = text === query ? exact : partial;
    }
    list?.push(item);
  }
  return exact.concat(partial);
}

/** Rows without a value come last either way. */
function sorted(rows, value, sign) {
  return rows.toSorted((a, b) => {
    const [x, y] = [value(a) ?? null, value(b) ?? null];
    return (x === null) - (y === null) || sign * ((x > y) - (x < y));
  });
}

function heading(column, sortBy) {
  const header = element(column.numeric ? "th.numeric" : "th", { scope: "col" });
  fill(
    header,
    column.value ? button(column.title, () => sortBy(column, header), "sort") : column.title,
  );
  return header;
}

const cell = (column, row, query) =>
  element(column.numeric ? "td.numeric" : "td", {}, column.show(row, query));
