// What follows from an order's state.
import { msUntil } from "../base/clock.js";
import { confirmationOf } from "./confirming.js";

/** @import { Order } from "../types.js" */

/** Whether it has its units, and so counts against the limits. @param {Order} order */
export const counts = ({ state }) => ["held", "paid", "shipped"].includes(state);

/** Whether its time to pay is over, and the server has yet to say so. @param {Order} order */
export const isOverdue = ({ state, pay_by }) =>
  state === "held" && pay_by !== null && msUntil(pay_by) <= 0;

/** The longest that a page with these orders may go without a read. @param {Order[]} orders */
export const longestPollMs = (orders) => Math.min(60_000, ...orders.map(pollMsOf));

/** @param {Order} order */
function pollMsOf(order) {
  const confirmation = confirmationOf(order);
  if (confirmation) return confirmation === "fresh" ? 1500 : 5000;
  if (order.charge?.state === "refunding") return 15_000;
  if (order.state !== "held" || !order.pay_by) return Infinity;
  // Halved, so that even with jitter a lapse is not read late.
  return Math.max(2000, Math.min(15_000, msUntil(order.pay_by) / 2));
}
