// A sale's items: their counters, and changing them. After the start they can only be corrected.
import { admin, ApiError } from "../lib/api.js";
import { number, optionsText, units } from "../lib/format.js";
import { may } from "../lib/me.js";
import { money } from "../lib/money.js";
import { ask } from "../ui/dialog.js";
import { button, el, update } from "../ui/dom.js";
import { textField } from "../ui/fields.js";
import { filteredTable } from "../ui/filtered-table.js";
import { changesSince, valuesOf } from "../ui/form.js";
import { bar, card, itemName, note, stockMeter } from "../ui/parts.js";
import { toast } from "../ui/toast.js";
import { correct } from "./correct.js";
import { isEditable, itemFields, lookFields, productField } from "./item-fields.js";
import { productsCard } from "./products.js";
import { restock } from "./restock.js";

/** @import { Item } from "../lib/types.js" */
/** @import { Column } from "../ui/parts.js" */
/** @import { OpenSale } from "./sale.js" */

/**
 * Of an item that the sale has, only what the operator changed is sent, so that a new price does not
 * undo another's restock.
 * @param {OpenSale} open
 * @param {Item} [item] None for a new one.
 */
function edit(open, item) {
  const { id, currency, products } = open.sale;
  const fields = [
    ...itemFields(item ?? {}, () => open.sale),
    ...(products.length > 0 ? [productField(item ?? {}, products)] : []),
    ...lookFields(item ?? {}),
  ];
  fields[0].control.disabled = item !== undefined;
  const saved = item && valuesOf(fields);

  /** @param {Record<string, unknown>} values */
  async function submit(values) {
    const changes = saved && changesSince(saved, values);
    if (changes && Object.keys(changes).length === 0) return toast("Nothing was changed.");
    const body = item ? { change: [{ sku: item.sku, ...changes }] } : { add: [values] };
    open.accept(await admin("PATCH", ["sales", id, "items"], { body }).catch(throwWithoutPlace));
    toast(`Saved ${values.name}.`);
  }

  ask({
    title: item ? `Edit ${item.name}` : "Add an item",
    text: `Prices are in ${currency}.`,
    fields,
    label: "Save the item",
    submit,
  });
}

/** The form knows `add[0].sku` as `sku`. @param {unknown} error @returns {never} */
function throwWithoutPlace(error) {
  if (!(error instanceof ApiError)) throw error;
  throw new ApiError(error.code, error.message.replace(/^(add|change|items)\[\d+\]\./, ""));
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
    may("change_stock") && item.total !== null && !sale.settled_at && action("Restock", restock),
    isEditable(sale)
      ? may("revise_items") && action("Edit", edit)
      : may("edit_item") && action("Edit", editStarted),
    may("delete_item") && isEditable(sale) && sale.items.length > 1 && action("Remove", remove),
  );
}

/** @param {OpenSale} open */
function waysToAdd(open) {
  const link = (/** @type {string} */ text, /** @type {string} */ page) =>
    el("a", { class: "button", href: `#/sales/${open.sale.id}/${page}` }, text);
  return el(
    "div",
    { class: "actions" },
    link("Add a product with variants", "add"),
    may("import_items") && link("Upload a file", "add?from=file"),
    button("Add an item", () => edit(open)),
    link("Edit prices and stock", "prices"),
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
  ];
  if (may("edit_item")) {
    columns.push({ title: "Actions", kind: "controls", cell: (item) => actions(open, item) });
  }
  const list = filteredTable({
    label: "Items",
    prompt: "Filter by name or SKU",
    columns,
    keyOf: (item) => item.sku,
    nameOf: (item) => `${item.name} ${productOf(item) ?? ""} ${optionsText(item.options)}`,
  });
  const add = waysToAdd(open);
  const whyFixed = note();
  open.watch((sale) => {
    list.show(sale.items);
    add.hidden = !isEditable(sale) || !may("revise_items");
    whyFixed.hidden = isEditable(sale) || !may("edit_item");
    update(
      whyFixed,
      sale.settled_at
        ? "The sale has settled, and its free units went back to the shop."
        : "Once a sale has started, only an item's stock, name, options and picture can change.",
    );
  });
  return [
    add,
    productsCard(open),
    card(bar(el("h2", {}, "Items"), list.filter), list.element, whyFixed),
  ];
}
