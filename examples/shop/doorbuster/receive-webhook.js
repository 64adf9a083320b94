import { Webhook } from "standardwebhooks";
import { BoundedMap } from "../bounded-map.js";
import { settings } from "../settings.js";

/**
 * @typedef {object} Order
 * @property {string} id
 * @property {number} version
 * @property {string} sale
 * @property {string | null} buyer
 * @property {string} state
 * @property {import("./take-hand-off.js").Line[]} lines
 */

// In a real shop these are two tables, written in one transaction before the answer goes out.
/** @type {BoundedMap<Order>} */
export const orders = new BoundedMap(10_000);
/** @type {BoundedMap<true>} */
const seen = new BoundedMap(50_000);

const verifier = new Webhook(settings.webhookSecret);

/**
 * Throws unless Doorbuster signed these very bytes in the last five minutes.
 * @param {Buffer} body As it arrived, before any JSON parser.
 * @param {Record<string, string>} headers
 */
export function receiveWebhook(body, headers) {
  const event = /** @type {{type: string, data: Order}} */ (verifier.verify(body, headers));
  const id = headers["webhook-id"];
  if (seen.has(id)) return "duplicate";

  // Events come in any order, so the version decides which copy is the newer.
  const { type, data } = event;
  if (type.startsWith("order.") && data.version > (orders.get(data.id)?.version ?? -1)) {
    orders.set(data.id, data);
  }
  if (type === "order.refund_due" || type === "order.duplicate_payment") {
    console.log(`A payment for order ${data.id} must be refunded (${type}).`);
  }
  seen.set(id, true);
  return "accepted";
}
