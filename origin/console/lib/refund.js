// What a refund comes to.

/** @import { Order } from "./types.js" */
/** @typedef {{sku: string, quantity: number}[]} Lines */

/** @param {Order["lines"][number]} line */
export const unitsLeft = (line) => line.quantity - (line.refunded ?? 0);

/** Then Stripe sends a refund back. Any other money is the shop's to return. @param {Order} order */
export const isPaidAtStripe = (order) => order.charged !== null;

/**
 * Tax that Stripe added to the prices goes back in proportion, rounded down as the origin does.
 * @param {Order} order
 * @param {number} price Of some of its units.
 */
function withTax({ charged, charge, total }, price) {
  const beforeTax = total + (charge?.shipping ?? 0);
  if (charged === null || charged <= beforeTax || price === 0) return price;
  return price + Number((BigInt(charged - beforeTax) * BigInt(price)) / BigInt(beforeTax));
}

/** All that has not gone back yet. At Stripe that includes shipping. @param {Order} order */
function remainder(order) {
  const byLine = order.refunds.reduce((sum, { amount }) => sum + withTax(order, amount), 0);
  if (order.charged === null) return order.total - byLine;
  const confirmed = order.charge?.refunded ?? 0;
  const hasFailed = order.charge?.state === "refund_failed";
  // Stripe may not have confirmed the latest refund by line yet.
  return order.charged - (hasFailed ? confirmed : Math.max(confirmed, byLine));
}

/**
 * In minor units.
 * @param {Order} order
 * @param {Lines} [lines] Without them, the whole order.
 */
export function refundAmount(order, lines) {
  if (!lines) return remainder(order);
  const quantityOf = (/** @type {string} */ sku) =>
    lines.find((line) => line.sku === sku)?.quantity ?? 0;
  const takesAll = order.lines.every((line) => quantityOf(line.sku) >= unitsLeft(line));
  if (takesAll) return remainder(order);
  const price = order.lines.reduce((sum, line) => sum + line.price * quantityOf(line.sku), 0);
  return Math.min(withTax(order, price), remainder(order));
}
