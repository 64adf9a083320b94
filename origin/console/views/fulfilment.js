// What the warehouse does with a sale: pick, pack, and say what was shipped.
import { admin } from "../lib/api.js";
import { number } from "../lib/format.js";
import { card, itemName, note, table } from "../ui/parts.js";

/** @import { Column } from "../ui/parts.js" */
/** @import { OpenSale } from "./sale.js" */

/** Show it to those who may `get_pick_list`. @param {OpenSale} open */
export async function fulfilmentTab({ sale, visit }) {
  const { items } = await admin("GET", ["sales", sale.id, "pick-list"], { signal: visit.signal });
  /** @type {Column<any>[]} */
  const columns = [
    { title: "Item", kind: "wide", cell: (item) => itemName(item) },
    { title: "Units", kind: "number", cell: (item) => number(item.units) },
  ];
  const list = table("Pick list", columns, items, (item) => item.sku);
  return [card("Pick list", items.length > 0 ? list : note("Nothing is waiting to be shipped."))];
}
