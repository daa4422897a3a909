// How each workload fared, worst first.

import { workloadMark } from "../cluster/marks.js";
import { button, h, panel, table } from "../lib/dom.js";
import { counted, duration, number, percent, scopeOf, workloadName } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { loadInto } from "../lib/loading.js";
import { changeView } from "../lib/route.js";

const COLUMNS = ["Workload", ">Desired", ">Fewest serving", ">Serving now", ">Pending now", ">Longest shortfall"];
export const MAX_ROWS = 100;

export function workloadsPanel(run) {
  const body = h("div.capped");
  const load = loadInto(body, "Going through the history…");

  async function render() {
    const rows = await run.summary();
    if (!rows.length) return h("p.placeholder", "There are no workloads.");
    return [
      table(
        COLUMNS,
        rows.slice(0, MAX_ROWS).map((row) => tableRow(run, row)),
      ),
      rows.length > MAX_ROWS &&
        h("p.placeholder", `${counted(rows.length - MAX_ROWS, "more workload")} fared no worse.`),
    ];
  }

  const remark = h("span.muted", "From the first event until now, worst first");
  return { element: panel("Workloads", remark, body), update: () => load(run.stamp, render) };
}

export function workloadButton(run, row) {
  const scope = scopeOf(row);
  return button(".link", [workloadMark(run, scope), workloadName(scope)], () => changeView({ workload: scope }));
}

function fewestServing({ minServing, desired }) {
  return [
    number(minServing),
    h("span.meter", h("i", { style: { width: percent(desired ? minServing / desired : 1) } })),
  ];
}

export function shortfall({ recoveredAfter }) {
  if (recoveredAfter === null) return h("span.status.failed", icon("failed"), "Still short");
  return recoveredAfter ? duration(recoveredAfter) : h("span.muted", "Never short");
}

function tableRow(run, row) {
  const cells = [number(row.desired), fewestServing(row), number(row.serving), number(row.pending), shortfall(row)];
  return h(
    "tr",
    h("td", workloadButton(run, row)),
    cells.map((cell) => h("td.number", cell)),
  );
}
