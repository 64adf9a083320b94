// From a product's options and their values to its items.
import { InputError } from "../../lib/input-error.js";

/** @typedef {{name: string, values: string[]}} Option */
/** @typedef {{key: string, name: string, sku: string, options: Record<string, string>}} Variant */

export const MOST_ITEMS = 2000;
export const MOST_OPTIONS = 10;

/** Leaves room in a sku's 128 bytes for a few values. */
const LONGEST_STEM = 24;

/**
 * Commas part the values, unless there is a semicolon: a shoe size can be `42,5`. A value that comes
 * again, in any case, counts once.
 * @param {string} text
 */
export function parseValues(text) {
  const separator = /[;；]/.test(text) ? /[;；]/ : /[,，、]/;
  /** @type {Map<string, string>} */
  const found = new Map();
  for (const part of text.split(separator)) {
    const value = part.trim();
    if (value && !found.has(value.toLowerCase())) found.set(value.toLowerCase(), value);
  }
  return [...found.values()];
}

/** Its letters and digits, in any script, with hyphens between the words. @param {string} text */
export function slug(text) {
  const words = text.normalize("NFKC").match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return [...words.join("-")].slice(0, LONGEST_STEM).join("").replace(/-$/, "");
}

/** `wanted`, with a number after it if it is taken. @param {string} wanted @param {Set<string>} taken */
export function unused(wanted, taken) {
  let found = wanted;
  for (let number = 2; taken.has(found); number++) found = `${wanted}-${number}`;
  return found;
}

/** @param {Option[]} options @returns {[name: string, value: string][][]} */
function combinations(options) {
  /** @type {[string, string][][]} */
  let found = [[]];
  for (const { name, values } of options) {
    found = found.flatMap((pairs) =>
      values.map((value) => [...pairs, /** @type {[string, string]} */ ([name, value])]),
    );
  }
  return found;
}

/**
 * One for each combination, with the last option changing fastest. An option with no values is left
 * out, and with no option there is one item. Throws an `InputError` if there would be too many.
 * @param {string} product Its name.
 * @param {string} stem What each sku begins with.
 * @param {Option[]} options
 * @returns {Variant[]}
 */
export function variantsOf(product, stem, options) {
  const used = options.filter(({ values }) => values.length > 0);
  const count = used.reduce((count, { values }) => count * values.length, 1);
  if (count > MOST_ITEMS) {
    throw new InputError(`These options give ${count} items. A sale can have ${MOST_ITEMS}.`);
  }
  /** @type {Set<string>} */
  const skus = new Set();
  return combinations(used).map((pairs) => {
    const values = pairs.map(([, value]) => value);
    const parts = [stem, ...values.map((value) => slug(value).toUpperCase())];
    const sku = unused(parts.filter(Boolean).join("-"), skus);
    skus.add(sku);
    return {
      key: JSON.stringify(values),
      name: [product, ...values].filter(Boolean).join(", "),
      sku,
      options: Object.fromEntries(pairs),
    };
  });
}
