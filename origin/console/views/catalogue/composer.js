// The items to sell, put together from single items, products with variants, and files.
import { ApiError } from "../../lib/api.js";
import { may } from "../../lib/me.js";
import { button, el } from "../../ui/dom.js";
import { grid } from "../../ui/fields.js";
import { valuesOf } from "../../ui/form.js";
import { itemFields } from "../item-fields.js";
import { filePart } from "./file-part.js";
import { productPart } from "./product-part.js";

/** @import { Denomination } from "../../lib/money.js" */
/** @import { Product, Sale } from "../../lib/types.js" */
/** @import { Child } from "../../ui/dom.js" */
/** @import { Field } from "../../ui/fields.js" */

/**
 * @typedef {object} Setting
 * @property {() => Denomination} denomination A new sale's can still change.
 * @property {Field["control"]} [currency] Where a new sale's is chosen.
 * @property {() => Sale} [sale] The one that is being added to.
 */
/**
 * Something to send. `blame` takes the API's name for one of its fields, and gives the form's.
 * @typedef {{value: any, blame: (field: string) => string}} Entry
 */
/**
 * @typedef {object} Part
 * @property {Child[]} content
 * @property {() => Field[]} fields
 * @property {(known: Pick<Product, "id" | "name">[]) => Partial<Entries>} read Gets the products of
 *   the sale and of the parts before it.
 */
/** @typedef {{products: Entry[], items: Entry[], changes: Entry[]}} Entries */

/** Every field's name begins with this, which tells them from the sale's terms. */
export const PREFIX = "catalogue.";

/** @param {string} prefix @param {Setting} setting @returns {Part} */
function itemPart(prefix, { denomination }) {
  const fields = itemFields({}, denomination);
  const blame = (/** @type {string} */ name) => `${prefix}.${name}`;
  return {
    content: [grid(fields)],
    fields: () => fields.map((field) => ({ ...field, name: blame(field.name) })),
    read: () => ({ items: [{ value: valuesOf(fields), blame }] }),
  };
}

const KINDS = {
  item: { title: "Item", make: itemPart },
  product: { title: "Product", make: productPart },
  file: { title: "File", make: filePart },
};

/** @typedef {keyof typeof KINDS} Kind */

/** @param {Setting} setting @param {Kind} firstKind */
export function composer(setting, firstKind) {
  /** @type {{kind: Kind, part: Part, box: HTMLElement, remove: HTMLElement}[]} */
  const rows = [];
  const list = el("div", { class: "stack" });
  /** The first part is only a suggestion, until something is typed in it. */
  let isUntouched = true;
  let made = 0;
  /** @type {Entries} */
  let sent = { products: [], items: [], changes: [] };

  function renumber() {
    const counts = { item: 0, product: 0, file: 0 };
    for (const { kind, box, remove } of rows) {
      counts[kind] += 1;
      /** @type {Element} */ (box.firstChild).textContent = `${KINDS[kind].title} ${counts[kind]}`;
      remove.hidden = rows.length === 1;
    }
  }

  /** @param {HTMLElement} box */
  function drop(box) {
    const index = rows.findIndex((row) => row.box === box);
    rows.splice(index, 1);
    box.remove();
    renumber();
  }

  /** @param {Kind} kind */
  function add(kind) {
    const part = KINDS[kind].make(`${PREFIX}${++made}`, setting);
    const remove = button(`Remove this ${kind}`, () => {
      drop(box);
      offers.querySelector("button")?.focus();
    });
    const content = el("div", { class: "stack" }, ...part.content);
    const box = el("fieldset", {}, el("legend"), content, remove);
    rows.push({ kind, part, box, remove });
    list.append(box);
    renumber();
    return box;
  }

  /** @param {string} label @param {Kind} kind */
  const offer = (label, kind) =>
    button(label, () => {
      if (isUntouched && rows[0].kind !== kind) drop(rows[0].box);
      isUntouched = false;
      add(kind).querySelector("input")?.focus();
    });
  const offers = el(
    "div",
    { class: "actions" },
    offer("Add a product with variants", "product"),
    may("import_items") && offer("Upload a file", "file"),
    offer("Add another item", "item"),
  );

  function read() {
    sent = { products: [], items: [], changes: [] };
    const values = (/** @type {Entry[]} */ entries) => entries.map(({ value }) => value);
    for (const { part } of rows) {
      const known = [...(setting.sale?.().products ?? []), ...values(sent.products)];
      const { products = [], items = [], changes = [] } = part.read(known);
      sent.products.push(...products);
      sent.items.push(...items);
      sent.changes.push(...changes);
    }
    return {
      products: values(sent.products),
      items: values(sent.items),
      changes: values(sent.changes),
    };
  }

  /**
   * Moves a refusal such as `items[7].sku: …` to the field that it is about, and throws it again.
   * @param {unknown} error
   * @returns {never}
   */
  function relocate(error) {
    const path = /^(items|add|change|products)\[(\d+)\]\.?(\w*)[^:]*: (.*)/s;
    const match = error instanceof ApiError && path.exec(error.message);
    if (!match) throw error;
    const [, list, place, field, cause] = match;
    // In a sale that exists, `items` has its own first.
    const skipped = list === "items" ? (setting.sale?.().items.length ?? 0) : 0;
    const entries = { products: sent.products, change: sent.changes }[list] ?? sent.items;
    const name = entries[Number(place) - skipped]?.blame(field);
    throw name ? new ApiError(error.code, `${name}: ${cause}`) : error;
  }

  list.addEventListener("input", () => (isUntouched = false));
  add(firstKind);
  return {
    element: el("div", { class: "stack" }, list, offers),
    fields: () => rows.flatMap(({ part }) => part.fields()),
    read,
    relocate,
  };
}
