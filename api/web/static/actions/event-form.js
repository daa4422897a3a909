// A form for one event. The server checks it, and each fault is shown under its field.

import { fill, h, select } from "../lib/dom.js";
import { duration } from "../lib/format.js";
import { faultText } from "../lib/loading.js";
import { ACTIONS, suggestions } from "./event-fields.js";

const YAML_SAMPLE = "action: patch\nkind: Deployment\nname: web\npatch:\n  spec: {replicas: 4}";

export async function eventForm(run, view, at, { optional }) {
  const { choices, initial } = await suggestions(run, view, at);
  const options = [
    ...(optional ? [["", "None"]] : []),
    ...Object.entries(ACTIONS).map(([action, { title }]) => [action, title]),
    ["yaml", "Apply, patch or any other, in YAML"],
  ];
  const [grid, general] = [h("div.fields"), h("div", { role: "alert" })];
  const picker = select(options, options[0][0], show);
  const yaml = h("textarea", { rows: 8, spellcheck: "false", placeholder: YAML_SAMPLE, required: true });
  let fields = [];

  function show(action) {
    const when = { name: "at", label: "At", hint: duration(at) };
    fields = action in ACTIONS ? [...ACTIONS[action].fields, when].map((spec) => field(spec, choices, initial)) : [];
    fill(
      grid,
      action === "yaml"
        ? h("label.field.whole", "The event, as in a timeline", yaml)
        : fields.map(({ element }) => element),
    );
    fill(general);
  }

  function body(request) {
    if (picker.value === "yaml") {
      const others = Object.entries(request).map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
      const items = /^\s*- /.test(yaml.value) ? yaml.value : `- ${yaml.value.replaceAll("\n", "\n  ")}`;
      return ["events:", items, ...others].join("\n");
    }
    const values = Object.fromEntries(fields.flatMap((each) => each.entry()));
    return { ...request, events: picker.value ? [{ action: picker.value, ...values }] : [] };
  }

  /** Adds `events` to the request, and resolves to whether `send` took it. */
  async function submit(request, send) {
    let faults = [];
    await send(body(request)).catch((error) =>
      error.faults?.length ? (faults = error.faults) : Promise.reject(error),
    );
    const own = faults.map(({ path, message }) => ({ path: path.replace(/^events\[0\]\.?/, ""), message }));
    const fieldOf = ({ path }) => fields.find(({ name }) => name === path.match(/^\w*/)[0]);
    for (const each of fields) each.blame(own.filter((fault) => fieldOf(fault) === each));
    fill(
      general,
      own.filter((fault) => !fieldOf(fault)).map((fault) => h("p.fault", faultText(fault))),
    );
    grid.querySelector("[aria-invalid=true]")?.focus();
    return !faults.length;
  }

  show(picker.value);
  return {
    element: h("div.stack", h("label.field", optional ? "Event to add" : "Action", picker), grid, general),
    submit,
  };
}

function field({ name, label, hint, required, choices: source, read = String }, choices, initial) {
  const id = `event-${name}`;
  const input = h("input", {
    id,
    value: initial[name],
    placeholder: hint,
    required,
    autocomplete: "off",
    list: source && `${id}-choices`,
    "aria-describedby": `${id}-fault`,
  });
  const list =
    source &&
    h(
      "datalist",
      { id: `${id}-choices` },
      choices[source].map((value) => h("option", { value })),
    );
  const fault = h("p.fault", { id: `${id}-fault` });
  return {
    name,
    element: h("div.field", h("label", { for: id }, label), input, list, fault),
    entry: () => (input.value.trim() ? [[name, read(input.value.trim())]] : []),
    blame(faults) {
      input.setAttribute("aria-invalid", faults.length > 0);
      fill(fault, faults.map(({ message }) => message).join("; "));
    },
  };
}
