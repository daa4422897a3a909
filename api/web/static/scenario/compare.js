// Two runs side by side, under one scrubber.

import { chartsPanel } from "../charts/panel.js";
import { clusterPanel } from "../cluster/panel.js";
import { button, h, panel, table } from "../lib/dom.js";
import { counted, duration, number } from "../lib/format.js";
import { loadInto } from "../lib/loading.js";
import { changeView, go, link } from "../lib/route.js";
import { Run } from "./run.js";
import { timeline } from "./timeline.js";
import { verdictPill } from "./verdict.js";
import { readView } from "./view.js";
import { MAX_ROWS, shortfall, workloadButton } from "./workloads.js";

const MEASURES = {
  "Fewest serving": (row) => `${number(row.minServing)} of ${number(row.desired)}`,
  "Longest shortfall": shortfall,
  "Pending now": (row) => number(row.pending),
};
const COLUMNS = ["Workload", ">First difference", ...Object.keys(MEASURES).map((name) => `>${name}, A → B`)];

export async function comparePage(ids, signal) {
  const runs = await Promise.all(ids.map(Run.open));
  const scrubber = timeline(runs, signal);
  const charts = chartsPanel(runs, scrubber.showPoints);
  const sides = runs.map((run, index) => side(run, "AB"[index], runs[0]));
  const body = h("div.capped");
  const loadDiff = loadInto(body, "Comparing…");

  function update() {
    const view = readView(runs);
    for (const part of [scrubber, charts, ...sides]) part.update(view);
    loadDiff(
      runs.map((run) => run.stamp),
      async () => differences(runs[0], await runs[0].ask(["diff", ids[1]])),
    );
  }

  const element = h(
    "div.scenario.comparison",
    h("div.title-bar", h("div.row", h("a.crumb", { href: "#/" }, "Scenarios"), h("h1", "Two runs compared"))),
    scrubber.element,
    h(
      "div.halves",
      sides.map((each) => each.element),
    ),
    charts.element,
    panel("Differences", null, body),
  );
  return { element, update, title: runs.map((run) => run.scenario.name).join(" and ") };
}

function side(run, letter, first) {
  // A workload has one colour on both sides.
  run.paletteOf = first;
  const clamp = (view) => ({ ...view, at: Math.min(view.at, run.now) });
  const choose = (changes) =>
    changes.pod || changes.node
      ? go(["s", run.id], { at: clamp(readView([run])).at, ...changes })
      : changeView(changes);
  const [cluster, pill] = [clusterPanel(run, choose), verdictPill(run)];
  const title = h(
    "div.row",
    h("span.side", letter),
    h("h2", h("a", { href: link(["s", run.id]) }, run.scenario.name)),
    pill.element,
  );
  const update = (view) => [cluster, pill].forEach((part) => part.update(clamp(view)));
  return { element: h("div.stack.tight", title, cluster.element), update };
}

function differences(run, { firstDifferenceAt, comparedUntil, workloads }) {
  const when = (at) =>
    at === null ? h("span.muted", "Never") : button(".link", duration(at), () => changeView({ at }));
  const value = (measure, row) => (row ? measure(row) : "Absent");
  const row = (each) =>
    h(
      "tr",
      h("td", workloadButton(run, each)),
      h("td.number", when(each.firstDifferenceAt)),
      Object.values(MEASURES).map((measure) =>
        h("td.number", h("span.before", value(measure, each.this)), value(measure, each.other)),
      ),
    );
  const earliest = workloads.toSorted(
    (a, b) => (a.firstDifferenceAt ?? Number.MAX_VALUE) - (b.firstDifferenceAt ?? Number.MAX_VALUE),
  );
  const headline =
    firstDifferenceAt === null ? "No workload differs" : ["The runs first differ at ", when(firstDifferenceAt)];
  return [
    h("p.padded", headline, `. They were compared up to ${duration(comparedUntil)}.`),
    table(COLUMNS, earliest.slice(0, MAX_ROWS).map(row)),
    workloads.length > MAX_ROWS &&
      h("p.placeholder", `${counted(workloads.length - MAX_ROWS, "more workload")} not shown.`),
  ];
}
