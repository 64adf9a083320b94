// Stands in for a payment provider, and for the job that reports its payments to Doorbuster.
import { setTimeout as sleep } from "node:timers/promises";
import { BoundedMap } from "./bounded-map.js";
import { confirmPayment } from "./doorbuster/confirm-payment.js";

/** @import { HeldOrder } from "./doorbuster/take-hand-off.js" */
/**
 * @typedef {object} Payment
 * @property {string} id
 * @property {boolean} isConfirmed Whether Doorbuster has said that it has it.
 * @property {Promise<void> | null} job The confirmation that is under way.
 */

const ROUNDS = 100;
const PAUSE_MS = 5000;

/** The money that the shop has taken, by order. @type {BoundedMap<Payment>} */
export const payments = new BoundedMap(10_000);

/**
 * Takes the order's total, unless it has been taken before, and reports it. The promise lasts for
 * as long as Doorbuster gives no answer, and never rejects.
 * @param {HeldOrder} order
 */
export function pay(order) {
  // A real shop uses its provider's id.
  const payment = payments.get(order.id) ?? {
    id: `test-${order.id}`,
    isConfirmed: false,
    job: null,
  };
  payments.set(order.id, payment);
  payment.job ??= keepConfirming(order, payment).finally(() => (payment.job = null));
  return payment.job;
}

/** @param {HeldOrder} order @param {Payment} payment */
async function keepConfirming(order, payment) {
  for (let round = 1; round <= ROUNDS && !payment.isConfirmed; round++) {
    try {
      await confirmPayment(order.id, { payment_id: payment.id, amount: order.total });
      payment.isConfirmed = true;
    } catch (error) {
      console.error(`Order ${order.id}: ${error}`);
      await sleep(PAUSE_MS);
    }
  }
}
