// The charts of a sale's orders over time.
import { counted, number, timeOfDay } from "../../lib/format.js";
import { money } from "../../lib/money.js";
import { plot, roundUp } from "../../ui/chart.js";
import { el, svg } from "../../ui/dom.js";
import { card, note } from "../../ui/parts.js";
import { duration } from "./figures.js";

/** @import { SaleReport, TimelinePoint } from "../../lib/types.js" */

/** So that a sale of a few steps has columns, and not slabs. */
const FEWEST_STEPS = 12;

const days = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
});
const clock = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

/** @param {SaleReport} report */
function frameOf({ timeline, timeline_step_seconds: seconds }) {
  const steps = Math.max(FEWEST_STEPS, timeline.length);
  const start = new Date(timeline[0].at);
  const end = new Date(start.getTime() + steps * seconds * 1000);
  // Two whole dates with their times do not fit side by side on a phone.
  const isOneDay = start.toDateString() === end.toDateString();
  return {
    width: 100 / steps,
    times: isOneDay
      ? [clock.format(start), timeOfDay(end.getTime())]
      : [start, end].map(days.format),
  };
}

/** @param {number} colour @param {string} name @param {string} value */
const legendItem = (colour, name, value) =>
  el("li", { class: `series-${colour}` }, `${name} `, el("b", {}, value));

/** @param {SaleReport} report */
function revenueChart(report) {
  const { width, times } = frameOf(report);
  let sum = 0;
  const sums = report.timeline.map((point) => (sum += point.revenue));
  const minorUnits = 10 ** report.currency_exponent;
  const top = roundUp(sum / minorUnits);
  const corners = sums.map((value, index) => {
    const y = 100 - (100 * value) / minorUnits / top;
    return `L${((index + 1) * width).toFixed(2)} ${y.toFixed(2)}`;
  });
  const line = `M0 100${corners.join("")}H100`;
  const shape = svg(
    "g",
    { class: "series-2" },
    svg("path", { class: "area", d: `${line}V100Z` }),
    svg("path", { class: "line", d: line }),
  );
  const label = `Revenue rose to ${money(sum, report)}, from ${times[0]}.`;
  return card(
    "Revenue over time",
    note(`The running sum in ${report.currency}, by when each order was placed.`),
    plot({ label, top, times }, shape),
    el("ul", { class: "legend" }, legendItem(2, "Revenue", money(sum, report))),
  );
}

/** @param {SaleReport} report */
function ordersChart(report) {
  const { timeline } = report;
  const { width, times } = frameOf(report);
  const peak = Math.max(...timeline.map((point) => point.holds));
  // Even, so that the middle rule is at a whole number of orders.
  const top = 2 * Math.ceil(roundUp(peak) / 2);

  /** @param {TimelinePoint} point @param {number} index */
  function column({ at, holds, orders }, index) {
    const part = (/** @type {number} */ colour, /** @type {number} */ count) =>
      svg("rect", {
        class: `series-${colour}`,
        x: (index + 0.1) * width,
        y: 100 - (100 * count) / top,
        width: 0.8 * width,
        height: (100 * count) / top,
      });
    const tip = `${clock.format(Date.parse(at))}: ${counted(holds, "order")}, ${orders} paid`;
    return svg("g", {}, svg("title", {}, tip), part(1, holds), part(2, orders));
  }

  const step = duration(report.timeline_step_seconds);
  const label = `Orders from ${times[0]}: at most ${number(peak)} in ${step}.`;
  const paid = timeline.reduce((sum, point) => sum + point.orders, 0);
  const all = timeline.reduce((sum, point) => sum + point.holds, 0);
  return card(
    "Orders over time",
    note(`Those placed in each ${step}, as they stand now.`),
    plot({ label, top, times }, ...timeline.map(column)),
    el(
      "ul",
      { class: "legend" },
      legendItem(2, "Paid", number(paid)),
      legendItem(1, "Unpaid or refunded", number(all - paid)),
    ),
  );
}

/** @param {SaleReport} report */
export const overTime = (report) =>
  report.timeline.length > 0
    ? el("div", { class: "pair over-time" }, revenueChart(report), ordersChart(report))
    : card("Sales over time", note("There are no orders yet. The charts appear with the first."));
