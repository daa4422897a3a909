// A pod is a mark: its colour and letters give the workload, and its shape the state.

import { button, h } from "../lib/dom.js";
import { number, scopeOf, workloadName } from "../lib/format.js";

const COLOURS = 8;
const palettes = new WeakMap();

export const POD_STATES = {
  serving: "serving",
  unready: "not Ready",
  cutOff: "cut off",
  terminating: "Terminating",
  pending: "Pending",
};

export function workloadMark(run, scope) {
  const { colour, letters } = styleOf(run, scope);
  return h("span.mark.serving", { class: colour, "aria-hidden": true }, letters);
}

export function podMark(run, pod, view, choose) {
  const [scope, key] = [scopeOf(pod), `${pod.namespace}/${pod.name}`];
  const { colour, letters } = styleOf(run, scope);
  const label = `Pod ${pod.name}, ${POD_STATES[pod.state]}, of ${workloadName(scope)}`;
  return button(".mark", letters, () => choose({ pod: key, node: null }), {
    class: `${pod.state} ${colour} ${view.workload && view.workload !== scope ? "dimmed" : ""}`,
    title: label,
    "aria-label": label,
    "aria-pressed": view.pod === key,
    "data-key": `pod:${key}`,
    "data-roving": true,
  });
}

/** The counts double as the key to the shapes. */
export function podCounts(counts, { zeros = false } = {}) {
  return Object.entries(POD_STATES)
    .filter(([state]) => zeros || counts[state])
    .map(([state, words]) =>
      h(
        "span.count",
        { class: counts[state] ? state : "none" },
        h("span.mark.key", { class: state }),
        h("b", number(counts[state])),
        ` ${words}`,
      ),
    );
}

/** Styles are handed out in the outline's order, so that they stay the same at every time. */
function styleOf(run, scope) {
  const owner = run.paletteOf ?? run;
  if (!palettes.has(owner)) {
    palettes.set(owner, { styles: new Map(), taken: new Set() });
    for (const each of owner.outline.workloads) styleOf(owner, each);
  }
  const { styles, taken } = palettes.get(owner);
  if (!styles.has(scope)) {
    const words = scope.split("/").pop().split(/[-.]/);
    const [initial, ...rest] = words.join("");
    const choices = [...words.slice(1).map((word) => word[0] ?? ""), ...rest].map(
      (second) => initial.toUpperCase() + second,
    );
    const letters = [...choices, words.at(-1).slice(-2)].find((each) => !taken.has(each)) ?? choices[0] ?? initial;
    taken.add(letters);
    styles.set(scope, { colour: `c${styles.size % COLOURS}`, letters });
  }
  return styles.get(scope);
}
