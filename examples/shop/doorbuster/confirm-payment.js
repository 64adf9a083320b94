import { setTimeout as sleep } from "node:timers/promises";
import { settings } from "../settings.js";

/**
 * Tells Doorbuster that money was taken. Safe to repeat: one `payment_id` counts once.
 * @param {string} orderId
 * @param {{payment_id: string, amount: number}} payment
 * @returns {Promise<{state: string, reason: string | null}>} The order as it is now.
 */
export async function confirmPayment(orderId, payment) {
  const url = new URL(`/admin/orders/${encodeURIComponent(orderId)}/pay`, settings.adminUrl);
  for (let attempt = 1; ; attempt++) {
    const { status, body } = await fetch(url, {
      method: "POST",
      headers: { authorization: `Bearer ${settings.shopKey}`, "content-type": "application/json" },
      body: JSON.stringify(payment),
      signal: AbortSignal.timeout(5000),
    })
      .then(async (response) => ({ status: response.status, body: await response.text() }))
      .catch((error) => ({ status: 0, body: String(error.cause ?? error) }));

    if (status === 200) return JSON.parse(body);
    // Silence and `busy` say nothing of the outcome, so the same request goes again.
    const undecided = status === 0 || status === 429 || status >= 500;
    if (!undecided || attempt === 4) throw new Error(`Payment not confirmed (${status}): ${body}`);
    await sleep(1000 * attempt);
  }
}
