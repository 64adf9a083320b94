import { jwtVerify } from "jose";
import { settings } from "../settings.js";

/**
 * @typedef {object} Line
 * @property {string} sku
 * @property {number} quantity
 * @property {number} price For one unit.
 * @property {string | null} [name]
 * @property {Record<string, string>} [options] Such as `{"Colour": "Black", "Size": "M"}`.
 */

/**
 * @typedef {object} HeldOrder
 * @property {string} id
 * @property {string} sale
 * @property {Line[]} lines
 * @property {number} total In minor units: 9900 is 99.00 where `currency_exponent` is 2.
 * @property {string} currency
 * @property {number} currency_exponent
 * @property {boolean} test
 */

/**
 * Reads the `doorbuster_order` parameter. Throws if it was altered, or if the time to pay is over.
 * @param {string} token
 * @param {number} graceSeconds How long after the time to pay to accept it still.
 */
export async function takeHandOff(token, graceSeconds = 0) {
  const { payload } = await jwtVerify(token, new TextEncoder().encode(settings.checkoutSecret), {
    algorithms: ["HS256"],
    audience: "doorbuster-checkout",
    requiredClaims: ["sub", "exp", "order"],
    clockTolerance: graceSeconds,
  });
  return { buyer: String(payload.sub), order: /** @type {HeldOrder} */ (payload.order) };
}
