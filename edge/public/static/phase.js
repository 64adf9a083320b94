import { msUntil } from "./clock.js";
import { countdown, dateTime } from "./format.js";
import { strings } from "./strings.js";

/** @import { Sale } from "./api.js" */
/** @typedef {keyof typeof strings.phases} Phase */

/**
 * A sale's `status` is as old as the last poll, so the start and the end are read from the clock.
 * @param {Sale} sale
 * @returns {Phase}
 */
export function phaseOf(sale) {
  if (sale.status === "ended" || msUntil(sale.ends_at) <= 0) return "ended";
  if (sale.status === "paused") return "paused";
  if (msUntil(sale.starts_at) > 0) return "upcoming";
  return sale.status === "sold_out" ? "sold_out" : "open";
}

/** What the sale counts down to, if anything. @param {Sale} sale */
export function timing(sale) {
  if (phaseOf(sale) === "ended") {
    // A sale that was closed early may still carry its planned end.
    return { label: msUntil(sale.ends_at) <= 0 ? strings.endedAt(dateTime(sale.ends_at)) : "", left: "", at: "" };
  }
  const [label, time] = msUntil(sale.starts_at) > 0 ? [strings.startsIn, sale.starts_at] : [strings.endsIn, sale.ends_at];
  return { label, left: countdown(msUntil(time)), at: dateTime(time) };
}
