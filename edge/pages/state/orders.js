// What follows from an order's state.
import { msUntil } from "../base/clock.js";

/** @import { Order } from "../types.js" */

/** Whether it has its units, and so counts against the limits. @param {Order} order */
export const counts = ({ state }) => ["held", "paid", "shipped"].includes(state);

/** Whether its time to pay is over, and the server has yet to say so. @param {Order} order */
export const isOverdue = ({ state, pay_by }) =>
  state === "held" && pay_by !== null && msUntil(pay_by) <= 0;

/** The longest that a page with these orders may go without a read. @param {Order[]} orders */
export function longestPollMs(orders) {
  const deadlines = orders.flatMap(({ state, pay_by }) =>
    state === "held" && pay_by ? [msUntil(pay_by)] : [],
  );
  if (!deadlines.length) return 60_000;
  // Halved, so that even with jitter a lapse is not read late.
  return Math.max(2000, Math.min(15_000, Math.min(...deadlines) / 2));
}
