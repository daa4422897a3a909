import { button, fill, h, panel } from "../lib/dom.js";
import { counted, duration, roughly } from "../lib/format.js";
import { statusIcon } from "../lib/icons.js";
import { changeView } from "../lib/route.js";

export function eventsPanel(run) {
  const body = h("div.padded.capped");
  let drawn;

  function update() {
    if (drawn === run.stamp) return;
    drawn = run.stamp;
    const { events, eventsLeftOut } = run.outline;
    fill(
      body,
      events.length
        ? h(
            "ol.items",
            events.map((event) => item(run, event)),
          )
        : h("p.muted", "No events yet. Add one to see what it does."),
      eventsLeftOut > 0 && h("p.muted", `${counted(eventsLeftOut, "later event")} not shown.`),
    );
  }

  return { element: panel("Events", null, body), update };
}

function item(run, { id, at, what, status, note, problem, finishedAt }) {
  return h(
    "li",
    statusIcon(status === "applied" ? "passed" : status, status),
    button(".link.when", roughly(at), () => changeView({ at }), {
      disabled: at > run.now,
      "aria-label": `Go to ${id}, at ${duration(at)}`,
    }),
    h(
      "div",
      h("p", what, h("span.muted", ` · ${id}`, finishedAt > at && `, until ${roughly(finishedAt)}`)),
      [note, problem].map((text) => text && h("p.muted", text)),
    ),
  );
}
