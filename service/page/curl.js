// The commands that repeat a job from a shell. The key stays in an environment variable.

import { button, element } from "./dom.js";
import { currentKey } from "./key.js";
import { uploadOf } from "./uploads.js";

// A terminal acts on these when they are pasted, whatever the quotes around them.
const CONTROL = /\p{Cc}/gu;

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

function curl(path, ...options) {
  const key = currentKey() ? ['-H "Authorization: Bearer $COTERIE_API_KEY"'] : [];
  return [`curl ${quoted(new URL(path, location.href).href)}`, ...key, ...options].join(" \\\n  ");
}

function commands(job) {
  const { name, query } = uploadOf(job.graph_id);
  const spec = JSON.stringify(
    { ...job.spec, graph_id: job.graph_id },
    (_, value) => value ?? undefined,
  );
  const escape = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const body = quoted(spec.replace(CONTROL, escape));
  const run = curl("v1/jobs", "-H 'Prefer: wait=60'", `--data-raw ${body}`);
  if (!query) return run;
  const file = quoted(`@./${name.replace(CONTROL, "?")}`);
  return `${curl(`v1/graphs?${query}`, `--data-binary ${file}`)}\n${run}`;
}

export function curlCard(job) {
  const text = commands(job);
  const code = element("pre", { tabIndex: 0 }, text);
  const status = element("span.hint", { role: "status" });

  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      status.textContent = "Copied";
    } catch {
      // Browsers keep the clipboard from a page that is served without TLS.
      getSelection().selectAllChildren(code);
      status.textContent = "Selected; now press Ctrl+C";
    }
  }
  const heading = element("h2", {}, "The same with curl");
  return element(
    "section.card",
    {},
    element("div.bar", {}, heading, status, button("Copy", copy)),
    code,
  );
}
