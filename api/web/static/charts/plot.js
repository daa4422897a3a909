// A chart over time, drawn to the width that it is given, with a cursor at the scrubber's time.

import { fill, h, svg } from "../lib/dom.js";
import { duration, number } from "../lib/format.js";
import { changeView } from "../lib/route.js";
import { stepPath, ticks } from "./scale.js";

const HEIGHT = 104;
const MAX_EVENT_LINES = 8;
const MARGIN = { top: 8, right: 12, bottom: 20 };

/**
 * `series` are {name, style, value(point), filled}. With `rows`, each has a row of its own, as equal counts would hide
 * one another. `end` and `top` are the ends of the axes.
 */
export function plot({ title, remark, run, points, series, end, top, rows = false }) {
  const canvas = h("div.canvas");
  const cursor = svg("path.cursor", { d: `M0 -6V${HEIGHT}` });
  const readings = series.map(() => (rows ? svg("tspan", { x: -6, "text-anchor": "end" }) : h("b")));
  const left =
    12 + 6.5 * (number(top).length + (rows ? Math.max(0, ...series.map(({ name }) => shorten(name).length + 1)) : 0));
  let [width, at] = [0, 0];
  const x = (time) => (time / end) * width;

  function shape({ style, value, filled }, base, height) {
    const d = stepPath(points, x, (point) => (base - (value(point) / top) * height).toFixed(1), x(run.now));
    return [filled && svg("path.area", { d: `${d}V${base}H0Z` }), svg("path.line", { class: style, d })];
  }

  function row(each, index) {
    const height = (HEIGHT + MARGIN.top) / series.length;
    const base = (index + 1) * height - MARGIN.top;
    const label = svg(
      "text.row-name",
      { x: -left, y: base - height * 0.4 + 4 },
      svg("title", each.name),
      shorten(each.name),
      readings[index],
    );
    return [svg("path.grid", { d: `M0 ${base}H${width}` }), shape(each, base, height * 0.8), label];
  }

  function overlaid() {
    const level = (value, y) => [
      svg("path.grid", { d: `M0 ${y}H${width}` }),
      svg("text", { x: -6, y: y + 3.5, "text-anchor": "end" }, number(value)),
    ];
    return [level(0, HEIGHT), level(top, 0), series.map((each) => shape(each, HEIGHT, HEIGHT))];
  }

  function draw() {
    width = canvas.clientWidth - left - MARGIN.right;
    if (width <= 0) return;
    const events = new Set(
      run.outline.events.filter((event) => event.at <= run.now).map((event) => Math.round(x(event.at))),
    );
    const content = svg(
      "g",
      { transform: `translate(${left} ${MARGIN.top})` },
      ticks(end, width / 56).map((time) =>
        svg("text", { x: x(time), y: HEIGHT + 15, "text-anchor": "middle" }, duration(time)),
      ),
      events.size <= MAX_EVENT_LINES &&
        [...events].map((position) => svg("path.event-line", { d: `M${position} -6V${HEIGHT}` })),
      rows ? series.map(row) : overlaid(),
      cursor,
    );
    fill(
      canvas,
      svg("svg", { height: HEIGHT + MARGIN.top + MARGIN.bottom, role: "img", "aria-label": title }, content),
    );
    moveTo(at);
  }

  function moveTo(time) {
    at = Math.min(time, run.now);
    const point = points.findLast((each) => each.at <= at) ?? points[0];
    cursor.setAttribute("transform", `translate(${x(at)} 0)`);
    series.forEach((each, index) => (readings[index].textContent = number(each.value(point))));
  }

  function scrub(event) {
    if (event.buttons !== 1) return;
    const time = ((event.clientX - canvas.getBoundingClientRect().left - left) / width) * end;
    changeView({ at: Math.max(0, Math.min(run.now, Math.round(time))) });
  }

  for (const type of ["pointerdown", "pointermove"]) canvas.addEventListener(type, scrub);
  new ResizeObserver(draw).observe(canvas);
  const swatch = (style) =>
    svg("svg", { viewBox: "0 0 16 8", "aria-hidden": true }, svg("path.line", { class: style, d: "M0 4H16" }));
  const key = rows
    ? []
    : series.map((each, index) =>
        h("span", { title: each.meaning }, swatch(each.style), readings[index], ` ${each.name}`),
      );
  return { element: h("figure", h("figcaption", title), canvas, h("div.chart-key", key, remark)), moveTo };
}

/** Names of zones and nodes differ at their ends. */
function shorten(name) {
  return name.length > 11 ? `…${name.slice(-10)}` : name;
}
