// Builds elements. A string always becomes a text node, so that no name can turn into markup.

export const byId = (id) => document.getElementById(id);

/** `element("p.hint", {title}, ...children)`. Children that are null or false are left out. */
export function element(description, properties = {}, ...children) {
  const [tag, ...classes] = description.split(".");
  const made = Object.assign(document.createElement(tag), properties);
  if (classes.length) made.classList.add(...classes);
  fill(made, ...children);
  return made;
}

export function fill(parent, ...children) {
  parent.replaceChildren(...children.flat().filter((child) => child || child === 0));
}

export const button = (label, onclick, kind = "small") =>
  element(`button.${kind}`, { type: "button", onclick }, label);

export const hint = (...text) => element("p.hint", {}, ...text);

export const card = (title, ...children) =>
  element("section.card", {}, element("h2", {}, title), ...children);

/** The server sets names and code in backticks. */
export const prose = (text) =>
  text.split("`").map((part, index) => (index % 2 ? element("code", {}, part) : part));

export const problem = (error) =>
  element("p.problem", { role: "alert" }, prose(error.detail ?? error.message));

/** Shows in `place` that `work` is under way, and then what it returns or why it failed. */
export async function load(place, waiting, work) {
  const placeholder = element("p.waiting", { role: "status" }, waiting);
  fill(place, placeholder);
  const outcome = await work().catch((error) => error.name !== "AbortError" && problem(error));
  // Later work may have taken the place over.
  if (placeholder.parentNode === place) fill(place, outcome);
}
