// A sale's items: their counters, and adding, editing and removing them before the start.
import { admin, ApiError } from "../lib/api.js";
import { number, units } from "../lib/format.js";
import { money } from "../lib/money.js";
import { ask } from "../ui/dialog.js";
import { button, el, update } from "../ui/dom.js";
import { bar, card, code, note, stockMeter, table } from "../ui/parts.js";
import { toast } from "../ui/toast.js";
import { itemFields } from "./item-fields.js";
import { restock } from "./restock.js";

/** @import { Item } from "../lib/types.js" */
/** @import { Column } from "../ui/parts.js" */
/** @import { OpenSale } from "./sale.js" */

/** @param {OpenSale} open @param {Item} [item] None for a new one. */
function edit(open, item) {
  const { id, currency } = open.sale;
  const fields = itemFields(item ?? {}, () => open.sale);
  fields[0].control.disabled = item !== undefined;
  ask({
    title: item ? `Edit ${item.name}` : "Add an item",
    text: `Prices are in ${currency}.`,
    fields,
    label: "Save the item",
    async submit(body) {
      // The route adds or replaces, and nobody who adds means to replace.
      if (open.sale.items.some(({ sku }) => sku === body.sku)) throw new ApiError("already_exists", "sku: the sale already has this item");
      open.accept(await admin("PUT", ["sales", id, "items", item?.sku ?? body.sku], { body }));
      toast(`Saved ${body.name}.`);
    },
  });
}

/** @param {OpenSale} open @param {Item} item */
function remove({ sale, accept }, item) {
  ask({
    title: `Remove ${item.name}?`,
    text: "The item leaves the sale, with its price and stock.",
    label: "Remove the item",
    danger: true,
    async submit() {
      accept(await admin("DELETE", ["sales", sale.id, "items", item.sku]));
      toast(`Removed ${item.name}.`);
    },
  });
}

/** @param {OpenSale} open */
export function itemsTab(open) {
  const view = el("div");
  open.watch((sale) => {
    const isEditable = sale.status === "upcoming" && sale.order_count + sale.entries === 0;
    /** @param {Item} item */
    function actions(item) {
      const action = (/** @type {string} */ label, /** @type {(open: OpenSale, item: Item) => void} */ act) =>
        button(label, () => act(open, item), { "aria-label": `${label} ${item.name}`, "data-key": label });
      const canRestock = item.total !== null && !sale.settled_at;
      const canRemove = isEditable && sale.items.length > 1;
      return el("div", { class: "actions" }, canRestock && action("Restock", restock), isEditable && action("Edit", edit), canRemove && action("Remove", remove));
    }
    /** @type {Column<Item>[]} */
    const columns = [
      { title: "Item", kind: "wide", cell: (item) => el("div", { class: "named" }, el("b", {}, item.name), code(item.sku)) },
      { title: "Price", kind: "number", cell: (item) => money(item.price, sale) },
      { title: "Total", kind: "number", cell: (item) => units(item.total) },
      { title: "Held", kind: "number", cell: (item) => number(item.held) },
      { title: "Sold", kind: "number", cell: (item) => number(item.sold) },
      { title: "Available", kind: "number", cell: (item) => el("div", {}, units(item.available), stockMeter(item)) },
      { title: "Actions", kind: "controls", cell: actions },
    ];
    const heading = bar(el("h2", {}, "Items"), isEditable && button("Add an item", () => edit(open)));
    const fixed = sale.settled_at ? "The sale has settled, and its free units went back to the shop." : "Once a sale has started, only its stock can change.";
    update(view, card(heading, table("Items", columns, sale.items, (item) => item.sku), !isEditable && note(fixed)));
  });
  return [view];
}
