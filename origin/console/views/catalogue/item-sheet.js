// What has been typed for many items. It is kept apart from the table, which shows a page of them.
import { trimmed } from "../../lib/format.js";
import { InputError } from "../../lib/input-error.js";
import { majorUnits, parsePrice } from "../../lib/money.js";
import { parseStock } from "../item-fields.js";

/** @import { Denomination } from "../../lib/money.js" */
/** @typedef {"sku" | "price" | "stock"} Cell */
/**
 * An item as it is offered, with each cell as text. What is typed stays with the `key`.
 * @typedef {{key: string, name: string, detail?: string} & Record<Cell, string>} Row
 */
/** @typedef {{key: string, sku: string, price: number, stock: number | null}} Settled */

/** What is wrong with one cell. */
export class CellError extends InputError {
  /** @param {string} key @param {Cell} cell @param {string} message */
  constructor(key, cell, message) {
    super(message);
    this.key = key;
    this.cell = cell;
  }
}

/**
 * @param {{sku: string, name: string, price: number}} item
 * @param {number | null} stock
 * @param {Denomination} denomination
 * @returns {Row}
 */
export const rowOf = ({ sku, name, price }, stock, { currency_exponent: exponent }) => ({
  key: sku,
  name,
  sku,
  price: majorUnits(price, exponent),
  stock: String(stock ?? "unlimited"),
});

export class ItemSheet {
  /** @type {Row[]} */
  rows = [];
  /** The keys of the rows that are not wanted. @type {Set<string>} */
  leftOut = new Set();
  /** By key. @type {Record<Cell, Map<string, string>>} */
  typed = { sku: new Map(), price: new Map(), stock: new Map() };

  /** @param {Row} row @param {Cell} cell */
  text(row, cell) {
    return this.typed[cell].get(row.key) ?? row[cell];
  }

  wanted() {
    return this.rows.filter((row) => !this.leftOut.has(row.key));
  }

  /** @param {string} words Each has to be in the name, the detail or the sku. */
  matching(words) {
    const sought = words
      .toLowerCase()
      .split(/[\s,]+/)
      .filter(Boolean);
    return this.rows.filter((row) => {
      const text = `${row.name} ${row.detail ?? ""} ${this.text(row, "sku")}`.toLowerCase();
      const whole = text.split(/[\s,/:·-]+/);
      // The size "L" must find neither "Black" nor "XL".
      return sought.every((word) => (word.length > 2 ? text : whole).includes(word));
    });
  }

  /**
   * The wanted rows. Throws a `CellError` for the first cell that is wrong.
   * @param {Denomination} denomination
   * @returns {Settled[]}
   */
  settle(denomination) {
    const skus = new Set();
    return this.wanted().map((row) => {
      const sku = this.parse(row, "sku", String);
      if (skus.has(sku)) throw new CellError(row.key, "sku", "Another item has this SKU.");
      skus.add(sku);
      return {
        key: row.key,
        sku,
        price: this.parse(row, "price", (text) => parsePrice(text, denomination)),
        stock: this.parse(row, "stock", parseStock),
      };
    });
  }

  /** @template Value @param {Row} row @param {Cell} cell @param {(text: string) => Value} parse */
  parse(row, cell, parse) {
    const typed = this.typed[cell].get(row.key);
    const text = typed === undefined ? row[cell] : trimmed(typed);
    if (text === "") {
      throw new CellError(row.key, cell, `Give this item a ${cell === "sku" ? "SKU" : cell}.`);
    }
    try {
      return parse(text);
    } catch (error) {
      throw error instanceof InputError ? new CellError(row.key, cell, error.message) : error;
    }
  }
}
