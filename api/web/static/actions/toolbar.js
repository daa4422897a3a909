import { get, post, scenarioPath, send } from "../lib/api.js";
import { checkbox, openDialog } from "../lib/dialog.js";
import { h, select } from "../lib/dom.js";
import { duration } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { workButton } from "../lib/loading.js";
import { changeView, go } from "../lib/route.js";
import { readView } from "../scenario/view.js";
import { eventForm } from "./event-form.js";
import { openFork } from "./fork.js";

export function scenarioActions(run, errors) {
  const action = (name, text, work) => workButton("", [icon(name), text], errors, () => work(run, readView([run])));
  return h(
    "div.row",
    action("add", "Add event", openAddEvent),
    action("fork", "Fork here", openFork),
    action("compare", "Compare", openCompare),
    action("download", "Report", downloadReport),
  );
}

async function openAddEvent(run, view) {
  const form = await eventForm(run, view, run.now, { optional: false });
  const thenRun = checkbox("Then run to the end", true);
  const past =
    view.at < run.now &&
    h(
      "p.muted",
      `The scenario is at ${duration(run.now)}, and its past is fixed. For an event at ${duration(view.at)}, use “Fork here”.`,
    );
  let added = false;
  openDialog("Add an event", [past, form.element, thenRun.element], "Add event", async () => {
    // If only the advance failed, another try must not add the event again.
    added ||= await form.submit({}, (body) => post(scenarioPath(run.id, "events"), body));
    if (!added) return false;
    await (thenRun.input.checked ? run.runToEnd() : run.refresh());
    changeView({ at: null });
  });
}

async function openCompare(run, { at, workload }) {
  const { items } = await get("v1/scenarios");
  const kinship = (other) =>
    other.id === run.scenario.parent ? "its parent" : other.parent === run.id ? "a fork of it" : "";
  const others = items.filter(({ id }) => id !== run.id).sort((a, b) => kinship(b).length - kinship(a).length);
  if (!others.length) {
    const hint = h("p", "There is no other scenario yet. A fork of this one gives you a second run.");
    return openDialog("Compare", hint, "Fork here", () => openFork(run, readView([run])));
  }
  const describe = (other) => `${other.name} (${kinship(other) || new Date(other.createdAt).toLocaleString()})`;
  const picker = select(
    others.map((other) => [other.id, describe(other)]),
    others[0].id,
    () => {},
  );
  openDialog("Compare", h("label.field", "With", picker), "Compare", () =>
    go(["compare", run.id, picker.value], { at, workload }),
  );
}

/** A plain link could not carry the token. */
async function downloadReport(run) {
  const href = URL.createObjectURL(await (await send("GET", scenarioPath(run.id, "report"))).blob());
  h("a", { href, download: `${run.scenario.name.replace(/[^\w.-]+/g, "-")}.html` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
