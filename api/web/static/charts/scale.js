const STEPS_S = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200, 86_400];

/** Round times from 0 to `end`, no more than about `most` of them. */
export function ticks(end, most) {
  const least = end / Math.max(2, most);
  const step = STEPS_S.find((each) => each >= least) ?? Math.ceil(least / 86_400) * 86_400;
  return Array.from({ length: Math.floor(end / step) + 1 }, (_, index) => index * step);
}

/** An SVG path in which each point's value holds until the next point, and the last until `endX`. */
export function stepPath(points, x, y, endX) {
  let level = y(points[0]);
  let path = `M0 ${level}`;
  for (const point of points) {
    if (y(point) !== level) path += `H${x(point.at).toFixed(1)}V${(level = y(point))}`;
  }
  return `${path}H${endX}`;
}
