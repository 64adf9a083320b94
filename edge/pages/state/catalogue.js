// A sale's items, as the products that a shop window shows.
import { hasRoom } from "./phase.js";

/** @import { Item, Product, Sale } from "../types.js" */

/**
 * One thing to choose, such as the size. `name` is null where the items have no options in common,
 * and then the values are their skus.
 * @typedef {{name: string | null, values: string[]}} Option
 */

/**
 * A product with its items. `images` has theirs too.
 * @typedef {Product & {items: Item[], options: Option[]}} Listing
 */

/** Whether the sale has a shop window, and not a plain list of items. @param {Sale} sale */
export const hasWindow = (sale) => sale.products.length > 0 && sale.items.length > 1;

/** @param {Item} item @param {Option} option */
export const valueOf = (item, { name }) => (name === null ? item.sku : item.options[name]);

/**
 * An option's values, in the merchant's order. If the first colour has no M, the second colour says
 * where M belongs.
 * @param {Item[]} items
 * @param {string} name
 */
function valuesOf(items, name) {
  /** The values that go with each combination of the other options. @type {Map<string, string[]>} */
  const runs = new Map();
  for (const { options } of items) {
    const others = JSON.stringify({ ...options, [name]: "" });
    runs.set(others, [...(runs.get(others) ?? []), options[name]]);
  }

  /** @type {string[]} */
  const values = [];
  for (const run of runs.values()) {
    // From its end, so that a new value goes in just ahead of the one that follows it.
    let next = values.length;
    for (const value of run.toReversed()) {
      if (values.includes(value)) next = values.indexOf(value);
      else values.splice(next, 0, value);
    }
  }
  return values;
}

/** @param {Item[]} items @returns {Option[]} */
function optionsOf(items) {
  const names = Object.keys(items[0].options);
  /** @param {Item} item */
  const isAlike = ({ options }) =>
    Object.keys(options).length === names.length &&
    names.every((name) => Object.hasOwn(options, name));
  if (items.length === 1 || (names.length && items.every(isAlike))) {
    return names.map((name) => ({ name, values: valuesOf(items, name) }));
  }
  return [{ name: null, values: items.map((item) => item.sku) }];
}

/** @param {Product} product @param {Item[]} items @returns {Listing} */
function listing(product, items) {
  const ofItems = items.flatMap((item) => item.image_url ?? []);
  const images = [...new Set([...product.images, ...ofItems])];
  return { ...product, images, items, options: optionsOf(items) };
}

/**
 * In the merchant's order. An item with no product is a product of its own.
 * @param {Sale} sale
 * @returns {Listing[]}
 */
export function listingsOf({ products, items }) {
  /** @type {Map<string | null, Item[]>} */
  const groups = new Map(products.map(({ id }) => [id, []]));
  /** @type {Listing[]} */
  const alone = [];
  for (const item of items) {
    const group = groups.get(item.product);
    const own = { name: item.name, description: null, limit_per_buyer: null, images: [] };
    if (group) group.push(item);
    else alone.push(listing({ ...own, id: `sku:${item.sku}` }, [item]));
  }
  const grouped = products.flatMap((product) => {
    const group = groups.get(product.id) ?? [];
    return group.length ? [listing(product, group)] : [];
  });
  return [...grouped, ...alone];
}

/**
 * A picture for each value, if the option is one that changes the look, as a colour does.
 * @param {Listing} product
 * @param {Option} option
 */
export function swatchesOf({ items }, option) {
  const pictures = option.values.map(
    (value) => items.find((item) => valueOf(item, option) === value && item.image_url)?.image_url,
  );
  const differ = pictures.length > 1 && new Set(pictures).size === pictures.length;
  return differ && pictures.every(Boolean) ? /** @type {string[]} */ (pictures) : null;
}

/** @param {Sale} sale @param {Item} item */
export const productOf = (sale, item) => sale.products.find(({ id }) => id === item.product);

/** @param {Sale} sale @param {Item} item */
export const pictureOf = (sale, item) => item.image_url ?? productOf(sale, item)?.images[0] ?? null;

/**
 * How some items stand, taken together.
 * @param {Sale} sale
 * @param {Item[]} items
 * @returns {"in_stock" | "waitlist" | "all_held" | "sold_out"}
 */
export function availabilityOf(sale, items) {
  if (items.some((item) => item.available !== 0)) return "in_stock";
  // A waiting room's waitlist is not open to everyone.
  if (sale.waitlist_open && !hasRoom(sale)) return "waitlist";
  return items.some((item) => item.may_return) ? "all_held" : "sold_out";
}
