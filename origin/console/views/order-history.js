// What happened to an order, and who did it.
import { words } from "../lib/format.js";
import { money } from "../lib/money.js";
import { whoText } from "../lib/roles.js";
import { el } from "../ui/dom.js";
import { note, time } from "../ui/parts.js";

/** @import { Event as ShopEvent } from "../lib/types.js" */

/** @type {Record<string, string | undefined>} */
const HEADLINES = {
  "order.extended": "More time to pay",
  "order.refund_due": "A refund is due",
  "order.duplicate_payment": "Paid a second time",
  "order.payment_reused": "Paid with a payment id that another order has",
  "order.charge_changed": "The payment changed at Stripe",
  "order.shipment_changed": "Tracking corrected",
};

/** What the step brought, from the order as the step left it. @param {ShopEvent} event */
function detailOf({ type, data }) {
  if (!("payments" in data)) return null;
  const { refunds, shipment, charge, reason } = data;
  // An event that an earlier release wrote has no refunds and no shipment.
  const refund = refunds?.at(-1);
  switch (type) {
    case "order.partly_refunded":
      return refund && money(refund.amount, data);
    case "order.shipped":
    case "order.shipment_changed":
      return [shipment?.carrier, shipment?.tracking_number].filter(Boolean).join(" ");
    case "order.charge_changed":
      if (charge?.state === "captured" && charge.refunded > 0) {
        return `${money(charge.refunded, data)} sent back so far`;
      }
      return charge && words(charge.state).toLowerCase();
    default:
      return reason && words(reason).toLowerCase();
  }
}

/** @param {ShopEvent} event */
function step(event) {
  const { type, timestamp, who } = event;
  const detail = detailOf(event);
  return el(
    "li",
    {},
    el("b", {}, HEADLINES[type] ?? words(type)),
    detail && ` (${detail})`,
    el("p", { class: "note" }, who && el("bdi", {}, whoText(who)), who && " · ", time(timestamp)),
  );
}

/** @param {ShopEvent[]} events */
export const orderHistory = (events) =>
  events.length > 0
    ? el("ol", { class: "history" }, ...events.map(step))
    : note("No events. They are kept for 30 days, and a rejected order has none.");
