// From what someone typed for an order, to its id.
import { admin, ApiError } from "../lib/api.js";

/** @import { Order } from "../lib/types.js" */

const WHOLE_ID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const SHORT_ID = /^(?:…|\.\.\.)?([\da-f]{12})$/i;

/**
 * Takes a whole id, or the short form that lists show.
 * @param {string} text
 * @param {string} field The name of the field at which a refusal is shown.
 * @param {AbortSignal} signal
 */
export async function wholeOrderId(text, field, signal) {
  if (WHOLE_ID.test(text)) return text.toLowerCase();
  const refusal = (/** @type {string} */ why) => new ApiError("not_found", `${field}: ${why}`);
  const end = SHORT_ID.exec(text)?.[1].toLowerCase();
  if (!end) throw refusal("no order has this id");

  /** @type {{orders: Order[]}} */
  const { orders } = await admin("GET", ["search"], { query: { q: end }, signal });
  const matches = orders.filter(({ id }) => id.endsWith(end));
  if (matches.length === 0) throw refusal("no order has this id");
  if (matches.length > 1) throw refusal("several orders end so. Give the whole id");
  return matches[0].id;
}
