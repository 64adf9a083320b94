// Where a sale stands, for one shopper, now.
import { msUntil } from "../base/clock.js";

/** @import { Heading } from "../types.js" */
/** @typedef {import("../types.js").Login | null} Login */

/** @param {Heading} sale @param {Login} login */
export const isOutsider = (sale, login) =>
  Boolean(sale.invited_group && !login?.groups.includes(sale.invited_group));

/** Null if anyone may buy now. @param {Heading} sale @returns {"early" | "invited" | null} */
export function accessOf({ invited_group, public_from, ends_at }) {
  if (!invited_group || (public_from && msUntil(public_from) <= 0)) return null;
  return public_from && msUntil(public_from) < msUntil(ends_at) ? "early" : "invited";
}

/** @param {Heading} sale @param {Login} login */
export function opensAt(sale, login) {
  const { starts_at, public_from } = sale;
  return public_from &&
    accessOf(sale) === "early" &&
    isOutsider(sale, login) &&
    msUntil(public_from) > msUntil(starts_at)
    ? public_from
    : starts_at;
}

/** Whether it is a draft, under the secret id of its preview. @param {{id: string}} sale */
export const isPreview = ({ id }) => /^preview--[\da-f]{32}$/.test(id);

/** @param {Heading} sale */
export const hasRoom = (sale) => sale.mode === "waiting_room";

/** @param {Heading} sale */
export const isOver = (sale) => sale.status === "ended" || msUntil(sale.ends_at) <= 0;

/**
 * @typedef {"upcoming" | "open" | "paused" | "all_held" | "sold_out" | "ended" | "drawing"
 *   | "drawn"} Phase
 */

/**
 * A sale's `status` is as old as the last poll, so the start and the end are read from the clock.
 * @param {Heading} sale
 * @param {Login} login
 * @returns {Phase}
 */
export function phaseOf(sale, login) {
  if (sale.draw?.phase === "decided") return "drawn";
  if (isOver(sale)) return sale.draw && msUntil(sale.ends_at) <= 0 ? "drawing" : "ended";
  if (sale.status === "paused") return "paused";
  // Early access can sell out before the public's start.
  if (sale.status !== "sold_out") return msUntil(opensAt(sale, login)) > 0 ? "upcoming" : "open";
  const stocks = "goods" in sale ? [sale.goods] : sale.items;
  return stocks.some((stock) => stock.may_return) ? "all_held" : "sold_out";
}
