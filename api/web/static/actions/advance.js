import { h } from "../lib/dom.js";
import { whileBusy, workButton } from "../lib/loading.js";
import { changeView } from "../lib/route.js";

export function advanceControls(run, errors, signal) {
  const amount = h("input.short", { value: "5m", required: true, "aria-label": "Time to advance by" });
  const then = (work) => async () => {
    await work();
    if (!signal.aborted) changeView({ at: null });
  };
  const by = h("button", "Advance by");
  const onsubmit = (event) => {
    event.preventDefault();
    whileBusy(
      by,
      errors,
      then(() => run.advance({ by: amount.value.trim() })),
    );
  };
  const next = workButton(
    "",
    "Run next event",
    errors,
    then(() => run.advance({ events: 1 })),
  );
  const toEnd = workButton(
    "",
    "Run to the end",
    errors,
    then(() => run.runToEnd()),
  );

  function update() {
    const { started, settled, end, events } = run.outline;
    next.disabled = !events.some((event) => event.status === "waiting");
    toEnd.disabled = settled && end <= run.now;
    toEnd.classList.toggle("primary", !started && !run.progress);
  }

  return { element: h("div.row", h("form.joined", { onsubmit }, by, amount), next, toEnd), update };
}
