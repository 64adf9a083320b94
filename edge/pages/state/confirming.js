// The time between paying on Stripe's page and the order's being `paid`.
//
// Stripe can send the shopper back before its report arrives. The order then still reads as unpaid,
// and only the way back tells otherwise. That changes what the page says while it waits, and never
// what it takes for the result.
import { now } from "../base/clock.js";
import { recall, remember } from "../base/storage.js";

/** @import { Order } from "../types.js" */

/** After this long, the page says what it is waiting for. */
const PATIENCE_MS = 20_000;

/** Also where the browser refuses storage. @type {Map<string, number | null>} */
const returns = new Map();

/** @param {string} id @param {number | null} atMs */
function setReturn(id, atMs) {
  returns.set(id, atMs);
  remember("sessionStorage", `returned ${id}`, atMs);
}

/** Takes `?from=stripe` out of the address, so that a bookmark does not claim it. @param {string} id */
export function noteReturn(id) {
  if (new URLSearchParams(location.search).get("from") !== "stripe") return;
  setReturn(id, now());
  history.replaceState(null, "", location.pathname);
}

/** Call when the shopper leaves for Stripe again. @param {string} id */
export const forgetReturn = (id) => setReturn(id, null);

/**
 * `fresh`: the shopper has just come back. `unreported`: that was a while ago, and Stripe has not
 * said that they paid. `capturing`: it has said so, and the money is being taken.
 * @param {Order} order
 * @returns {"fresh" | "unreported" | "capturing" | null} Null if no payment is under way.
 */
export function confirmationOf({ id, state, charge }) {
  if (!["held", "expired", "cancelled"].includes(state)) return null;
  if (charge?.state !== "open" && charge?.state !== "authorised") return null;
  const returnedMs = recall("sessionStorage", `returned ${id}`) ?? returns.get(id);
  if (returnedMs && now() - returnedMs < PATIENCE_MS) return "fresh";
  if (charge.state === "authorised") return "capturing";
  return returnedMs ? "unreported" : null;
}
