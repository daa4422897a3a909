import { post, scenarioPath } from "../lib/api.js";
import { checkbox, openDialog } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { duration } from "../lib/format.js";
import { go } from "../lib/route.js";
import { Run } from "../scenario/run.js";
import { readView } from "../scenario/view.js";
import { eventForm } from "./event-form.js";

const MAX_LISTED = 200;

/** The fork runs at least as far as its parent has, so that the two can be compared throughout. */
export async function forkAndCompare(run, request) {
  const { workload, key } = readView([run]);
  const fork = await Run.open((await post(scenarioPath(run.id, "fork"), request)).id);
  await fork.runToEnd(run.now);
  go(["compare", run.id, fork.id], { at: "worst", workload, key });
}

export async function openFork(run, view) {
  const { name, seed, recording } = run.scenario;
  const nameInput = h("input", { value: `${name.slice(0, 200)}, forked`, required: true, maxlength: 253 });
  const seedInput = h("input", { type: "number", placeholder: seed, step: 1 });
  const simulate = checkbox("Leave the recording: let the twin's scheduler and controllers take over", true);
  const coming = run.outline.events
    .filter((event) => event.at > view.at || event.status === "waiting")
    .slice(0, MAX_LISTED)
    .map((event) => ({ id: event.id, ...checkbox(`${duration(event.at)}: ${event.what}`, true) }));
  const form = await eventForm(run, view, view.at, { optional: true });
  const content = [
    h("p.muted", "The fork has the same past. It is run to the end, and shown beside this scenario."),
    h("div.fields", h("label.field", "Name", nameInput), h("label.field", "Seed", seedInput)),
    recording && simulate.element,
    coming.length > 0 &&
      h(
        "fieldset.capped",
        h("legend", "Events to keep"),
        coming.map(({ element }) => element),
      ),
    form.element,
  ];
  openDialog(`Fork at ${duration(view.at)}`, content, "Fork and compare", () => {
    const request = {
      at: view.at,
      name: nameInput.value,
      seed: seedInput.value ? seedInput.valueAsNumber : null,
      simulate: recording && simulate.input.checked,
      drop: coming.filter(({ input }) => !input.checked).map(({ id }) => id),
    };
    return form.submit(request, (body) => forkAndCompare(run, body));
  });
}
