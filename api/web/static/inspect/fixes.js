import { forkAndCompare } from "../actions/fork.js";
import { h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { workButton } from "../lib/loading.js";

/** Each fix worked on a fork made `at` that time. */
export function fixList(run, { fixes, notes }, at) {
  return h(
    "div.stack.tight",
    fixes.map((fix) => fixCard(run, fix, at)),
    !fixes.length && !notes.length && h("p.muted", "None of the changes that were tried helped."),
    notes.map((note) => h("p.muted", note)),
  );
}

function fixCard(run, { what, events, pending, breaks }, at) {
  const errors = h("div");
  const request = { at, events, name: `${run.scenario.name.slice(0, 200)}, fixed`, simulate: run.scenario.recording };
  return h(
    "div.fix.stack.tight",
    h("p.strong", what),
    h("p.muted", pending ? `${counted(pending, "pod")} would stay Pending.` : "No pod would stay Pending."),
    breaks.map((title) => h("p.status.waiting", icon("warning"), `Breaks ${title}`)),
    h("details", h("summary", "Its events"), h("pre", events.map((event) => `- ${JSON.stringify(event)}`).join("\n"))),
    h("div", workButton(".small", [icon("fork"), "Fork with this fix"], errors, () => forkAndCompare(run, request))),
    errors,
  );
}
