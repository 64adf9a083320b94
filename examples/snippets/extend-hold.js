import { settings } from "../shop/settings.js";

/**
 * Keeps an order's units until `payBy`. Call it before opening the provider's checkout.
 * @param {string} orderId
 * @param {Date} payBy
 * @returns {Promise<boolean>} False if the order is no longer held: take no money then.
 */
export async function extendHold(orderId, payBy) {
  const url = new URL(`/admin/orders/${encodeURIComponent(orderId)}/extend`, settings.adminUrl);
  const response = await fetch(url, {
    method: "POST",
    headers: { authorization: `Bearer ${settings.shopKey}`, "content-type": "application/json" },
    body: JSON.stringify({ pay_by: payBy.toISOString() }),
    signal: AbortSignal.timeout(5000),
  });
  const answer = /** @type {{state?: string, code?: string, detail?: string}} */ (
    await response.json()
  );
  if (response.ok) return answer.state === "held";
  if (answer.code === "wrong_state") return false;
  throw new Error(`Hold not extended (${answer.code}): ${answer.detail}`);
}
