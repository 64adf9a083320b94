// A sale's phase in words: its badges, and what it counts down to.
import { msUntil } from "../base/clock.js";
import { countdown, dateTime } from "../base/format.js";
import { strings } from "../base/strings.js";
import { accessOf, hasRoom, isOver, opensAt, phaseOf } from "../state/phase.js";
import { badge, testBadge } from "./parts.js";

/** @import { Heading } from "../types.js" */
/** @typedef {import("../types.js").Login | null} Login */

/** @param {Heading} sale @param {Login} login */
export function saleBadges(sale, login) {
  const phase = phaseOf(sale, login);
  const access = accessOf(sale);
  const kinds = isOver(sale)
    ? []
    : [
        sale.draw && strings.draw.label,
        hasRoom(sale) && strings.room.label,
        access && strings.access[access].label,
      ];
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
  if (msUntil(start) > 0 && phaseOf(sale, login) !== "sold_out")
    return until(start === sale.starts_at ? strings.startsIn : strings.publicIn, start);
  return until(sale.draw ? strings.closesIn : strings.endsIn, sale.ends_at);
}
