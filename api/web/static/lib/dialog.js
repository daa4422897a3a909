import { button, h } from "./dom.js";
import { whileBusy } from "./loading.js";

/** A modal form. It closes once `submit` has succeeded, unless that returns false. */
export function openDialog(title, content, submitLabel, submit) {
  const errors = h("div");
  const confirm = h("button.primary", submitLabel);
  const onsubmit = (event) => {
    event.preventDefault();
    whileBusy(confirm, errors, async () => (await submit()) === false || dialog.close());
  };
  const footer = h(
    "footer",
    button("", "Cancel", () => dialog.close()),
    confirm,
  );
  const form = h("form.stack", { onsubmit }, h("h2", title), content, errors, footer);
  const dialog = h("dialog", { "aria-label": title, onclose: () => dialog.remove() }, form);
  document.body.append(dialog);
  dialog.showModal();
}

export function checkbox(text, checked) {
  const input = h("input", { type: "checkbox", checked });
  return { input, element: h("label.check", input, h("span", text)) };
}
