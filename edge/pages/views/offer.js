// What a sale offers: its price and its stock.
import { h } from "../base/dom.js";
import { count, money, percent } from "../base/format.js";
import { strings } from "../base/strings.js";
import { availabilityOf } from "../state/catalogue.js";

/** @import { Goods, Heading, Item, Sale } from "../types.js" */

/** A price of more characters than this is set smaller, since it must not break. */
const LONG_PRICE = 11;

/** As the edge sums them up for the list. @param {Item[]} items @returns {Goods} */
export function goodsOf(items) {
  const cheapest = items.reduce((best, item) => (item.price < best.price ? item : best));
  const limited = items.filter((item) => Number.isInteger(item.total));
  return {
    item_count: items.length,
    limited_count: limited.length,
    limited_name: limited[0]?.name,
    total: items.reduce((sum, item) => sum + (item.total ?? 0), 0),
    available: items.reduce((sum, item) => sum + (item.available ?? 0), 0),
    lowest_price: cheapest.price,
    list_price: cheapest.list_price,
    highest_price: Math.max(...items.map((item) => item.price)),
  };
}

/**
 * The lowest price, beside what that item usually costs.
 * @param {Heading} sale
 * @param {Goods} goods
 */
export function price(sale, { lowest_price, list_price, highest_price }) {
  const cheapest = { price: lowest_price, list_price };
  const amount = money(cheapest.price, sale);
  const usual = cheapest.list_price ?? 0;
  // Rounded down, so that it never claims too much.
  const saving = Math.floor((100 * (usual - cheapest.price)) / usual) / 100;
  return h(
    "p",
    { class: "price" },
    h(
      "strong",
      amount.length > LONG_PRICE ? { class: "long" } : {},
      highest_price === lowest_price ? amount : strings.fromPrice(amount),
    ),
    usualPrice(sale, cheapest),
    saving > 0 && h("span", { class: "saving" }, strings.saving(percent(saving))),
  );
}

/** @param {Sale} sale */
export const priceNote = ({ price_note }) =>
  price_note && h("p", { class: "price-note", dir: "auto" }, price_note);

/** @param {Sale} sale @param {Item} item */
export function stockText(sale, item) {
  if (item.available === null) return "";
  const kind = availabilityOf(sale, [item]);
  if (kind === "in_stock") return (sale.draw ? strings.toWin : strings.left)(count(item.available));
  if (kind === "waitlist") return `${strings.phases.sold_out} · ${strings.window.waitlistOpen}`;
  return strings.phases[kind];
}

/** @param {Heading} sale @param {Pick<Item, "price" | "list_price">} item */
export const usualPrice = (sale, { price, list_price }) =>
  list_price !== null &&
  list_price > price &&
  h("s", {}, h("span", { class: "unseen" }, strings.usualPrice), money(list_price, sale));

/**
 * How much is left of the items that are limited. A draw's units all go at once, so it has no bar.
 * @param {Heading} sale
 * @param {Goods} goods
 */
export function meter(sale, { item_count, limited_count, limited_name, available: left, total }) {
  if (!limited_count) return null;
  // Beside an unlimited item, a bare count would seem to cover the whole sale.
  if (limited_count < item_count && limited_count > 1) return null;
  const name = limited_count < item_count && h("bdi", {}, limited_name);
  if (sale.draw) return h("p", { class: "stock" }, name, strings.toWin(count(total)));
  const text = strings.leftOf(count(left), count(total));
  const level = h("i");
  level.style.width = left ? `max(0.5rem, ${(100 * left) / total}%)` : "0";
  const values = {
    "aria-valuenow": String(left),
    "aria-valuemax": String(total),
    "aria-valuetext": text,
  };
  return h(
    "div",
    { class: "stock" },
    name,
    h("div", { role: "meter", "aria-label": strings.stock, ...values }, level),
    h("span", { "aria-hidden": "true" }, text),
  );
}
