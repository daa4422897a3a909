// What the address asks for, checked against the runs that are on view.

import { currentRoute } from "../lib/route.js";

const HOSTNAME = "kubernetes.io/hostname";

export function readView(runs) {
  const { view } = currentRoute();
  const now = Math.max(...runs.map((run) => run.now));
  const asked = Math.round(Number.parseFloat(view.at) * 1000) / 1000;
  return {
    ...view,
    at: asked >= 0 ? Math.min(asked, now) : now,
    wantsWorst: view.at === "worst",
    key: view.key ?? runs[0].outline.keys[0],
  };
}

/** Without the label, a chart by node says more than one empty domain would. */
export async function chartData(run, scope, key) {
  const history = await run.history(scope, key);
  const labelled = history.points.some((point) => Object.keys(point.domains).length);
  return labelled || run.isLarge ? { ...history, key } : { ...(await run.history(scope, HOSTNAME)), key: HOSTNAME };
}

/** When, from the first event on, the fewest pods were serving. Null if none was ever missing. */
export function worstMoment(run, points) {
  const from = run.outline.events[0]?.at ?? run.now;
  const badness = (point) => [point.desired - point.serving, point.pending, point.desired - point.ready];
  const worse = (a, b) =>
    badness(b)
      .map((value, index) => value - badness(a)[index])
      .find(Boolean) ?? 0;
  const short = (point) => point.at >= from && point.serving < point.desired;
  // In a recording, every replacement is Pending for a few milliseconds.
  const lasting = points.filter((point, index) => short(point) && (points[index + 1]?.at ?? Infinity) - point.at >= 1);
  return (lasting.length ? lasting : points.filter(short)).sort(worse)[0]?.at ?? null;
}

/** The start of the stretch that most sets two runs apart: its length times the difference in serving and Pending pods. */
export function widestGap(series, now) {
  if (series.some((points) => !points.length)) return null;
  const times = [...new Set(series.flat().map((point) => point.at))].sort((a, b) => a - b);
  const weights = times.map((at, index) => {
    const [a, b] = series.map((points) => points.findLast((point) => point.at <= at));
    return (Math.abs(a.serving - b.serving) + Math.abs(a.pending - b.pending)) * ((times[index + 1] ?? now + 1) - at);
  });
  const widest = Math.max(...weights);
  return widest > 0 ? times[weights.indexOf(widest)] : null;
}
