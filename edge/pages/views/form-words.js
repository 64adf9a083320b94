// What a sale's form says around its button.
import { count, dateTime, duration, list } from "../base/format.js";
import { strings } from "../base/strings.js";
import { overallLimit } from "../state/limits.js";
import { isDurable } from "../state/link-store.js";
import { accessOf, hasRoom, isOutsider, isOver } from "../state/phase.js";
import { choiceText, sentences } from "./reasons.js";

/** @import { Entry, Login, Sale } from "../types.js" */
/** @import { Step } from "../state/asker.js" */
/** @import { Basket } from "../state/basket.js" */
/** @import { NextStep } from "../state/next-step.js" */

/** A button has room to name this many lines. */
const NAMED_LINES = 3;

/** The choice, as the button names it. @param {Basket} basket */
export function buttonChoice({ sale, lines, isSingle }) {
  if (isSingle || isOver(sale)) return "";
  if (lines.length > NAMED_LINES) return strings.basket.several(count(lines.length));
  return choiceText(lines, sale);
}

/** @param {Step} step */
export function stepText(step) {
  const text = navigator.onLine ? strings.steps[step] : strings.steps.offline;
  return sentences(text, text && !isDurable() && strings.noStorage);
}

/** What the shopper should know before a tap. @param {NextStep} next @param {Basket} basket */
export function hintText(next, { choices }) {
  const gone = choices.filter(({ item }) => item.available === 0).map(({ item }) => item.name);
  const isMixed = gone.length > 0 && gone.length < choices.length;
  const isHeldUp = ["join", "partly_gone", "queue_full", "waiting"].includes(next);
  if (!isMixed || !isHeldUp) return strings.hints[next] ?? "";
  return sentences(strings.partlyGone(list(gone)), next === "join" && strings.orWaitForAll);
}

/**
 * The warning that buying now would cost a place on the waitlist.
 * @param {NextStep} next
 * @param {Basket} basket
 * @param {Entry | null | undefined} entry
 */
export function placeWarning(next, basket, entry) {
  const isAtStake = ["buy", "arm", "armed"].includes(next) && entry?.state === "waiting";
  if (!isAtStake || !basket.hasNoRoomFor(entry.lines, basket.choices)) return "";
  return strings.costsPlace(choiceText(entry.lines, basket.sale));
}

/** @param {Sale} sale @param {Login | null} login */
export function accessText(sale, login) {
  const kind = accessOf(sale);
  if (!kind || isOver(sale)) return "";
  const who = !login ? "visitor" : isOutsider(sale, login) ? "outsider" : "member";
  const time = dateTime(sale.public_from ?? sale.ends_at);
  if (kind === "early" && sale.status === "sold_out") return strings.goneEarly(time);
  return strings.access[kind][who](time);
}

/** Only Stripe tells of a card and an address. @param {Sale} sale */
function limitByText({ limit_by = [], checkout }) {
  const kinds = limit_by.filter((kind) => kind === "email" || checkout === "stripe");
  const names = kinds.flatMap((kind) => strings.limits.kinds[kind] ?? []);
  return names.length > 0 && strings.limits.countsBy(list(names));
}

/** @param {Sale} sale */
export function termsText(sale) {
  if (isOver(sale)) return "";
  const limit = count(overallLimit(sale));
  const terms =
    sale.checkout === "none"
      ? sentences(sale.draw && strings.free.entry, strings.limits.sale(limit))
      : (sale.draw ? strings.draw.terms : strings.terms)(limit, duration(sale.pay_within_seconds));
  return sentences(terms, limitByText(sale));
}

/** @param {NextStep} next @param {Sale} sale */
export function loginLabel(next, sale) {
  if (sale.draw) return isOver(sale) ? strings.logInForEntry : strings.logInToEnter;
  if (hasRoom(sale) && next !== "sold_out") return strings.room.logIn;
  if (next === "join") return strings.logInToJoin;
  return next === "sold_out" ? strings.logIn : strings.logInToBuy;
}
