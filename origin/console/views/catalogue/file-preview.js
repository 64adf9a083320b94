// What was understood of a file of items: its sums, its skipped rows and its products.
import { counted, number, optionsText, sentence } from "../../lib/format.js";
import { money } from "../../lib/money.js";
import { button, el } from "../../ui/dom.js";
import { banner, bar, note, table } from "../../ui/parts.js";
import { inPageTerms } from "../file-advice.js";

/** @import { Denomination } from "../../lib/money.js" */
/** @import { ImportedItems, LeftOutRow } from "../../lib/types.js" */
/** @import { Column } from "../../ui/parts.js" */

const FORMATS = {
  plain: "a spreadsheet",
  shopify: "a Shopify export",
  woocommerce: "a WooCommerce export",
};
const ROWS_SHOWN = 100;
const ROWS_OPEN = 10;

/** @param {ImportedItems} found @param {Denomination} denomination */
export function summaryOf({ format, products, items }, denomination) {
  const prices = items.map((item) => item.price);
  const ends = new Set([Math.min(...prices), Math.max(...prices)]);
  const range = [...ends].map((price) => money(price, denomination)).join(" to ");
  const units = items.reduce((sum, item) => sum + (item.stock ?? 0), 0);
  const unlimited = items.filter((item) => item.stock === null).length;
  const stock = [
    unlimited < items.length && counted(units, "unit"),
    unlimited > 0 && `unlimited stock of ${counted(unlimited, "item")}`,
  ];
  const what = [
    products.length > 0 && counted(products.length, "product"),
    counted(items.length, "item"),
  ];
  const joined = (/** @type {(string | false)[]} */ parts) => parts.filter(Boolean).join(" and ");
  return banner(
    "good",
    `Read as ${FORMATS[format]}: `,
    el("b", {}, joined(what)),
    ` at ${range}, with ${joined(stock)}.`,
  );
}

/**
 * What the table has no column for.
 * @param {ImportedItems["items"][number]} item
 * @param {Denomination} denomination
 */
export function detailOf({ options, list_price: listPrice, limit_per_buyer: limit }, denomination) {
  const parts = [
    optionsText(options ?? {}),
    typeof listPrice === "number" && `List price: ${money(listPrice, denomination)}`,
    !!limit && `Limit: ${number(limit)}`,
  ];
  return parts.filter(Boolean).join(" · ");
}

/** @param {LeftOutRow[]} rows @param {(name: string) => unknown} include */
export function leftOutRows(rows, include) {
  /** @type {Column<LeftOutRow>[]} */
  const columns = [
    { title: "Row", cell: ({ row }) => String(row) },
    { title: "Name", cell: ({ name }) => name },
    { title: "Why", kind: "wide", cell: ({ reason }) => sentence(inPageTerms(reason)) },
    {
      title: "Actions",
      kind: "controls",
      cell: ({ name, reason }) =>
        reason.includes("--pick") &&
        button("Include", () => include(name), { "aria-label": `Include ${name}` }),
    },
  ];
  return (
    rows.length > 0 &&
    el(
      "details",
      { class: "skipped", open: rows.length <= ROWS_OPEN },
      el("summary", {}, `${counted(rows.length, "row")} skipped`),
      table("Skipped rows", columns, rows.slice(0, ROWS_SHOWN), ({ row }) => String(row)),
      rows.length > ROWS_SHOWN && note(`And ${number(rows.length - ROWS_SHOWN)} more.`),
    )
  );
}

/** A tick for each of a file's products. @param {() => void} onChange */
export function productChooser(onChange) {
  /** @type {Set<string>} */
  const unwanted = new Set();
  const list = el("div", { class: "ticks", role: "group", "aria-label": "Products to sell" });

  /** @param {HTMLInputElement} box */
  const take = (box) => unwanted[box.checked ? "delete" : "add"](box.value);

  /** @param {boolean} isWanted */
  function setAll(isWanted) {
    for (const box of list.querySelectorAll("input")) {
      box.checked = isWanted;
      take(box);
    }
    onChange();
  }

  list.addEventListener("change", ({ target }) => {
    take(/** @type {HTMLInputElement} */ (target));
    onChange();
  });
  const heading = bar(
    el("h3", {}, "Products to sell"),
    button("Tick all", () => setAll(true), { class: "link" }),
    button("Tick none", () => setAll(false), { class: "link" }),
  );
  const element = el("div", { class: "stack" }, heading, list);

  return {
    element,
    /** An item of no product is always offered. @param {string | null | undefined} id */
    has: (id) => !id || !unwanted.has(id),
    reset: () => unwanted.clear(),
    /** @param {ImportedItems} found */
    show({ products, items }) {
      const countOf = (/** @type {string} */ id) => items.filter((it) => it.product === id).length;
      const ticks = products.map(({ id, name }) =>
        el(
          "label",
          {},
          el("input", { type: "checkbox", value: id, checked: !unwanted.has(id) }),
          el("span", {}, `${name} `, el("small", {}, counted(countOf(id), "item"))),
        ),
      );
      element.hidden = products.length < 2 && unwanted.size === 0;
      list.replaceChildren(...ticks);
    },
  };
}
