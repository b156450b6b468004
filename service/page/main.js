// Wires the cards together. The address after `#` says what is on the stage.

import { get, post } from "./api.js";
import { showComparison } from "./compare-view.js";
import { byId, element, fill, load, problem } from "./dom.js";
import { pickExample, setUpGraphPicker } from "./graph-picker.js";
import { showJob } from "./job-view.js";
import { askForKey, currentKey } from "./key.js";
import { setUpMethodForm } from "./method-form.js";
import { refreshRecent } from "./recent.js";

const stage = byId("stage");
let graph, form, viewing;

function useGraph(summary) {
  graph = summary;
  form?.showGraph(graph);
  byId("run").disabled = !(graph && form);
  fill(byId("method-status"));
}

async function run() {
  if (byId("run").disabled) return;
  const status = byId("method-status");
  fill(status);
  try {
    const job = await post("v1/jobs", JSON.stringify({ ...form.spec(), graph_id: graph.id }));
    location.hash = `job/${job.id}`;
  } catch (error) {
    fill(status, problem(error));
    status.scrollIntoView({ block: "nearest" });
  }
}

function showWelcome() {
  fill(stage, byId("welcome").content.cloneNode(true));
  byId("try").onclick = () => Promise.all([ready, pickExample("les-miserables.json")]).then(run);
}

async function showAddress() {
  viewing?.abort();
  const { signal } = (viewing = new AbortController());
  const [view, ...ids] = location.hash.slice(1).split("/");
  fill(stage, element("p.card.waiting", {}, "Loading…"));
  refreshRecent();
  try {
    if (view === "job") await showJob(stage, ids[0], signal);
    else if (view === "compare") await showComparison(stage, ids, signal);
    else showWelcome();
  } catch (error) {
    if (!signal.aborted) fill(stage, element("div.card", {}, problem(error)));
  }
}

const ready = load(byId("method-status"), "Loading the methods…", async () => {
  form = setUpMethodForm(await get("v1/methods"));
  useGraph(graph);
});
setUpGraphPicker(useGraph);
byId("method").onsubmit = (event) => {
  event.preventDefault();
  run();
};
byId("change-key").hidden = !currentKey();
byId("change-key").onclick = async () => (await askForKey(false)) && location.reload();
window.onhashchange = () => {
  showAddress();
  stage.focus({ preventScroll: true });
  stage.scrollIntoView();
};
showAddress();
