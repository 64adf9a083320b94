// The shopper's last click on a sale's button, for as long as it has no outcome. It outlives a
// reload, so that the next page can tell whether it came to anything.
import { now } from "../base/clock.js";
import { recall, remember } from "../base/storage.js";

/** @import { Line } from "../types.js" */

/** How far the page's clock may be from the ledger's. */
export const CLOCK_ERROR_MS = 2000;

/** @param {Line[]} lines */
export const fingerprint = (lines) =>
  JSON.stringify(lines.map(({ sku, quantity }) => [sku, quantity]).sort());

export class Click {
  #key;
  /** @type {{lines: Line[], atMs: number} | null} */
  #made;

  /** @param {string} saleId */
  constructor(saleId) {
    this.#key = `click ${saleId}`;
    this.#made = recall("sessionStorage", this.#key);
  }

  /** What it asks for. Null if there is no such click. */
  get lines() {
    return this.#made?.lines ?? null;
  }

  /** @param {Line[]} lines */
  begin(lines) {
    this.#made = { lines, atMs: now() };
    remember("sessionStorage", this.#key, this.#made);
  }

  end() {
    this.#made = null;
    remember("sessionStorage", this.#key, null);
  }

  /** @param {Line[]} lines */
  askedFor(lines) {
    return this.#made !== null && fingerprint(this.#made.lines) === fingerprint(lines);
  }

  /** Whether an order or an entry came of it. @param {{lines: Line[], created_at: string}} made */
  ledTo({ lines, created_at }) {
    const sinceMs = (this.#made?.atMs ?? Infinity) - CLOCK_ERROR_MS;
    return this.askedFor(lines) && Date.parse(created_at) >= sinceMs;
  }
}
