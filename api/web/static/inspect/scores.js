// One decision: each plugin's score for the best nodes, and why the others were refused.

import { button, fill, h, table } from "../lib/dom.js";
import { counted, listed, number } from "../lib/format.js";
import { icon } from "../lib/icons.js";

const NODES_AT_ONCE = 3;

export function decisionDetails({ node, message, nominatedNode, victims, agrees, matchesLog, nodes, engine, loggedBy }) {
  const feasible = nodes.filter((each) => each.feasible).sort((a, b) => (b.name === node) - (a.name === node));
  const scored = feasible.some(({ scores }) => Object.keys(scores ?? {}).length);
  return h(
    "div.stack.tight",
    node &&
      h(
        "p",
        "Bound to ",
        h("b", node),
        scored
          ? `, of ${counted(feasible.length, "feasible node")}.`
          : feasible.length === 1
            ? ": the only feasible node, so none was scored."
            : ".",
      ),
    agrees !== null &&
      h(
        "p",
        `This binding was recorded. The twin ${agrees ? "ranks the same node first" : "would have chosen otherwise"}.`,
      ),
    message && h("pre", message),
    victims.length > 0 && h("p", `It preempts ${listed(victims)} on ${nominatedNode}.`),
    !matchesLog &&
      h(
        "div.notice.warning",
        icon("warning"),
        h("p", "Worked out again, this decision differs from the one that was logged."),
      ),
    engine !== loggedBy && h("p", `Engine ${loggedBy} made this decision, and engine ${engine} worked the table out.`),
    scored && scoreTable(feasible),
    refusals(nodes.filter((each) => !each.feasible)),
  );
}

function scoreTable(nodes) {
  const element = h("div.scores");
  const plugins = [...new Set(nodes.flatMap(({ scores }) => Object.keys(scores ?? {})))].sort();

  function show(first) {
    const shown = nodes.slice(first, first + NODES_AT_ONCE);
    const row = (name, score) => {
      const values = shown.map(score);
      const differs = new Set(values).size > 1;
      return h(
        "tr",
        h("td", name.replace(/(?<=[a-z])(?=[A-Z])/g, "\u200b")),
        values.map((value) =>
          h("td.number", { class: differs && value === Math.max(...values) && "strong" }, value ?? "–"),
        ),
      );
    };
    const turn = (text, to) =>
      button(".quiet.small", text, () => show(to), { disabled: to < 0 || to >= nodes.length, "data-key": text });
    fill(
      element,
      table(
        ["Plugin", ...shown.map(({ name }) => `>${name}`)],
        [plugins.map((plugin) => row(plugin, ({ scores }) => scores?.[plugin])), row("Total", ({ total }) => total)],
      ),
      nodes.length > NODES_AT_ONCE &&
        h(
          "div.row",
          h("span.muted.grow", `Nodes ${first + 1} to ${first + shown.length} of ${number(nodes.length)}`),
          turn("Better", first - NODES_AT_ONCE),
          turn("Worse", first + NODES_AT_ONCE),
        ),
    );
  }

  show(0);
  return element;
}

function refusals(nodes) {
  const groups = Map.groupBy(nodes, ({ plugin, reasons }) => `${plugin}: ${reasons?.join("; ")}`);
  const item = ([reason, group]) =>
    h(
      "li",
      h("span.status.failed", icon("failed")),
      h(
        "div",
        h("p", reason),
        h("p.muted", `${counted(group.length, "node")}: ${listed(group.map(({ name }) => name))}`),
      ),
    );
  return nodes.length > 0 && h("ul.items", { "aria-label": "Refused nodes" }, [...groups].map(item));
}
