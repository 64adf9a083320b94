// A report's headline figures, and how its numbers are written.
import { counted, moment, number } from "../../lib/format.js";
import { money } from "../../lib/money.js";
import { el } from "../../ui/dom.js";

/** @import { SaleReport } from "../../lib/types.js" */

const shares = new Intl.NumberFormat(undefined, { style: "percent", maximumFractionDigits: 1 });

/** @type {[seconds: number, name: string][]} */
const UNITS = [
  [86_400, "d"],
  [3600, "h"],
  [60, "min"],
  [1, "s"],
];

/** Rounded down, so that only all of it is 100%. @param {number | null} share */
export const percent = (share) =>
  share === null ? "–" : shares.format(Math.floor(share * 1000 + 1e-9) / 1000);

/** @param {number} count */
export const estimated = (count) => (count > 0 ? `≈ ${number(count)}` : "0");

/** In its two largest units, as "1 h 5 min". @param {number} seconds */
export function duration(seconds) {
  if (seconds < 60) return `${number(seconds)} s`;
  const index = UNITS.findIndex(([size]) => seconds >= size);
  const [[large, largeName], [small, smallName]] = UNITS.slice(index);
  const rest = Math.floor((seconds % large) / small);
  return `${Math.floor(seconds / large)} ${largeName}${rest > 0 ? ` ${rest} ${smallName}` : ""}`;
}

/** @param {string} name @param {string} value @param {string} detail @param {boolean} [isEstimate] */
const figure = (name, value, detail, isEstimate) =>
  el(
    "div",
    {},
    el("dt", {}, name, isEstimate && " ", isEstimate && el("span", { class: "badge" }, "Estimate")),
    el("dd", {}, value),
    el("dd", { class: "detail" }, detail),
  );

/** @param {SaleReport} report @returns {[value: string, detail: string]} */
function sellOut({ sold_out_at: at, seconds_to_sell_out: seconds, units_made: made }) {
  if (at === null) return ["–", made === null ? "Some stock is unlimited" : "It has not sold out"];
  return [seconds === null ? "At the draw" : duration(seconds), moment(at)];
}

/** @param {SaleReport} report */
export function headlines(report) {
  const { gross, refunded, units_sold: sold, units_made: made, holds, holds_open: open } = report;
  const refunds =
    refunded > 0
      ? `${money(gross, report)} less ${money(refunded, report)} refunded`
      : "Without shipping or tax";
  const stock =
    made === null
      ? `${counted(sold, "unit")} sold; counts limited stock only`
      : `${number(sold)} of ${counted(made, "unit")} sold`;
  const paid = `${number(report.holds_paid)} of ${counted(holds, "hold")}`;
  return el(
    "dl",
    { class: "counters headlines" },
    figure("Revenue", money(report.revenue, report), refunds),
    figure("Paid orders", number(report.orders), `With ${counted(sold, "unit")}`),
    figure("Sell-through", percent(report.sell_through), stock),
    figure("Time to sell out", ...sellOut(report)),
    figure(
      "Holds paid",
      percent(report.paid_share),
      open > 0 ? `${paid}; ${number(open)} still open` : paid,
    ),
    figure(
      "Missed out",
      estimated(report.missed_out),
      `${estimated(report.asked)} asked, and ${number(report.buyers)} got an order`,
      report.estimates.includes("missed_out"),
    ),
  );
}
