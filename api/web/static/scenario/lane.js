// The events of one run, as flags along the timeline. Those too close to tell apart share a flag.

import { button, h } from "../lib/dom.js";
import { duration, listed, percent } from "../lib/format.js";

const FLAG_PX = 28;
const LABEL_PX = 240;

export function eventLane(run, end, width, name, seek) {
  const flags = [];
  for (const event of run.outline.events) {
    const x = (event.at / end) * width;
    if (!flags.length || x - flags.at(-1).x >= FLAG_PX) flags.push({ x, events: [] });
    flags.at(-1).events.push(event);
  }
  const elements = flags.map(({ x, events }, index) => {
    const [first] = events;
    const previous = flags[index - 1]?.x ?? -LABEL_PX;
    const roomAfter = (flags[index + 1]?.x ?? width) - x;
    // The last flag may have no room on its right, and plenty on its left.
    const flipped = index === flags.length - 1 && roomAfter < 120 && x - previous > LABEL_PX + 120;
    const label = listed(
      events.map((event) => `${duration(event.at)}: ${event.what} (${event.status})`),
      5,
    );
    const failed = events.some((event) => event.status === "failed");
    const text = [failed && "✕ ", events.length > 1 && h("b", `${events.length}× `), first.what];
    const room = Math.max(12, Math.min(LABEL_PX, flipped ? x - previous - LABEL_PX : roomAfter - 4));
    return button(".flag", text, () => seek(first.at), {
      class: `${failed ? "failed" : first.status} ${flipped ? "flipped" : ""}`,
      style: { left: percent(first.at / end), maxWidth: `${room}px` },
      title: label,
      "aria-label": label,
      // The list of events and the scrubber's keys reach the same times, with fewer stops for the Tab key.
      tabindex: -1,
    });
  });
  return h("div.lane", name && h("span.side", name), elements);
}
