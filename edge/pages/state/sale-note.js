// Something that all of a browser's tabs keep for one buyer in one sale, until they log out.
import { recall, remember } from "../base/storage.js";

/** @template {object} Value */
export class SaleNote {
  #key;
  #saleCreatedAt;
  /** Stands in where the browser refuses storage. @type {Value | null} */
  #memory = null;
  isDurable = true;

  /** @param {string} word @param {import("../types.js").Sale} sale @param {string} buyer */
  constructor(word, sale, buyer) {
    this.#key = `${word} ${sale.id} ${buyer}`;
    this.#saleCreatedAt = sale.created_at;
  }

  /** A deleted sale's note does not count in a new one with its id. @returns {Value | null} */
  read() {
    if (!this.isDurable) return this.#memory;
    const kept = recall("localStorage", this.#key);
    return kept?.sale === this.#saleCreatedAt ? kept.value : null;
  }

  /** @param {Value | null} value */
  write(value) {
    this.#memory = value;
    const kept = value && { sale: this.#saleCreatedAt, value };
    this.isDurable = remember("localStorage", this.#key, kept);
  }
}
