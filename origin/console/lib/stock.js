/** @import { Item, Sale } from "./types.js" */

/**
 * The items' counters, added up. `available` is of the limited items, and null if there are none.
 * @param {Item[]} items
 */
export function stockOf(items) {
  const sum = (/** @type {"held" | "sold" | "available"} */ name) =>
    items.reduce((sum, item) => sum + (item[name] ?? 0), 0);
  return {
    held: sum("held"),
    sold: sum("sold"),
    available: items.some((item) => item.total !== null) ? sum("available") : null,
  };
}

/**
 * Once a first-come sale has ended, its queue has lost, though the count stays until it settles.
 * @param {Sale} sale
 */
export const waitingIn = (sale) => (!sale.draw && sale.status === "ended" ? 0 : sale.waiting);
