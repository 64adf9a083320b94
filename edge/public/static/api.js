/**
 * @typedef {object} Item
 * @property {string} sku
 * @property {string} name
 * @property {number} price
 * @property {number | null} list_price
 * @property {number | null} limit_per_buyer
 * @property {number | null} available Null if unlimited.
 * @property {boolean} may_return
 */

/**
 * @typedef {object} Sale
 * @property {string} id
 * @property {string} title
 * @property {string | null} description
 * @property {string | null} image_url
 * @property {string} currency
 * @property {number} currency_exponent
 * @property {string} starts_at
 * @property {string} ends_at
 * @property {number} limit_per_buyer
 * @property {number} pay_within_seconds
 * @property {boolean} test
 * @property {string} status
 * @property {Item[]} items
 */

/**
 * @typedef {object} Order
 * @property {string} id
 * @property {number} version
 * @property {string} sale
 * @property {string} state
 * @property {string | null} reason
 * @property {(Line & {price: number})[]} lines
 * @property {number} total
 * @property {string} currency
 * @property {number} currency_exponent
 * @property {string} created_at
 * @property {string | null} pay_by
 * @property {string | null} checkout_url
 * @property {boolean} test
 */

/** @typedef {{sku: string, quantity: number}} Line */
/** @typedef {{code: string, detail?: string, may_return?: boolean, login_url?: string}} Problem */

/**
 * `undecided` covers all that says nothing of the outcome: silence, `busy`, a throttle, a proxy's error page.
 * @template Body
 * @typedef {{kind: "ok", status: number, body: Body, retryAfterMs: number}
 *   | {kind: "refused", problem: Problem, retryAfterMs: number}
 *   | {kind: "undecided", status: number, retryAfterMs: number}} Answer
 */

const TIMEOUT_MS = 15_000;

/**
 * Never throws.
 * @param {"GET" | "POST" | "DELETE"} method
 * @param {string} path
 * @param {object} [payload]
 * @returns {Promise<Answer<any>>}
 */
export async function call(method, path, payload) {
  let status = 0;
  let retryAfterMs = 0;
  try {
    const response = await fetch(path, {
      method,
      headers: payload && { "content-type": "application/json" },
      body: payload && JSON.stringify(payload),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    status = response.status;
    retryAfterMs = 1000 * (Number(response.headers.get("retry-after")) || 0);
    const body = status === 204 ? null : await response.json();
    if (response.ok) return { kind: "ok", status, body, retryAfterMs };
    if (status < 500 && status !== 429 && typeof body.code === "string") return { kind: "refused", problem: body, retryAfterMs };
  } catch {
    // No reply, or one that is not the edge's JSON.
  }
  return { kind: "undecided", status, retryAfterMs };
}

/** @param {string} id */
export const salePath = (id) => `/sales/${encodeURIComponent(id)}`;

/** @param {string} id */
export const orderPath = (id) => `/orders/${encodeURIComponent(id)}`;

/** @param {string} id @returns {Promise<Answer<Sale>>} */
export const getSale = (id) => call("GET", `/api${salePath(id)}`);

/** @param {string} id @returns {Promise<Answer<Order>>} */
export const getOrder = (id) => call("GET", `/api${orderPath(id)}`);
