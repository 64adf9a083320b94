// The choice in a sale that has no shop window: its one item, or a list of them. The controls
// outlive polls, so that focus stays put.
import { h, region, setText } from "../base/dom.js";
import { count, money } from "../base/format.js";
import { strings } from "../base/strings.js";
import { roomFor, unitsOf } from "../state/limits.js";
import { isOver } from "../state/phase.js";
import { goodsOf, meter, price, priceNote, stockText, usualPrice } from "./offer.js";
import { image } from "./parts.js";
import { createStepper } from "./stepper.js";

/** @import { Item } from "../types.js" */
/** @import { Basket, Fault } from "../state/basket.js" */

/** @param {Basket} basket @param {(fault: Fault) => void} onRefused */
export function createPicker(basket, onRefused) {
  /** @type {((item: Item) => void)[]} */
  let refreshers = [];

  const heading = h("div", { class: "offer" });
  const options = h("div", { class: "options" });
  const legend = h("legend");
  const group = h("fieldset", {}, legend, options);
  const element = h("fieldset", { class: "picker" }, heading, group);
  const updateHeading = region(heading);
  const updateOptions = region(options);

  /** @param {Item} item */
  function quantityRow(item) {
    const stepper = createStepper(basket, item, 1, onRefused);
    refreshers.push(stepper.refresh);
    const words = h("span", { class: "words" }, strings.quantity);
    return h("div", { class: "quantity" }, words, stepper.element);
  }

  /** @param {Item} item */
  function radio(item) {
    const input = h("input", { type: "radio", name: "sku", value: item.sku });
    input.addEventListener("change", () => basket.set(item, 1));
    // A basket from before the limit fell cannot be shown as one choice.
    const isChosen = () => basket.quantityOf(item) > 0 && unitsOf(basket.choices) === 1;
    return { element: input, refresh: () => (input.checked = isChosen()) };
  }

  /** @param {Item} item @param {boolean} pricesDiffer */
  function itemRow(item, pricesDiffer) {
    const { sale, holdsMany } = basket;
    const stock = h("small");
    const cost = (holdsMany || pricesDiffer) && h("span", {}, money(item.price, sale));
    const words = h(
      "span",
      { class: "words" },
      h("bdi", {}, item.name),
      h("span", { class: "detail" }, cost, holdsMany && usualPrice(sale, item), stock),
    );
    const picture = image(item.image_url, "thumbnail");
    const control = holdsMany ? createStepper(basket, item, 0, onRefused) : radio(item);
    const row = holdsMany
      ? h("div", { class: "option" }, picture, words, control.element)
      : h("label", { class: "option" }, control.element, picture, words);

    refreshers.push((current) => {
      setText(stock, stockText(basket.sale, current));
      row.classList.toggle("gone", current.available === 0);
      row.classList.toggle("chosen", basket.quantityOf(current) > 0);
      control.refresh(current);
    });
    return row;
  }

  function rows() {
    const { items } = basket.sale;
    refreshers = [];
    if (basket.isSingle) return [quantityRow(items[0])];
    const pricesDiffer = items.some((item) => item.price !== items[0].price);
    return items.map((item) => itemRow(item, pricesDiffer));
  }

  function render() {
    const { sale, choices, isSingle, holdsMany } = basket;
    const [first] = sale.items;
    const priced = choices.length === 1 && !holdsMany ? [choices[0].item] : sale.items;
    updateHeading([sale.items, priced.length, priced[0].sku, sale.price_note, isOver(sale)], () => [
      price(sale, goodsOf(priced)),
      priceNote(sale),
      isSingle && h("p", { class: "muted", dir: "auto" }, first.name),
      !isOver(sale) && meter(sale, goodsOf(sale.items)),
    ]);

    const upTo = strings.chooseUpTo(count(basket.allowance));
    setText(legend, isSingle ? "" : holdsMany ? upTo : strings.choose);
    const looks = sale.items.map((item) => [
      item.sku,
      item.name,
      item.price,
      item.list_price,
      item.image_url,
    ]);
    updateOptions([holdsMany, looks], rows);
    for (const [index, refresh] of refreshers.entries()) refresh(sale.items[index]);

    // A quantity that the stock no longer covers stays in view: the page never buys fewer than was
    // asked for.
    const most = Math.min(roomFor(sale, first, basket.owned), first.available || Infinity);
    group.hidden = isOver(sale) || (isSingle && most <= 1 && basket.quantityOf(first) === 1);
  }

  return {
    element,
    render,
    showsTotal: () => !group.hidden && basket.sale.limit_per_buyer > 1,
    /** Puts the focus where the shopper must mend something. @param {Item} [item] */
    focus(item) {
      const index = Math.max(0, item ? basket.sale.items.indexOf(item) : 0);
      options.children[index].querySelector("input")?.focus();
    },
  };
}
