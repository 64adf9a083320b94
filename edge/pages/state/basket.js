// The shopper's choice in one sale. It outlives a reload and the trip to log in.
import { recall, remember } from "../base/storage.js";
import { breachOf, roomFor, unitsOf } from "./limits.js";

/** @import { Choice, Item, Line, Sale } from "../types.js" */
/** @import { Breach } from "./limits.js" */
/** @import { Standing } from "./standing.js" */

export const MAX_QUANTITY = 1000;
export const MAX_LINES = 50;

/**
 * Why a choice cannot be bought.
 * @typedef {({kind: "limit"} & Breach) | {kind: "quantity" | "short", item: Item}
 *   | {kind: "empty" | "lines"}} Fault
 */

export class Basket {
  /** Whether an item that was chosen has been taken out of the sale. */
  hasLostItem = false;

  #key;
  #standing;
  /** Quantities as typed, by sku. @type {Map<string, string>} */
  #quantities;
  /** @type {Map<string, Item>} */
  #items = new Map();
  /** @type {(() => void)[]} */
  #listeners = [];

  /** @param {Sale} sale @param {Standing | null} standing */
  constructor(sale, standing) {
    this.sale = sale;
    this.#standing = standing;
    this.#key = `basket ${sale.id}`;
    this.#quantities = new Map(recall("sessionStorage", this.#key));
    this.update(sale);
  }

  /** A sale's only item is always chosen. */
  get isSingle() {
    return this.sale.items.length === 1;
  }

  /** Whether it can hold several items. If not, a new choice replaces the last. */
  get holdsMany() {
    return !this.isSingle && this.sale.limit_per_buyer > 1;
  }

  /** In the order of choosing. @returns {Choice[]} */
  get choices() {
    if (!this.isSingle) return this.#toChoices(this.#quantities);
    const [item] = this.sale.items;
    return [{ item, quantity: this.quantityOf(item) }];
  }

  /** @returns {Line[]} */
  get lines() {
    return this.choices.map(({ item, quantity }) => ({ sku: item.sku, quantity }));
  }

  /** Whether any of the choice is in stock. */
  get hasStock() {
    return this.choices.some(({ item }) => item.available !== 0);
  }

  /** What the shopper has ordered already. */
  get owned() {
    return this.#toChoices(this.#standing?.owned ?? []);
  }

  /** How many units the sale's limit allows beside the orders. */
  get allowance() {
    return Math.max(0, this.sale.limit_per_buyer - unitsOf(this.owned));
  }

  /** How many of those are not in the basket yet. */
  get room() {
    return Math.max(0, this.allowance - unitsOf(this.choices));
  }

  /** A quantity that makes no sense counts as the nearest that does. */
  get total() {
    /** @param {number} quantity */
    const sensible = (quantity) => Math.max(0, Math.min(MAX_QUANTITY, Math.floor(quantity)));
    return this.choices.reduce(
      (sum, { item, quantity }) => sum + item.price * sensible(quantity),
      0,
    );
  }

  /** @param {() => void} listener Called when the shopper changes the choice. */
  onChange(listener) {
    this.#listeners.push(listener);
  }

  /** @param {Sale} sale */
  update(sale) {
    this.sale = sale;
    this.#items = new Map(sale.items.map((item) => [item.sku, item]));
    const chosen = [...this.#quantities.keys()];
    const lost = chosen.filter((sku) => !this.#items.has(sku));
    for (const sku of lost) this.#quantities.delete(sku);
    if (lost.length) {
      this.hasLostItem = true;
      this.#store();
    }
  }

  /** @param {string} sku */
  knows(sku) {
    return this.#items.has(sku);
  }

  /** @param {Item} item */
  quantityOf(item) {
    return Number(this.#quantities.get(item.sku) ?? (this.isSingle ? 1 : 0));
  }

  /** @param {Item} item @param {number | string} quantity */
  set(item, quantity) {
    if (!this.holdsMany) this.#quantities.clear();
    if (Number(quantity) === 0 && !this.isSingle) this.#quantities.delete(item.sku);
    else this.#quantities.set(item.sku, String(quantity));
    this.hasLostItem = false;
    this.#store();
    for (const listener of this.#listeners) listener();
  }

  /** Takes a choice that was made in another tab. @param {Line[]} lines */
  replace(lines) {
    this.#quantities = new Map(lines.map(({ sku, quantity }) => [sku, String(quantity)]));
    this.#store();
  }

  /** For a choice that has become an order or an entry. */
  empty() {
    this.#quantities.clear();
    this.#store();
  }

  /**
   * Why it cannot have one more of an item, if so.
   * @param {Item} item
   * @param {Item} [replaced] One of this would make way.
   */
  faultOfAdding(item, replaced) {
    const kept = this.holdsMany
      ? this.choices.filter((choice) => choice.item.sku !== item.sku)
      : [];
    const others = kept.map((choice) =>
      choice.item.sku === replaced?.sku ? { ...choice, quantity: choice.quantity - 1 } : choice,
    );
    const before = this.holdsMany || this.isSingle ? Math.floor(this.quantityOf(item)) : 0;
    const added = { item, quantity: Math.max(0, before) + 1 };
    if (others.length >= MAX_LINES) return /** @type {Fault} */ ({ kind: "lines" });
    return this.#faultOf([added], [...others, added]);
  }

  /** Why it cannot be bought as it is, if so. @returns {Fault | null} */
  get fault() {
    const { choices } = this;
    if (!choices.length) return { kind: "empty" };
    return choices.length > MAX_LINES ? { kind: "lines" } : this.#faultOf(choices, choices);
  }

  /** Whether the limits leave room for any item, beside the orders. */
  get allowsMore() {
    const { owned, sale } = this;
    if (!this.allowance) return false;
    return sale.items.some((item) => roomFor(sale, item, owned) > 0);
  }

  /**
   * Whether the limits leave no room for these lines, beside the orders and `more`.
   * @param {Line[]} lines
   * @param {Choice[]} more
   */
  hasNoRoomFor(lines, more) {
    const wanted = this.#toChoices(lines.map(({ sku, quantity }) => [sku, quantity]));
    return Boolean(breachOf(this.sale, wanted, [...this.owned, ...more]));
  }

  /**
   * @param {Choice[]} checked Their quantities and stock are checked.
   * @param {Choice[]} all The limits are checked over these.
   * @returns {Fault | null}
   */
  #faultOf(checked, all) {
    const odd = checked.find(({ quantity }) => !Number.isInteger(quantity) || quantity < 1);
    if (odd) return { kind: "quantity", item: odd.item };
    const breach = breachOf(this.sale, all, this.owned);
    if (breach) return { kind: "limit", ...breach };
    // What is sold out is no fault: it may come back, or have a waitlist.
    const short = checked.find(({ item, quantity }) => quantity > (item.available || Infinity));
    if (short) return { kind: "short", item: short.item };
    const huge = checked.find(({ quantity }) => quantity > MAX_QUANTITY);
    return huge ? { kind: "quantity", item: huge.item } : null;
  }

  /** @param {Iterable<[string, string | number]>} quantities @returns {Choice[]} */
  #toChoices(quantities) {
    return [...quantities].flatMap(([sku, quantity]) => {
      const item = this.#items.get(sku);
      return item && Number(quantity) !== 0 ? [{ item, quantity: Number(quantity) }] : [];
    });
  }

  #store() {
    remember("sessionStorage", this.#key, [...this.#quantities]);
  }
}
