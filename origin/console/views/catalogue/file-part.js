// Products and items from a shop's export or a spreadsheet, with a preview of what was understood.
import { counted } from "../../lib/format.js";
import { InputError } from "../../lib/input-error.js";
import { el, update } from "../../ui/dom.js";
import { checkField } from "../../ui/fields.js";
import { fileField } from "../../ui/file-field.js";
import { fileReader, noteList } from "../file-reader.js";
import { detailOf, leftOutRows, productChooser, summaryOf } from "./file-preview.js";
import { itemGrid } from "./item-grid.js";
import { rowOf } from "./item-sheet.js";

/** @import { ImportedItems } from "../../lib/types.js" */
/** @import { Part, Setting } from "./composer.js" */

const FILE_HINT =
  "A product export from Shopify or WooCommerce, or a sheet with the columns SKU, Name, Price " +
  "and Stock, and perhaps Colour and Size. CSV or .xlsx, up to 8 MiB.";

/** @param {string} prefix @param {Setting} setting @returns {Part} */
export function filePart(prefix, { denomination, currency, sale }) {
  const upload = fileField(`${prefix}.file`, "Export or spreadsheet", {
    required: true,
    hint: FILE_HINT,
  });
  const updating = checkField("update", "Give them the file's price and stock", false);
  const overlap = el("p", { class: "banner info" });
  const summary = el("div", { class: "stack", role: "status" });
  const products = productChooser(drawItems);
  const items = itemGrid({ name: `${prefix}.items`, denomination });
  const preview = el(
    "div",
    { class: "stack", hidden: true },
    summary,
    overlap,
    updating.element,
    products.element,
    items.field.element,
  );
  /** @type {ImportedItems | null} */
  let found = null;
  /** The skus that the sale had when the preview was drawn. @type {Set<string>} */
  let inSale = new Set();

  function drawItems() {
    inSale = new Set(sale?.().items.map((item) => item.sku));
    const chosen = found?.items.filter((item) => products.has(item.product)) ?? [];
    const known = chosen.filter((item) => inSale.has(item.sku)).length;
    overlap.hidden = updating.element.hidden = known === 0;
    overlap.textContent =
      `The sale has ${counted(known, "of these items", "of these items")} already. ` +
      "They stay as they are, unless you tick this.";
    const taken = chosen.filter((item) => updating.read() || !inSale.has(item.sku));
    items.setRows(
      taken.map((item) => ({
        ...rowOf(item, item.stock, denomination()),
        detail: detailOf(item, denomination()),
      })),
    );
  }

  /** A product that is left out is taken if it is picked, and then so must the rest be. */
  function include(/** @type {string} */ name) {
    const picked = found?.items.map((item) => item.product ?? item.name) ?? [];
    return reader.choose("pick", [...new Set([...picked, name])].join("\n"));
  }

  const reader = fileReader({
    route: "items",
    choices: ["default_stock", "sheet", "encoding", "decimal_mark", "pick", "ignore_column"],
    file: () => /** @type {HTMLInputElement} */ (upload.control).files?.[0],
    more() {
      if (currency?.value === "") {
        throw new InputError("Choose the sale's currency above, and the file will be read.");
      }
      return { currency: denomination().currency };
    },
    show(/** @type {ImportedItems | null} */ understood) {
      found = understood;
      preview.hidden = items.field.element.hidden = !found;
      upload.setError("");
      if (!found) return;
      update(
        summary,
        summaryOf(found, denomination()),
        noteList(found.notes),
        leftOutRows(found.left_out, include),
      );
      products.show(found);
      drawItems();
    },
  });

  function checkIsUnderstood() {
    upload.read();
    if (reader.isReading()) throw new InputError("The file is still being read. Try again.");
    if (!found) throw new InputError("This file has not been understood yet. See below.");
  }

  /** @type {Part["read"]} */
  function read(known) {
    const { items: all, products: allProducts } = /** @type {ImportedItems} */ (found);
    const bySku = new Map(all.map((item) => [item.sku, item]));
    /** @type {Required<ReturnType<Part["read"]>>} */
    const entries = { products: [], items: [], changes: [] };
    for (const { key, ...typed } of items.read()) {
      const blame = (/** @type {string} */ field) => items.blame(key, field);
      if (inSale.has(key) && typed.sku === key) entries.changes.push({ value: typed, blame });
      else entries.items.push({ value: { ...bySku.get(key), ...typed }, blame });
    }
    const needed = new Set(entries.items.map(({ value }) => value.product));
    for (const { id } of known) needed.delete(id);
    for (const value of allProducts.filter(({ id }) => needed.has(id))) {
      entries.products.push({ value, blame: () => upload.name });
    }
    return entries;
  }

  upload.control.addEventListener("change", () => {
    reader.forgetChoices();
    products.reset();
    items.reset();
    reader.read();
  });
  currency?.addEventListener("change", reader.read);
  updating.control.addEventListener("change", drawItems);
  items.field.element.hidden = true;
  return {
    content: [upload.element, reader.element, preview],
    fields: () => [{ ...upload, read: checkIsUnderstood }, items.field],
    read,
  };
}
