// The two pages under a sale's Items tab that change many items at once, before the start.
import { admin } from "../../lib/api.js";
import { counted } from "../../lib/format.js";
import { el } from "../../ui/dom.js";
import { changesSince, form } from "../../ui/form.js";
import { banner, card, note } from "../../ui/parts.js";
import { toast } from "../../ui/toast.js";
import { isEditable } from "../item-fields.js";
import { composer } from "./composer.js";
import { itemGrid } from "./item-grid.js";
import { rowOf } from "./item-sheet.js";

/** @import { Child } from "../../ui/dom.js" */
/** @import { Field } from "../../ui/fields.js" */
/** @import { OpenSale } from "../sale.js" */

/**
 * @param {OpenSale} open
 * @param {object} options
 * @param {Child} options.content
 * @param {() => Field[]} options.fields
 * @param {string} options.label
 * @param {() => Promise<string>} options.save Gives what to tell the operator.
 */
function itemsForm(open, { content, fields, label, save }) {
  const back = `#/sales/${open.sale.id}/items`;
  const tooLate = banner(
    "warn",
    "The sale has started, so items can no longer be added, and prices are fixed. ",
    el("a", { href: back }, "Go to its items"),
  );
  if (!isEditable(open.sale)) return [tooLate];
  open.watch((sale) => (tooLate.hidden = isEditable(sale)));

  async function submit() {
    const outcome = await save();
    location.hash = back;
    toast(outcome);
  }
  const cancel = el("a", { href: back, class: "button" }, "Cancel");
  return [
    tooLate,
    form({ content: [content], fields, label, submit, cancel, look: "guarded long" }),
  ];
}

/** @param {OpenSale} open @param {object} body */
const revise = async ({ sale, accept }, body) =>
  accept(await admin("PATCH", ["sales", sale.id, "items"], { body }));

/** @param {OpenSale} open */
export function addItemsPage(open) {
  const latest = () => open.sale;
  const firstKind = open.visit.query.get("from") === "file" ? "file" : "product";
  const parts = composer({ denomination: latest, sale: latest }, firstKind);

  async function save() {
    const { products, items, changes } = parts.read();
    await revise(open, { products, add: items, change: changes }).catch(parts.relocate);
    const updated = changes.length > 0 ? `, and updated ${changes.length}` : "";
    return `Added ${counted(items.length, "item")}${updated}.`;
  }

  const about = note(`Prices are in ${open.sale.currency}.`);
  return itemsForm(open, {
    content: card("Add to the sale", about, parts.element),
    fields: parts.fields,
    label: "Add to the sale",
    save,
  });
}

/** Only the cells that changed are sent, so another's restock stands. @param {OpenSale} open */
export function pricesPage(open) {
  const { sale } = open;
  const table = itemGrid({ name: "items", denomination: () => sale, areInSale: true });
  table.setRows(sale.items.map((item) => rowOf(item, item.total, sale)));
  const saved = table.read();

  async function save() {
    const change = table.read().flatMap((item, index) => {
      const changes = changesSince(saved[index], item);
      return Object.keys(changes).length > 0 ? [{ sku: item.sku, ...changes }] : [];
    });
    if (change.length === 0) return "Nothing was changed.";
    await revise(open, { change });
    return `Changed ${counted(change.length, "item")}.`;
  }

  const about = note(`Prices are in ${sale.currency}.`);
  return itemsForm(open, {
    content: card("Prices and stock", about, table.field.element),
    fields: () => [table.field],
    label: "Save changes",
    save,
  });
}
