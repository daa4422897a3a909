// One file that is about to be sent, with its faults beside the lines that cause them.

import { button, h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { lineOf } from "./locate.js";

export function fileEditor(file, faults, alone, remove) {
  const located = faults.map(({ path, message }) => {
    const place = path.slice(file.name.length + 2);
    return { place, message, line: file.text === null ? null : lineOf(file.text, place, message) };
  });
  const editor = file.text !== null && textEditor(file, new Set(located.map(({ line }) => line)));
  const faultItem = ({ place, message, line }) =>
    h(
      "li",
      line !== null && button(".link", `Line ${line + 1}`, () => editor.goTo(line)),
      h(
        "p.fault",
        place &&
          !/^line \d/.test(place) && [
            h(
              "code",
              place.split(/(?=\.)/).map((part) => [h("wbr"), part]),
            ),
            " ",
          ],
        message,
      ),
      line !== null && h("pre", file.text.split("\n")[line]?.trim().slice(0, 300)),
    );
  const first = located.find(({ line }) => line !== null);
  if (first) requestAnimationFrame(() => editor.scrollTo(first.line));
  return h(
    "details.file",
    { open: alone || faults.length > 0 },
    h(
      "summary",
      h("span.strong", file.name),
      faults.length > 0 && h("span.pill.failed", counted(faults.length, "fault")),
    ),
    h("div.file-body", editor?.element, faults.length > 0 && h("ul.faults", located.map(faultItem))),
    button(".quiet.small", "Remove this file", remove),
  );
}

function textEditor(file, faultyLines) {
  const gutter = h("div.gutter", { "aria-hidden": true });
  const number = () => {
    const lines = file.text
      .split("\n")
      .map((_, line) => (faultyLines.has(line) ? h("mark", `✕ ${line + 1}\n`) : `${line + 1}\n`));
    gutter.replaceChildren(...lines.slice(0, 20_000));
  };
  const oninput = () => {
    file.text = area.value;
    number();
  };
  const onscroll = () => (gutter.scrollTop = area.scrollTop);
  const area = h("textarea", { "aria-label": file.name, spellcheck: "false", wrap: "off", oninput, onscroll });
  area.value = file.text;
  number();

  function scrollTo(line) {
    area.scrollTop = line * parseFloat(getComputedStyle(area).lineHeight) - area.clientHeight / 2;
  }

  function goTo(line) {
    const lines = area.value.split("\n");
    const from = lines.slice(0, line).reduce((sum, text) => sum + text.length + 1, 0);
    area.focus();
    area.setSelectionRange(from, from + (lines[line]?.length ?? 0));
    scrollTo(line);
  }

  return { element: h("div.editor", gutter, area), goTo, scrollTo };
}
