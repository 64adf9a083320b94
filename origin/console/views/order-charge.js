// What an order's page says of a payment at Stripe, and of the address that came with it.
import { words } from "../lib/format.js";
import { money } from "../lib/money.js";
import { el } from "../ui/dom.js";
import { badge, banner, card, facts, note } from "../ui/parts.js";

/** @import { Order } from "../lib/types.js" */

/** @type {Record<string, string | undefined>} */
const MEANINGS = {
  open: "Stripe's page is open, and no payment is reported.",
  expired: "Stripe's page closed unpaid.",
  authorised: "The money is being captured. The order cannot lapse meanwhile.",
  declined: "The capture failed. Nothing was charged.",
  released: "The order could not be filled. Nothing was charged.",
  refunding: "Stripe has yet to confirm the refund.",
};

const LIMIT_NAMES = { email: "e-mail address", card: "card", address: "address" };

/** What the operator must act on or weigh. @param {Order} order */
export function chargeWarnings({ state, charge, unchecked = [] }) {
  const missing = unchecked.map((kind) => LIMIT_NAMES[kind]).join(" or ");
  return [
    charge?.state === "refund_failed" &&
      banner(
        "bad",
        el("b", {}, "The refund failed, and the buyer is still owed the money. "),
        "Mend the cause that Stripe gives below, and then try the refund again.",
      ),
    state === "refund_due" &&
      charge?.state !== "refund_failed" &&
      banner("bad", el("b", {}, "The buyer paid and gets no units, so a refund is due.")),
    missing !== "" &&
      banner("warn", `This order had no ${missing} to count, so it passed that limit unchecked.`),
  ];
}

/** @param {Order} order */
export function chargeCard(order) {
  const { charge, charged } = order;
  if (order.checkout !== "stripe") return null;
  if (!charge) return card("At Stripe", note("The buyer has not been to Stripe's page."));
  const sum = (/** @type {number} */ amount) => charged !== null && money(amount, order);
  const shared = charge.limit_by && `, by ${LIMIT_NAMES[charge.limit_by]}`;
  const meaning = MEANINGS[charge.state];
  return card(
    "At Stripe",
    facts({
      State: badge(charge.state),
      Reason: charge.reason && words(charge.reason) + (shared ?? ""),
      Failure: charge.failure,
      Charged: sum(charged ?? 0),
      Shipping:
        charged !== null &&
        [sum(charge.shipping), charge.shipping_rate].filter(Boolean).join(" · "),
      Tax: sum(charge.tax),
      Refunded: charge.refunded > 0 && money(charge.refunded, order),
      "E-mail typed there": charge.email !== order.email && charge.email,
    }),
    meaning && note(meaning),
  );
}

/** @param {Order} order */
export function shipToCard({ ship_to }) {
  if (!ship_to) return null;
  const { name, line1, line2, postal_code, city, state, country } = ship_to;
  const lines = [name, line1, line2, [postal_code, city].filter(Boolean).join(" "), state, country];
  return card(
    "Ship to",
    el("div", {}, ...lines.map((line) => line && el("p", { dir: "auto" }, line))),
  );
}
