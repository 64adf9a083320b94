import { InputError } from "../lib/input-error.js";
import { majorUnits, parsePrice } from "../lib/money.js";
import { choiceField, field, input, jsonField, textField, wholeField } from "../ui/fields.js";
import { optionsField } from "../ui/list-fields.js";

/** @import { Denomination } from "../lib/money.js" */
/** @import { Item, Product, Sale } from "../lib/types.js" */
/** @import { Options } from "../ui/fields.js" */

/** Whether items can still be added and removed, and their prices changed. @param {Sale} sale */
export const isEditable = (sale) =>
  sale.status === "upcoming" && sale.order_count + sale.entries === 0;

/**
 * Null is unlimited. That has to be spelled out, so that no item is unlimited by oversight.
 * @param {string} text
 */
export function parseStock(text) {
  const plain = text.normalize("NFKC").trim().toLowerCase();
  if (plain === "unlimited") return null;
  if (!/^\d{1,15}$/.test(plain)) {
    throw new InputError("Write a whole number with no separators, or “unlimited”.");
  }
  return Number(plain);
}

/**
 * @param {Partial<Item>} item
 * @param {() => Denomination} denomination A new sale's can still change.
 */
export function itemFields(item, denomination) {
  /** @param {"price" | "list_price"} name @param {string} label @param {Options} options */
  function price(name, label, options) {
    const minor = item[name];
    const control = input(
      typeof minor === "number" ? majorUnits(minor, denomination().currency_exponent) : "",
      { inputmode: "decimal" },
    );
    return field(name, label, control, (text) => parsePrice(text, denomination()), options);
  }
  return [
    textField("sku", "SKU", item.sku, { required: true, hint: "As in the shop's catalogue." }),
    textField("name", "Name", item.name, { required: true }),
    field("stock", "Stock", input(item.total === null ? "unlimited" : item.total), parseStock, {
      required: true,
      hint: "A number, or “unlimited”.",
    }),
    price("price", "Price", { required: true, hint: "In major units: euros, not cents." }),
    price("list_price", "List price", { hint: "Shown struck through." }),
    wholeField("limit_per_buyer", "Limit for each buyer", item.limit_per_buyer, {
      hint: "Of this item alone.",
    }),
    jsonField("metadata", "Metadata", item.metadata, {
      wide: true,
      hint: "A JSON object, for the shop's own use.",
    }),
  ];
}

/** @param {Partial<Item>} item @param {Product[]} products */
export function productField(item, products) {
  const choices = products.map(({ id, name }) => /** @type {[string, string]} */ ([id, name]));
  return choiceField("product", "Product", [["", "None"], ...choices], item.product ?? "");
}

/** What shoppers see of an item beside its name. @param {Partial<Item>} item */
export const lookFields = (item) => [
  textField("image_url", "Picture address", item.image_url, { attributes: { type: "url" } }),
  optionsField(item.options ?? {}),
];
