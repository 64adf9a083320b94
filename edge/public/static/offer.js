// What a sale offers: its price and its stock.
import { h } from "./dom.js";
import { count, money, percent } from "./format.js";
import { strings } from "./strings.js";

/** @import { Item, Sale } from "../types.js" */

/**
 * The lowest price among `items`, beside what that item usually costs.
 * @param {Sale} sale
 * @param {Item[]} items
 */
export function price(sale, items) {
  const cheapest = items.reduce((best, item) => (item.price < best.price ? item : best));
  const amount = money(cheapest.price, sale);
  const usual = cheapest.list_price ?? 0;
  // Rounded down, so that it never claims too much.
  const saving = Math.floor((100 * (usual - cheapest.price)) / usual) / 100;
  return h(
    "p",
    { class: "price" },
    h(
      "strong",
      {},
      items.every((item) => item.price === cheapest.price) ? amount : strings.fromPrice(amount),
    ),
    usualPrice(sale, cheapest),
    saving > 0 && h("span", { class: "saving" }, strings.saving(percent(saving))),
  );
}

/** @param {Sale} sale @param {Item} item */
export function stockText(sale, { available, may_return }) {
  if (available === null) return "";
  if (available > 0) return (sale.draw ? strings.toWin : strings.left)(count(available));
  return strings.phases[may_return ? "all_held" : "sold_out"];
}

/** @param {Sale} sale @param {Item} item */
export const usualPrice = (sale, { price, list_price }) =>
  list_price !== null &&
  list_price > price &&
  h("s", {}, h("span", { class: "unseen" }, strings.usualPrice), money(list_price, sale));

/**
 * How much is left of those `items` that are limited. A draw's units all go at once, so it has no
 * bar.
 * @param {Sale} sale
 * @param {Item[]} items
 */
export function meter(sale, items) {
  const limited = items.filter((item) => Number.isInteger(item.total));
  if (!limited.length) return null;
  const left = items.reduce((sum, item) => sum + (item.available ?? 0), 0);
  const total = items.reduce((sum, item) => sum + (item.total ?? 0), 0);
  // Beside an unlimited item, a bare count would seem to cover the whole sale.
  if (limited.length < items.length && limited.length > 1) return null;
  const name = limited.length < items.length && h("bdi", {}, limited[0].name);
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
