// Calls the stand-in's controls, for tests.
import assert from "node:assert/strict";

/** @typedef {ReturnType<typeof import("./controls.js").books>} Books */

/** Each call fails unless the stand-in answers 200. @param {string} url */
export function standInAt(url) {
  /** @param {string} method @param {string} path @param {object} [body] @returns {Promise<any>} */
  async function control(method, path, body) {
    const response = await fetch(`${url}/stand-in/${path}`, { method, body: JSON.stringify(body) });
    const text = await response.text();
    assert.ok(response.ok, `${method} /stand-in/${path} answered ${response.status}: ${text}`);
    return JSON.parse(text);
  }
  return {
    url,
    /**
     * @param {string} session Its id or its `url`.
     * @param {import("./sessions.js").Payer} [payer]
     */
    pay: (session, payer) => control("POST", `sessions/${session.split("/").at(-1)}/pay`, payer),
    /** @returns {Promise<Books>} */
    books: () => control("GET", "books"),
    /** @returns {Promise<import("./api.js").Logged[]>} */
    requests: async () => (await control("GET", "requests")).requests,
    /** As in the dashboard. @param {string} payment @param {number} [amount] */
    refund: (payment, amount) => control("POST", "refunds", { payment_intent: payment, amount }),
    /** @param {string} refund */
    failRefund: (refund) => control("POST", `refunds/${refund}/fail`),
    /** The authorisation runs out. @param {string} payment */
    lapse: (payment) => control("POST", `payments/${payment}/cancel`),
    /** @param {string | null} endpoint */
    reportTo: (endpoint) => control("POST", "webhook", { url: endpoint }),
    /** @param {import("./faults.js").Plan} plan */
    setFaults: (plan) => control("PUT", "faults", plan),
  };
}
