// Numbers, names and specs as people read them.

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const ROUGH = new Intl.NumberFormat("en", { notation: "compact", compactDisplay: "long" });
const SPECIAL = {
  girvan_newman: "Girvan–Newman",
  n_communities: "Communities",
  nmi: "NMI",
  ami: "AMI",
  ari: "ARI",
};

export const title = (name) =>
  SPECIAL[name] ?? name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");

export const whole = (value) => WHOLE.format(value);

export const roughly = (value) => ROUGH.format(value);

export const count = (value, one, many = `${one}s`) =>
  `${whole(value)} ${value === 1 ? one : many}`;

export function number(value) {
  if (value === null || value === undefined) return "–";
  const size = Math.abs(value);
  if (size >= 1e15 || (size < 0.001 && size > 0)) return value.toExponential(2);
  return size >= 100 ? whole(value) : value.toFixed(4);
}

export const short = (value) => String(Number(value.toPrecision(3)));

export const duration = (seconds) =>
  seconds < 1 ? `${Math.ceil(seconds * 1000)} ms` : `${short(seconds)} s`;

export const mix = (weights) =>
  Object.entries(weights ?? {})
    .filter(([, weight]) => weight)
    .map(
      ([name, weight]) => `${weight === 1 ? "" : `${short(weight)} `}${title(name).toLowerCase()}`,
    )
    .join(" + ");

export function method({ algorithm, affinity }) {
  const resolution = algorithm.resolution ?? 1;
  return [
    title(algorithm.name),
    resolution !== 1 && `at resolution ${short(resolution)}`,
    algorithm.n_communities && `cut at ${algorithm.n_communities}`,
    affinity && `on ${mix(affinity.weights)}`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** What a job does, in a few words. Lists leave out a long spec. */
export function purpose({ type, spec }) {
  if (!spec) return title(type);
  if (type === "communities") return method(spec);
  if (type === "sweep") return `Sweep of ${spec.algorithms.map((a) => title(a.name)).join(", ")}`;
  return spec.affinity ? `${title(type)}: ${mix(spec.affinity.weights)}` : title(type);
}
