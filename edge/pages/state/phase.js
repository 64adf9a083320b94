// Where a sale stands, for one shopper, now.
import { msUntil } from "../base/clock.js";
import { countdown, dateTime } from "../base/format.js";
import { badge, testBadge } from "../views/parts.js";
import { strings } from "../base/strings.js";

/** @import { Heading } from "../types.js" */
/** @typedef {import("./session.js").Login | null} Login */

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

/** @param {Heading} sale */
export const isOver = (sale) => sale.status === "ended" || msUntil(sale.ends_at) <= 0;

/**
 * A sale's `status` is as old as the last poll, so the start and the end are read from the clock.
 * @param {Heading} sale
 * @param {Login} login
 * @returns {keyof typeof strings.phases}
 */
export function phaseOf(sale, login) {
  if (sale.draw?.phase === "decided") return "drawn";
  if (isOver(sale)) return sale.draw && msUntil(sale.ends_at) <= 0 ? "drawing" : "ended";
  if (sale.status === "paused") return "paused";
  if (msUntil(opensAt(sale, login)) > 0) return "upcoming";
  if (sale.status !== "sold_out") return "open";
  const stocks = "goods" in sale ? [sale.goods] : sale.items;
  return stocks.some((stock) => stock.may_return) ? "all_held" : "sold_out";
}

/** @param {Heading} sale @param {Login} login */
export function saleBadges(sale, login) {
  const phase = phaseOf(sale, login);
  const access = accessOf(sale);
  const kinds = isOver(sale)
    ? []
    : [sale.draw && strings.draw.label, access && strings.access[access].label];
  return [
    badge(phase, strings.phases[phase]),
    ...kinds.map((label) => label && badge("kind", label)),
    testBadge(sale),
  ];
}

/** What the sale counts down to, if anything. @param {Heading} sale @param {Login} login */
export function timing(sale, login) {
  /** @param {string} label @param {string} time */
  const until = (label, time) => ({ label, left: countdown(msUntil(time)), at: dateTime(time) });
  const start = opensAt(sale, login);
  if (sale.draw && phaseOf(sale, login) === "drawing") {
    return msUntil(sale.draw.draws_at) > 0
      ? until(strings.drawIn, sale.draw.draws_at)
      : { label: strings.drawDue, left: "", at: "" };
  }
  if (isOver(sale)) {
    // A sale that was closed early may still carry its planned end.
    return {
      label:
        msUntil(sale.ends_at) <= 0
          ? (sale.draw ? strings.closedAt : strings.endedAt)(dateTime(sale.ends_at))
          : "",
      left: "",
      at: "",
    };
  }
  if (msUntil(start) > 0)
    return until(start === sale.starts_at ? strings.startsIn : strings.publicIn, start);
  return until(sale.draw ? strings.closesIn : strings.endsIn, sale.ends_at);
}
