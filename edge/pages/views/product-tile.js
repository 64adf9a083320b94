// A product in the grid: its picture and price, and at a glance what is left of it.
import { h } from "../base/dom.js";
import { strings } from "../base/strings.js";
import { availabilityOf, valueOf } from "../state/catalogue.js";
import { isOver } from "../state/phase.js";
import { goodsOf, price } from "./offer.js";
import { badge, image } from "./parts.js";

/** @import { Sale } from "../types.js" */
/** @import { Basket } from "../state/basket.js" */
/** @import { Listing, Option } from "../state/catalogue.js" */

/** A tile has room for this many values of an option. */
const MOST_VALUES = 12;

/**
 * An option's values. One that is sold out, whatever else is picked, is struck.
 * @param {Sale} sale
 * @param {Listing} product
 * @param {Option} option
 */
function values(sale, { items }, option) {
  if (option.name === null || option.values.length > MOST_VALUES) return null;
  const parts = option.values.map((value) => {
    const ofValue = items.filter((item) => valueOf(item, option) === value);
    if (isOver(sale) || availabilityOf(sale, ofValue) === "in_stock") return h("bdi", {}, value);
    return h("s", {}, value, h("span", { class: "unseen" }, ` (${strings.phases.sold_out})`));
  });
  return h("p", { class: "values" }, ...parts);
}

/** @param {Listing} product @param {Basket} basket */
export function tileState({ items }, basket) {
  const { sale } = basket;
  const kind = availabilityOf(sale, items);
  const someWait = items.some((item) => availabilityOf(sale, [item]) === "waitlist");
  return {
    kind: isOver(sale) ? "in_stock" : kind,
    someWait: someWait && kind === "in_stock",
    isChosen: items.some((item) => basket.quantityOf(item) > 0) && !isOver(sale),
    isOrdered: basket.owned.some(({ item }) => items.includes(item)),
  };
}

/** @param {Listing} product @param {Basket} basket @param {HTMLAnchorElement} link */
export function tileContent(product, basket, link) {
  const { sale } = basket;
  const words = strings.window;
  const { kind, someWait, isChosen, isOrdered } = tileState(product, basket);
  const badges = [
    kind === "waitlist" && badge("sold_out", strings.phases.sold_out),
    kind === "waitlist" && badge("waiting", words.waitlistOpen),
    (kind === "sold_out" || kind === "all_held") && badge(kind, strings.phases[kind]),
    isOrdered && badge("paid", words.ordered),
    isChosen && badge("kind", basket.holdsMany ? words.inBasket : strings.basket.choice),
  ];
  return [
    h(
      "div",
      { class: kind === "in_stock" ? "frame" : "frame faded" },
      image(product.images.at(0) ?? null, "photo"),
      h("div", { class: "badges" }, ...badges),
    ),
    h("h3", { dir: "auto" }, link),
    price(sale, goodsOf(product.items)),
    ...product.options.map((option) => values(sale, product, option)),
    someWait && h("p", { class: "waits" }, words.someWaitlist),
  ];
}
