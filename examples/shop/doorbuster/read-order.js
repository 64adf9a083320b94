import { settings } from "../settings.js";

/** @import { HeldOrder } from "./take-hand-off.js" */
/**
 * @typedef {object} Progress
 * @property {string} state
 * @property {string | null} reason
 * @property {string} pay_by
 * @property {{payment_id: string}[]} payments
 * @typedef {HeldOrder & Progress} Order
 */

/**
 * Asks Doorbuster for an order as it is now. Throws if there is no answer: take no money then.
 * @param {string} orderId
 * @returns {Promise<Order | null>} Null if it was deleted with its rehearsal.
 */
export async function readOrder(orderId) {
  const url = new URL(`/admin/orders/${encodeURIComponent(orderId)}`, settings.adminUrl);
  const response = await fetch(url, {
    headers: { authorization: `Bearer ${settings.shopKey}` },
    signal: AbortSignal.timeout(5000),
  });
  const answer = /** @type {Order & {code?: string, detail?: string}} */ (await response.json());
  if (response.ok) return answer;
  if (answer.code === "not_found") return null;
  throw new Error(`Order not read (${answer.code}): ${answer.detail}`);
}
