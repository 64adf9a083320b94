// Calls to the edge.

/** @import { Answer, Order, Sale } from "../types.js" */

const TIMEOUT_MS = 15_000;

/**
 * Never throws.
 * @param {"GET" | "POST" | "DELETE"} method
 * @param {string} path
 * @param {object} [payload]
 * @returns {Promise<Answer<any>>}
 */
export async function call(method, path, payload) {
  let retryAfterMs = 0;
  try {
    const response = await fetch(path, {
      method,
      headers: payload && { "content-type": "application/json" },
      body: payload && JSON.stringify(payload),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const { status } = response;
    retryAfterMs = 1000 * (Number(response.headers.get("retry-after")) || 0);
    const body = status === 204 ? null : await response.json();
    if (response.ok) return { kind: "ok", status, body, retryAfterMs };
    // A cooldown can last longer than a link, so it is an answer and not a reason to ask again.
    const isRefusal = status < 500 && (status !== 429 || body.cooldown);
    const kind = isRefusal ? "refused" : "undecided";
    if (typeof body.code === "string")
      return {
        kind,
        problem: body,
        endedAtEdge: !response.headers.has("x-request-id"),
        retryAfterMs,
      };
  } catch {
    // No reply, or one that is not the edge's JSON.
  }
  return { kind: "undecided", retryAfterMs };
}

/**
 * Whether something from this time belongs to a deleted sale with the same id.
 * @param {number} ms
 * @param {string | null} [saleCreatedAt]
 */
export const predates = (ms, saleCreatedAt) => ms < Date.parse(saleCreatedAt ?? "");

/** @param {string} id */
export const salePath = (id) => `/sales/${encodeURIComponent(id)}`;

/** @param {string} id */
export const orderPath = (id) => `/orders/${encodeURIComponent(id)}`;

/** @param {string} id @param {string} part */
export const saleApi = (id, part) => `/api${salePath(id)}/${part}`;

/** @param {string} id @returns {Promise<Answer<Sale>>} */
export const getSale = (id) => call("GET", `/api${salePath(id)}`);

/** @param {string} id @returns {Promise<Answer<Order>>} */
export const getOrder = (id) => call("GET", `/api${orderPath(id)}`);
