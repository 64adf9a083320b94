// What an order's state and its charge come to, in words.
import { strings } from "../base/strings.js";
import { confirmationOf } from "../state/confirming.js";
import { counts } from "../state/orders.js";
import { sentences } from "./reasons.js";

/** @import { Charge, Order } from "../types.js" */

/**
 * `kind` colours the badge. `warning` is about a payment that leaves the order as it was.
 * @typedef {{kind: string, label: string, title: string, detail: string, warning?: string}} Words
 */

/** @param {Charge} charge */
function releaseText({ reason, limit_by }) {
  const shared = reason === "limit_reached" && limit_by && strings.limits.shared[limit_by];
  return shared || strings.charge.releases[reason ?? ""];
}

/** For an order that holds nothing, and was never paid. @param {Order} order @param {Words} words */
function unpaidWords(order, words) {
  const { charge } = order;
  const said = strings.charge;
  if (charge?.state === "released") {
    const detail = sentences(releaseText(charge), said.released.detail);
    return { ...words, title: said.released.title, detail };
  }
  // While Stripe's page is open, a payment may still come.
  if (charge?.state === "open") return words;
  const detail = sentences(
    strings.states.cancelled?.detail,
    strings.reasons[`${order.state} ${order.reason}`],
    charge?.state === "declined" ? said.declined : said.nothing,
  );
  return { ...words, detail };
}

/** @param {Order} order @param {Words} words Those of its state alone. @returns {Words} */
function stripeWords(order, words) {
  const { state, charge } = order;
  const said = strings.charge;
  const confirmation = confirmationOf(order);
  if (confirmation) return { kind: "pending", label: said.confirming, ...said[confirmation] };
  if (state === "expired" || state === "cancelled") return unpaidWords(order, words);

  switch (charge?.state) {
    case "declined":
      return { ...words, warning: state === "held" ? said.declined : undefined };
    case "expired":
      return { ...words, warning: state === "held" ? said.pageClosed : undefined };
    case "released":
      return { ...words, warning: said.released.detail };
    case "refunding":
    case "refunded":
    case "refund_failed": {
      const { title, detail, label } = said[charge.state];
      // A part refund leaves the order as it is.
      if (counts(order)) return { ...words, warning: charge.state === "refunded" ? "" : detail };
      const reason = strings.reasons[`${state} ${order.reason}`];
      const kind = charge.state === "refunding" ? "pending" : words.kind;
      return { kind, label, title, detail: sentences(reason, detail) };
    }
    default:
      return words;
  }
}

/** Where nobody pays here, `paid` and `refunded` move no money. @param {Order} order @param {Words} words */
function freeWords({ state }, words) {
  if (state === "paid") return { ...words, ...strings.free.won };
  return state === "refunded" ? { ...words, ...strings.free.takenBack } : words;
}

/**
 * @param {Order} order
 * @param {string} [wonTitle] Says how the order was won, for as long as that is the news.
 * @returns {Words}
 */
export function orderWords(order, wonTitle) {
  const { state, checkout } = order;
  const plain = strings.states[state] ?? { label: state, ...strings.otherState };
  const isNews = state === (checkout === "none" ? "paid" : "held");
  const words = {
    kind: state,
    label: plain.label,
    title: (isNews && wonTitle) || plain.title,
    detail: sentences(plain.detail, strings.reasons[`${state} ${order.reason}`]),
  };
  if (checkout === "none") return freeWords(order, words);
  return checkout === "stripe" ? stripeWords(order, words) : words;
}
