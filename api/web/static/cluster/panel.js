// The cluster at the scrubber's time.

import { button, fill, h, panel, select } from "../lib/dom.js";
import { counted, keyName, number, splitScope, workloadName } from "../lib/format.js";
import { loadInto, oneAtATime, problemNotice } from "../lib/loading.js";
import { clusterMap, domainTitle } from "./map.js";
import { workloadMark } from "./marks.js";
import { NODE_STATES, nodeCard } from "./nodes.js";
import { rove } from "./roving.js";

const MAX_LEGEND = 12;
const REST_BEFORE_COUNTING_MS = 250;

export function clusterPanel(run, choose) {
  const [tools, map, opened, legend] = [h("div.row"), h("div"), h("div"), h("div.legend")];
  const [loadMap, loadOpened, enqueueCount] = [loadInto(map), loadInto(opened), oneAtATime()];
  const onchange = () => choose({ search: search.value.trim() || null, group: null });
  const search = h("input", { type: "search", placeholder: "Find a node", "aria-label": "Find a node", onchange });
  let [wanted, counts, framed, timer] = [];

  /** All the pods of a large cluster take seconds to count, so its nodes are drawn first. */
  async function draw(view, query, name) {
    const quick = !run.isLarge || query.workload || counts?.name === name;
    const layout =
      counts?.name === name ? counts.layout : await run.ask(["layout"], quick ? query : { ...query, pods: false });
    if (!quick) {
      clearTimeout(timer);
      timer = setTimeout(() => enqueueCount(() => count(query, name)), REST_BEFORE_COUNTING_MS);
    }
    return clusterMap(run, layout, Boolean(quick), view, choose);
  }

  async function count(query, name) {
    if (wanted.name !== name || !map.isConnected) return;
    try {
      counts = { name, layout: await run.ask(["layout"], query) };
      update(wanted.view);
    } catch (error) {
      map.append(problemNotice(error));
    }
  }

  function update(view) {
    const query = { at: view.at, key: view.key, ...(run.isLarge && view.workload && splitScope(view.workload)) };
    const name = JSON.stringify([run.stamp, query]);
    const selection = [view.workload, view.pod, view.node, view.group, view.search];
    wanted = { name, view };
    loadMap([name, selection, counts?.name === name], () => draw(view, query, name));
    opened.hidden = !run.isLarge || !(view.group || view.search);
    if (!opened.hidden) loadOpened([name, selection], () => openedNodes(run, query, view, choose));
    const frame = JSON.stringify([run.stamp, view.key, view.workload, view.search]);
    if (frame === framed) return;
    framed = frame;
    search.value = view.search ?? "";
    fill(tools, run.isLarge && search, keyPicker(run, view, choose));
    fill(legend, workloadLegend(run, view, choose));
  }

  search.dataset.key = "search";
  return { element: panel("Cluster", tools, h("div.padded.stack", rove(h("div", map, opened)), legend)), update };
}

function keyPicker(run, view, choose) {
  const keys = [...new Set([...run.outline.keys, view.key])];
  const names = keys.map(keyName);
  const options = keys.map((key, index) => [key, names.indexOf(names[index]) === index ? names[index] : key]);
  const picker = select(options, view.key, (key) => choose({ key, group: null }), { "data-key": "key" });
  return keys.length > 1 && h("label.inline", "Columns", picker);
}

function workloadLegend(run, view, choose) {
  const { workloads } = run.outline;
  const shown = run.isLarge ? [] : workloads.slice(0, MAX_LEGEND);
  const chip = (scope) => {
    const chosen = view.workload === scope;
    const attributes = {
      "aria-pressed": chosen,
      "data-key": scope,
      title: chosen ? "Show all workloads" : "Pick out this workload",
    };
    return button(
      ".chip",
      [workloadMark(run, scope), workloadName(scope)],
      () => choose({ workload: chosen ? null : scope }),
      attributes,
    );
  };
  return [...new Set([...shown, view.workload].filter(Boolean))].map(chip);
}

async function openedNodes(run, query, view, choose) {
  const [, state, domain] = view.group?.match(/^(\w+):(.*)$/) ?? [];
  const { nodes, matched } = await run.ask(["layout"], { ...query, state, domain, search: view.search });
  const title = state
    ? `${domainTitle(view.key, domain)}: ${NODE_STATES[state].words}`
    : `Nodes named “${view.search}”`;
  const extent =
    nodes.length < matched ? `The first ${nodes.length} of ${number(matched)} nodes` : counted(matched, "node");
  const close = button(".quiet.small", "Close", () => choose({ group: null, search: null }));
  return h(
    "div.opened",
    h("div.domain-head", h("h3", title), h("span.muted.grow", extent), close),
    h(
      "div.cards.capped",
      nodes.map((node) => nodeCard(run, node, view, choose)),
    ),
  );
}
