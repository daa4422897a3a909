// The stored scenarios, newest first.

import { get, scenarioPath, send } from "../lib/api.js";
import { openDialog } from "../lib/dialog.js";
import { button, fill, h, panel, table } from "../lib/dom.js";
import { duration, number } from "../lib/format.js";
import { workButton } from "../lib/loading.js";
import { link } from "../lib/route.js";

const COLUMNS = ["Name", ">Simulated", ">Events", ">Decisions", "Created", ""];

export function scenarioList({ items, next }) {
  const body = h("div.capped");
  const errors = h("div");

  async function loadMore() {
    const page = await get("v1/scenarios", { limit: 200, cursor: next });
    items = [...items, ...page.items];
    next = page.next;
    render();
  }

  function askToDelete(scenario) {
    const warning = h("p", `“${scenario.name}” and its history will be gone for good. Its forks stay.`);
    openDialog("Delete this scenario?", warning, "Delete", async () => {
      await send("DELETE", scenarioPath(scenario.id));
      items = items.filter((each) => each !== scenario);
      render();
    });
  }

  function row(scenario) {
    const { id, name, forkedAt, recording } = scenario;
    const created = new Date(scenario.createdAt).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    return h(
      "tr",
      h(
        "td.wide",
        h("a.strong", { href: link(["s", id]) }, name),
        recording && h("span.tag", "recording"),
        forkedAt !== null && h("span.tag", `forked at ${duration(forkedAt)}`),
      ),
      h("td.number", duration(scenario.now)),
      h("td.number", number(scenario.events)),
      h("td.number", number(scenario.decisions)),
      h("td.muted.nowrap", created),
      h(
        "td.number",
        button(".quiet.small", "Delete", () => askToDelete(scenario), { "aria-label": `Delete ${name}` }),
      ),
    );
  }

  function render() {
    const empty = h("p.placeholder", "No scenarios yet. Run an example below, or drop in your own files.");
    const more = next && h("div.padded", workButton("", "Show older scenarios", errors, loadMore));
    fill(body, items.length ? table(COLUMNS, items.map(row)) : empty, more, errors);
  }

  render();
  return panel("Scenarios", null, body);
}
