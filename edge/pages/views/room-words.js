// What a waiting room says of the shopper's place.
import { msUntil } from "../base/clock.js";
import { count, dateTime, duration } from "../base/format.js";
import { shop } from "../base/shop.js";
import { strings } from "../base/strings.js";
import { opensAt } from "../state/phase.js";
import { choiceText, refusalText, sentences } from "./reasons.js";

/** @import { Login, RoomAnswer } from "../types.js" */
/** @import { Basket } from "../state/basket.js" */
/** @import { Room } from "../state/room.js" */

/** @typedef {{title: string, text: string, tone?: "good" | "bad", warning?: string}} Summary */

/** An estimate, to two digits. @param {number} value */
export const roughly = (value) => strings.room.about(count(Number(value.toPrecision(2))));

/** @param {number} seconds */
export function waitText(seconds) {
  if (seconds < 60) return strings.room.soon;
  const unit = seconds < 5400 ? 60 : 3600;
  return strings.room.about(duration(Math.round(seconds / unit) * unit));
}

/** Beside the button that joins the waitlist. @param {Login | null} login */
export const waitlistHint = (login) =>
  sentences(strings.room.join, shop.sign_in?.email && login?.email && strings.room.mail);

/** @param {Basket} basket */
const otherChoice = ({ sale, choices }) =>
  choices.length > 0 &&
  sale.items.some((item) => item.available !== 0 && !choices.some((it) => it.item === item)) &&
  strings.room.chooseAnother;

/** @param {RoomAnswer} status @param {Basket} basket @returns {Summary} */
function soldOut({ may_return, waitlist }, basket) {
  const { sale, choices } = basket;
  const words = strings.room;
  const isFull = sale.waitlist && sale.waiting >= sale.waitlist_size;
  const whyNoWaitlist = isFull ? strings.refusals.waitlist_full : sale.waitlist_open && words.far;
  const isPartly = choices.length > 1 && basket.hasStock;
  const kind = strings.buttons[isPartly ? "partly_gone" : may_return ? "all_held" : "sold_out"];
  const name = choices.length === 1 && !basket.isSingle && choices[0].item.name;
  return {
    title: name ? `${name} · ${kind}` : kind,
    text: sentences(may_return && words.mayReturn, !waitlist && whyNoWaitlist, otherChoice(basket)),
    tone: "bad",
  };
}

/** @param {RoomAnswer} status @param {Basket} basket @returns {Summary} */
function inLine({ outlook }, basket) {
  const words = strings.room;
  const { sale, lines } = basket;
  const isUnlikely = outlook === "unlikely";
  const name = lines.length ? choiceText(lines, sale) : sale.title;
  const forecast = words.outlooks[outlook](name);
  const text = sentences(forecast, isUnlikely && otherChoice(basket));
  const tone = isUnlikely ? "bad" : outlook === "likely" ? "good" : undefined;
  return { title: words.inLine, text, tone, warning: isUnlikely ? forecast : "" };
}

/**
 * It changes only with the state or the outlook, so that a screen reader may read each change.
 * @param {Room | null} room Null for a visitor who is not logged in.
 * @param {Basket} basket
 * @returns {Summary}
 */
export function summaryOf(room, basket) {
  const words = strings.room;
  const opening = basket.sale.room_opens_at;
  if (opening && msUntil(opening) > 0)
    return { title: words.opens(dateTime(opening)), text: room ? words.stay : words.logInFirst };
  if (!room) return { title: words.label, text: words.logInFirst };
  const { status, refusal } = room;
  if (refusal) return { title: words.label, text: refusalText(refusal), tone: "bad" };
  if (!status) return { title: words.joining, text: "" };
  // The last answer says nothing of a choice that has changed since.
  if (!room.current && status.state !== "before_start") return { title: words.inLine, text: "" };

  if (status.state === "called") return { title: strings.entry.offered, text: "" };
  if (status.state === "sold_out") return soldOut(status, basket);
  if (status.state === "before_start")
    return { title: words.inRoom, text: status.outlook === "unlikely" ? words.crowded : "" };
  return status.place === null ? { title: words.shuffling, text: "" } : inLine(status, basket);
}

/**
 * How places are given, for whoever it still matters to.
 * @param {Room | null} room
 * @param {Basket} basket
 * @param {Login | null} login
 */
export function ruleText(room, { sale }, login) {
  if (msUntil(opensAt(sale, login)) > 0) return strings.room.fair;
  return room?.status?.state === "waiting" ? strings.room.keeps : "";
}

/** What stands in the way of the next answer, if anything. @param {Room} room */
export function obstacleText({ isStuck, challenge, delay, isDurable }) {
  const { steps } = strings;
  const code = challenge.state === "failed" ? "challenge_unavailable" : "challenge_failed";
  if (isStuck) return refusalText({ code });
  if (delay) return navigator.onLine ? steps[delay] : steps.offline;
  return isDurable ? "" : strings.noStorage;
}
