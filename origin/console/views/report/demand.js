// How many wanted each item, product or size, against how many were made.

/** @import { ItemReport } from "../../lib/types.js" */
/** @typedef {{key: string, name: string, wanted: number, made: number | null, sold: number}} Demand */

/** How many more wanted it than there were. @param {Demand} demand */
export const shortfall = ({ wanted, made }) => (made === null ? 0 : Math.max(0, wanted - made));

/** In the order that they first appear. @param {ItemReport[]} items */
export const optionNames = (items) => [
  ...new Set(items.flatMap((item) => Object.keys(item.options))),
];

/**
 * Adds up the items that have the same key, and puts the greatest shortfall first.
 * @param {ItemReport[]} items
 * @param {(item: ItemReport) => [key: string, name: string] | null} groupOf Null leaves it out.
 */
export function demandBy(items, groupOf) {
  /** @type {Map<string, Demand>} */
  const groups = new Map();
  for (const item of items) {
    const group = groupOf(item);
    if (!group) continue;
    const [key, name] = group;
    const sum = groups.get(key) ?? { key, name, wanted: 0, made: 0, sold: 0 };
    sum.wanted += item.wanted_by;
    sum.sold += item.sold;
    sum.made = sum.made === null || item.made === null ? null : sum.made + item.made;
    groups.set(key, sum);
  }
  return [...groups.values()].sort((a, b) => shortfall(b) - shortfall(a) || b.wanted - a.wanted);
}
