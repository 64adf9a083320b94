// A sale's items: their counters, and changing them. After the start they can only be corrected.
import { admin, ApiError } from "../lib/api.js";
import { number, optionsText, units } from "../lib/format.js";
import { money } from "../lib/money.js";
import { ask } from "../ui/dialog.js";
import { button, el, update } from "../ui/dom.js";
import { textField } from "../ui/fields.js";
import { filteredTable } from "../ui/filtered-table.js";
import { bar, card, itemName, note, stockMeter } from "../ui/parts.js";
import { toast } from "../ui/toast.js";
import { correct } from "./correct.js";
import { itemFields, lookFields, productField } from "./item-fields.js";
import { productsCard } from "./products.js";
import { restock } from "./restock.js";

/** @import { Item, Sale } from "../lib/types.js" */
/** @import { Column } from "../ui/parts.js" */
/** @import { OpenSale } from "./sale.js" */

/** @param {OpenSale} open @param {Item} [item] None for a new one. */
function edit(open, item) {
  const { id, currency, products } = open.sale;
  const fields = [
    ...itemFields(item ?? {}, () => open.sale),
    ...(products.length > 0 ? [productField(item ?? {}, products)] : []),
    ...lookFields(item ?? {}),
  ];
  fields[0].control.disabled = item !== undefined;
  ask({
    title: item ? `Edit ${item.name}` : "Add an item",
    text: `Prices are in ${currency}.`,
    fields,
    label: "Save the item",
    async submit(body) {
      // The route adds or replaces, and nobody who adds means to replace.
      if (open.sale.items.some(({ sku }) => sku === body.sku))
        throw new ApiError("already_exists", "sku: the sale already has this item");
      open.accept(await admin("PUT", ["sales", id, "items", item?.sku ?? body.sku], { body }));
      toast(`Saved ${body.name}.`);
    },
  });
}

/** @param {OpenSale} open @param {Item} item */
const editStarted = (open, item) =>
  correct(open, {
    path: ["items", item.sku],
    name: item.name,
    text: "The sale has started, so the price is fixed. Earlier orders show a correction too.",
    label: "Save the item",
    fields: [textField("name", "Name", item.name, { required: true }), ...lookFields(item)],
  });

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

/** @param {Sale} sale */
const isEditable = (sale) => sale.status === "upcoming" && sale.order_count + sale.entries === 0;

/** @param {OpenSale} open @param {Item} item */
function actions(open, item) {
  const { sale } = open;
  const action = (
    /** @type {string} */ label,
    /** @type {(open: OpenSale, item: Item) => void} */ act,
  ) =>
    button(label, () => act(open, item), {
      "aria-label": `${label} ${item.name}`,
      "data-key": label,
    });
  return el(
    "div",
    { class: "actions" },
    item.total !== null && !sale.settled_at && action("Restock", restock),
    action("Edit", isEditable(sale) ? edit : editStarted),
    isEditable(sale) && sale.items.length > 1 && action("Remove", remove),
  );
}

/** @param {OpenSale} open */
export function itemsTab(open) {
  const productOf = (/** @type {Item} */ item) =>
    open.sale.products.find(({ id }) => id === item.product)?.name;
  /** @type {Column<Item>[]} */
  const columns = [
    {
      title: "Item",
      kind: "wide",
      cell: (item) => itemName(item, productOf(item)),
    },
    { title: "Price", kind: "number", cell: (item) => money(item.price, open.sale) },
    { title: "Total", kind: "number", cell: (item) => units(item.total) },
    { title: "Held", kind: "number", cell: (item) => number(item.held) },
    { title: "Sold", kind: "number", cell: (item) => number(item.sold) },
    {
      title: "Available",
      kind: "number",
      cell: (item) => el("div", {}, units(item.available), stockMeter(item)),
    },
    { title: "Actions", kind: "controls", cell: (item) => actions(open, item) },
  ];
  const list = filteredTable({
    label: "Items",
    prompt: "Filter by name or SKU",
    columns,
    keyOf: (item) => item.sku,
    nameOf: (item) => `${item.name} ${productOf(item) ?? ""} ${optionsText(item.options)}`,
  });
  const add = button("Add an item", () => edit(open));
  const whyFixed = note();
  open.watch((sale) => {
    list.show(sale.items);
    add.hidden = !isEditable(sale);
    whyFixed.hidden = isEditable(sale);
    update(
      whyFixed,
      sale.settled_at
        ? "The sale has settled, and its free units went back to the shop."
        : "Once a sale has started, only an item's stock, name, options and picture can change.",
    );
  });
  return [
    productsCard(open),
    card(bar(el("h2", {}, "Items"), list.filter, add), list.element, whyFixed),
  ];
}
