// A line chart over time. Its legend and its table say the same in text.
import { number, timeOfDay } from "../lib/format.js";
import { GAP_MS } from "../lib/timeline.js";
import { el, svg } from "./dom.js";
import { note } from "./parts.js";

/** @import { Point } from "../lib/timeline.js" */
/** @typedef {{name: string, colour: number, value: (point: Point) => number | null}} Series */

const SHORTEST_SPAN_MS = 60_000;
const TABLE_ROWS = 10;
const compact = new Intl.NumberFormat(undefined, { notation: "compact", maximumFractionDigits: 1 });

/**
 * The least round number, with a round half, that is no less than `value`.
 * @param {number} value
 */
export function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return power * ([2, 3, 4, 6, 8, 10].find((step) => step * power >= value) ?? 10);
}

/**
 * The stretches of readings that have a value and no gap between them.
 * @param {Point[]} points
 * @param {Series} series
 */
function stretches(points, { value }) {
  /** @type {[at: number, value: number][][]} */
  const found = [];
  for (const [index, point] of points.entries()) {
    const before = points[index - 1];
    const y = value(point);
    if (y === null) continue;
    if (!before || value(before) === null || point.at - before.at > GAP_MS) found.push([]);
    found[found.length - 1].push([point.at, y]);
  }
  return found;
}

/**
 * The frame of a chart, around shapes that are drawn in a square of 100 by 100.
 * @param {{label: string, top: number, times: string[]}} frame `top` is the value at its top.
 * @param {Element[]} shapes
 */
export function plot({ label, top, times }, ...shapes) {
  const ticks = (/** @type {string} */ axis, /** @type {string[]} */ texts) =>
    el("div", { class: axis, "aria-hidden": "true" }, ...texts.map((text) => el("span", {}, text)));
  return el(
    "div",
    { class: "plot" },
    ticks("y-axis", [top, top / 2, 0].map(compact.format)),
    svg(
      "svg",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": label },
      svg("path", { class: "rules", d: "M0 0H100M0 50H100M0 100H100" }),
      ...shapes,
    ),
    ticks("x-axis", times),
  );
}

/** @param {number | null} value */
const figure = (value) => (value === null ? "–" : number(value));

/** @param {string} title @param {Point[]} points @param {Series[]} series */
function readings(title, points, series) {
  const head = el(
    "tr",
    {},
    ...["Time", ...series.map(({ name }) => name)].map((name) => el("th", { scope: "col" }, name)),
  );
  const row = (/** @type {Point} */ point) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, timeOfDay(point.at)),
      ...series.map(({ value }) => el("td", {}, figure(value(point)))),
    );
  const table = el(
    "table",
    {},
    el("thead", {}, head),
    el("tbody", {}, ...points.slice(-TABLE_ROWS).reverse().map(row)),
  );
  const scroller = el(
    "div",
    { class: "readings", tabindex: 0, role: "group", "aria-label": `${title}: latest readings` },
    table,
  );
  return el("details", {}, el("summary", {}, "Latest readings"), scroller);
}

/**
 * @param {{title: string, scope: string, series: Series[], empty?: string}} chart
 * @param {Point[]} points At least one.
 */
export function chart({ title, scope, series, empty }, points) {
  const now = points[points.length - 1];
  const span = Math.max(SHORTEST_SPAN_MS, now.at - points[0].at);
  const peaks = series.map(({ value }) => {
    const known = points.flatMap((point) => value(point) ?? []);
    return known.length > 0 ? Math.max(...known) : null;
  });
  const top = roundUp(Math.max(0, ...peaks.map(Number)));
  const x = (/** @type {number} */ at) => (100 - (100 * (now.at - at)) / span).toFixed(2);
  const y = (/** @type {number} */ value) => (100 - (100 * value) / top).toFixed(2);

  const lines = series.map((one) => {
    const found = stretches(points, one);
    const paths = found.map((stretch) =>
      stretch.map(([at, value]) => `${x(at)} ${y(value)}`).join("L"),
    );
    const area = found
      .map((stretch, index) => `M${x(stretch[0][0])} 100L${paths[index]}V100Z`)
      .join("");
    // With round caps, `h0` draws a lone reading as a dot.
    const line = paths.map((path) => `M${path}h0`).join("");
    return svg(
      "g",
      { class: `series-${one.colour}` },
      svg("path", { class: "area", d: area }),
      svg("path", { class: "line", d: line }),
    );
  });
  const said = series.map(
    ({ name, value }, index) =>
      `${name}: ${value(now) === null ? "none" : figure(value(now))} now, ` +
      `at most ${number(peaks[index] ?? 0)}`,
  );
  const label = `${title} since ${timeOfDay(points[0].at)}. ${said.join(". ") || empty}`;
  const legendItem = (/** @type {Series} */ { name, colour, value }, /** @type {number} */ index) =>
    el(
      "li",
      { class: `series-${colour}` },
      `${name} `,
      el("b", {}, figure(value(now))),
      " ",
      el("small", {}, `peak ${figure(peaks[index])}`),
    );

  return el(
    "section",
    { class: "card chart", "aria-label": title },
    el("h2", {}, title),
    note(scope),
    plot({ label, top, times: [now.at - span, now.at].map(timeOfDay) }, ...lines),
    series.length > 0
      ? el("ul", { class: "legend" }, ...series.map(legendItem))
      : el("p", { class: "legend" }, empty),
    readings(title, points, series),
  );
}
