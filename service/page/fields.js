// Form fields made from JSON Schema. Each is `{node, read}`; `read()` is undefined for "not set".

import { element } from "./dom.js";
import { title } from "./words.js";

export const option = (value, label = value) => element("option", { value }, label);

export function labelled(label, control, description) {
  const tip = description?.replaceAll("`", "") ?? "";
  return element("label.field", { title: tip }, element("span", {}, label), control);
}

/** A field for each of `schemas`, read together as one object. */
export function fieldGroup(schemas) {
  const fields = Object.entries(schemas).map(([name, schema]) => [name, field(name, schema)]);
  const values = () => fields.map(([name, { read }]) => [name, read()]);
  return {
    node: element(
      "div.fields",
      {},
      fields.map(([, { node }]) => node),
    ),
    read: () => Object.fromEntries(values().filter(([, value]) => value !== undefined)),
  };
}

function field(name, schema) {
  // Of a union, the first member that fits in one control.
  const member = schema.anyOf?.find(({ type }) => type !== "null" && type !== "object");
  const rules = { ...schema, ...member };
  const choices = rules.type === "boolean" ? [true, false] : rules.enum;
  const { control, read } = choices ? choiceControl(choices, rules) : typedControl(rules);
  control.name = name;
  return { node: labelled(title(name), control, rules.description), read };
}

function choiceControl(choices, rules) {
  const values = (rules.default ?? null) === null ? [undefined, ...choices] : choices;
  const labels = { undefined: "Automatic", true: "Yes", false: "No" };
  const options = values.map((value) =>
    option(value ?? "", labels[value] ?? value.replaceAll("_", " ")),
  );
  const control = element("select", {}, options);
  control.selectedIndex = values.indexOf(rules.default ?? undefined);
  return { control, read: () => values[control.selectedIndex] };
}

function typedControl(rules) {
  const control = element("input", { value: rules.default ?? "", autocomplete: "off" });
  control.placeholder = rules.default ?? "Not set";
  if (rules.type === "string") return { control, read: () => control.value || undefined };
  Object.assign(control, {
    type: "number",
    step: rules.type === "integer" ? 1 : "any",
    min: rules.minimum ?? rules.exclusiveMinimum ?? "",
    max: rules.maximum ?? "",
  });
  return { control, read: () => (control.value === "" ? undefined : control.valueAsNumber) };
}
