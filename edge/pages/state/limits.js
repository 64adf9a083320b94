// A shopper's limits: an item's own, its product's and the sale's. The server has the last word.
// The page works them out too, so that it can say no, and why, before the tap.
import { productOf } from "./catalogue.js";

/** @import { Choice, Item, Sale } from "../types.js" */

/**
 * @typedef {object} Limit
 * @property {number} units
 * @property {string | null} name Of the item or the product. Null for the sale's limit.
 * @property {(item: Item) => boolean} covers
 */

/**
 * @typedef {object} Breach
 * @property {Limit} limit
 * @property {number} owned The units under that limit which the shopper has ordered already.
 */

/** Those that an item counts against, the narrowest first. @param {Sale} sale @param {Item} item */
function limitsOf(sale, item) {
  const product = productOf(sale, item);
  /** @type {Limit[]} */
  const limits = [];
  if (item.limit_per_buyer) {
    const covers = (/** @type {Item} */ other) => other.sku === item.sku;
    limits.push({ units: item.limit_per_buyer, name: item.name, covers });
  }
  if (product?.limit_per_buyer) {
    const covers = (/** @type {Item} */ other) => other.product === product.id;
    limits.push({ units: product.limit_per_buyer, name: product.name, covers });
  }
  return [...limits, { units: sale.limit_per_buyer, name: null, covers: () => true }];
}

/** @param {Choice[]} choices @param {Limit} [limit] */
export const unitsOf = (choices, limit) =>
  choices.reduce(
    (sum, { item, quantity }) => sum + (limit?.covers(item) === false ? 0 : quantity),
    0,
  );

/**
 * The narrowest limit that `wanted` would pass, if any.
 * @param {Sale} sale
 * @param {Choice[]} wanted
 * @param {Choice[]} owned
 * @returns {Breach | null}
 */
export function breachOf(sale, wanted, owned) {
  const passed = wanted
    .flatMap(({ item }) => limitsOf(sale, item))
    .filter((limit) => unitsOf(wanted, limit) + unitsOf(owned, limit) > limit.units);
  const limit = passed.find(({ name }) => name !== null) ?? passed[0];
  return limit ? { limit, owned: unitsOf(owned, limit) } : null;
}

/**
 * How many of an item the limits allow beside `others`.
 * @param {Sale} sale
 * @param {Item} item
 * @param {Choice[]} others
 */
export function roomFor(sale, item, others) {
  const rooms = limitsOf(sale, item).map((limit) => limit.units - unitsOf(others, limit));
  return Math.max(0, Math.min(...rooms));
}

/** The sale's limit, or that of its only item or only product if it is lower. @param {Sale} sale */
export function overallLimit(sale) {
  const overAll = limitsOf(sale, sale.items[0]).filter(({ covers }) => sale.items.every(covers));
  return Math.min(...overAll.map(({ units }) => units));
}
