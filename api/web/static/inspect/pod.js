// Why a pod is as it is, what would help it, and how the scheduler judged the nodes for it.

import { button, fill, h, prose, table } from "../lib/dom.js";
import { duration, keyName, number, roughly } from "../lib/format.js";
import { later } from "../lib/loading.js";
import { changeView } from "../lib/route.js";
import { fixList } from "./fixes.js";
import { decisionDetails } from "./scores.js";

// The costly questions wait until the scrubber has come to rest.
const REST_MS = 250;
const MAX_DOMAINS = 12;

export async function podDetails(run, { pod: key, at }) {
  const [namespace, pod] = key.split("/");
  const why = (fixes) => run.ask(["pods", namespace, pod, "why"], { at, fixes });
  const { items } = await run.ask(["decisions"], { namespace, pod, limit: 10_000 });
  const decision = items.findLast((each) => each.at <= at);
  const chain = await why(false).catch((error) => (error.status === 404 ? null : Promise.reject(error)));
  if (!chain) return h("p.muted", `There is no such pod at ${duration(at)}.`);
  const tryFixes = async () => {
    const tried = await why(true);
    const any = tried.fixes.length + tried.notes.length > 0;
    return any && h("div.stack.tight", h("h3", "Fixes that were tried"), fixList(run, tried, at));
  };
  const fixes = () => whenRested(tryFixes, decision ? "Trying fixes on forks…" : "Loading…");
  const scores = () =>
    whenRested(async () => decisionDetails(await run.ask(["decisions", decision.seq])), "Scoring the nodes…");
  return [
    h("div", h("h3", "Why"), h("ol.chain", chain.causes.map(cause))),
    chain.spread.map(spread),
    decision?.outcome !== "scheduled" && (run.isLarge && decision ? onRequest("Try fixes on forks", fixes) : fixes()),
    h(
      "div.stack.tight",
      h("h3", "The scheduler's decision", decision && h("span.muted", ` at ${duration(decision.at)}`)),
      decision ? scores() : h("p.muted", "The log holds none for this pod up to this time."),
    ),
  ];
}

function whenRested(produce, waiting) {
  const element = later(async () => {
    await new Promise((resolve) => setTimeout(resolve, REST_MS));
    return element.isConnected ? produce() : null;
  }, waiting);
  return element;
}

function onRequest(label, make) {
  const element = h(
    "div",
    button("", label, () => fill(element, make())),
  );
  return element;
}

function cause({ at, what, event }, index, causes) {
  const when = button(".link.when", roughly(at), () => changeView({ at }), { "data-key": `cause:${index}` });
  return h(
    "li",
    { class: event && "event" },
    causes[index - 1]?.at === at ? h("span.when") : when,
    h("p", prose(what)),
  );
}

function spread({ topologyKey, maxSkew, counts, minimum }) {
  const domains = Object.entries(counts)
    .sort(([, a], [, b]) => a - b)
    .slice(0, MAX_DOMAINS);
  const row = ([name, count]) =>
    h("tr", h("td", name), h("td.number", number(count)), h("td.number", `+${number(count - minimum)}`));
  return h(
    "div.stack.tight",
    h("h3", `Spread by ${keyName(topologyKey)}`, h("span.muted", ` with maxSkew ${maxSkew}`)),
    table([keyName(topologyKey), ">Matching pods", ">Above the minimum"], domains.map(row)),
  );
}
