// What the one button of a sale's page would do now, or why it can do nothing.
import { msUntil } from "../base/clock.js";
import { accessOf, isOutsider, isOver, isPreview, opensAt, phaseOf } from "./phase.js";

/** @import { Entry, Login, Problem } from "../types.js" */
/** @import { Basket } from "./basket.js" */

/**
 * @typedef {"buy" | "enter" | "join" | "upcoming" | "paused" | "all_held" | "sold_out"
 *   | "partly_gone" | "queue_full" | "waiting" | "not_invited" | "drawing" | "drawn"
 *   | "ended" | "preview" | "arm" | "armed" | "barred"} NextStep The last three are a waiting room's.
 */

/**
 * @param {Basket} basket
 * @param {Login | null} login
 * @param {Entry | null | undefined} entry
 * @param {Problem | null} refused The server's last word on this very choice.
 * @returns {NextStep}
 */
export function nextStep(basket, login, entry, refused) {
  const { sale, choices } = basket;
  if (isPreview(sale)) return "preview";
  const phase = phaseOf(sale, login);
  const isShutOut = login && accessOf(sale) === "invited" && isOutsider(sale, login);
  if (isShutOut && !isOver(sale)) return "not_invited";
  if (phase !== "open" && phase !== "sold_out" && phase !== "all_held") return phase;
  // Early access has sold out, and the waitlist is not open to this shopper yet.
  if (msUntil(opensAt(sale, login)) > 0) return phase === "open" ? "upcoming" : phase;

  const gone = choices.filter(({ item }) => item.available === 0);
  const isToldToWait = Boolean(refused?.waitlist) && !basket.fault;
  if (phase === "open" && !gone.length && !isToldToWait) return sale.draw ? "enter" : "buy";

  if (!sale.draw && entry?.state === "waiting") return "waiting";
  if (isToldToWait || sale.waitlist_open) return "join";
  if (sale.waitlist && sale.waiting >= sale.waitlist_size) return "queue_full";
  if (gone.length < choices.length) return "partly_gone";
  const mayReturn = gone.length ? gone.every(({ item }) => item.may_return) : phase === "all_held";
  return mayReturn ? "all_held" : "sold_out";
}
