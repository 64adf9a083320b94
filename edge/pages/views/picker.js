// The choice of items and quantities. Its controls outlive polls, so that focus and the choice stay
// put.
import { button, h, region, setText } from "../base/dom.js";
import { count, money } from "../base/format.js";
import { goodsOf, meter, price, stockText, usualPrice } from "./offer.js";
import { isOver } from "../state/phase.js";
import { recall, remember } from "../base/storage.js";
import { strings } from "../base/strings.js";

/** @import { Item, Line, Sale } from "../types.js" */

const MAX_QUANTITY = 1000;
const MAX_LINES = 50;

/** @param {Sale} sale The sale as it is at first. @param {() => void} onChange */
export function createPicker(sale, onChange) {
  const key = `basket ${sale.id}`;
  /** Quantities as typed, by sku. They outlive the trip to log in. @type {Map<string, string>} */
  const choice = new Map(recall("sessionStorage", key));
  /** @type {Map<string, HTMLInputElement>} */
  const inputs = new Map();
  /** @type {((item: Item) => void)[]} */
  let refreshers = [];

  const heading = h("div", { class: "offer" });
  const options = h("div", { class: "options" });
  const legend = h("legend");
  const total = h("p", { class: "spread total" });
  const group = h("fieldset", {}, legend, options);
  const element = h("fieldset", { class: "picker" }, heading, group);
  const updateHeading = region(heading);
  const updateOptions = region(options);
  const updateTotal = region(total);

  const isSingle = () => sale.items.length === 1;
  const isBasket = () => !isSingle() && sale.limit_per_buyer > 1;
  /** @param {Item} item */
  const quantityOf = (item) => Number(choice.get(item.sku) ?? (isSingle() ? 1 : 0));
  const chosen = () => sale.items.filter((item) => isSingle() || quantityOf(item) !== 0);
  const units = () => chosen().reduce((sum, item) => sum + quantityOf(item), 0);
  /**
   * A sold-out item leaves the quantity alone, since its units may come back.
   * @param {Item} item
   */
  const most = (item) =>
    Math.min(
      MAX_QUANTITY,
      sale.limit_per_buyer,
      item.limit_per_buyer ?? Infinity,
      item.available || Infinity,
    );
  const least = () => (isSingle() ? 1 : 0);

  /** @param {string} sku @param {string} quantity */
  function choose(sku, quantity) {
    if (!isBasket()) choice.clear();
    choice.set(sku, quantity);
    remember("sessionStorage", key, [...choice]);
    render();
    onChange();
  }

  /** @param {Item} item @param {HTMLElement} row */
  function stepper(item, row) {
    /** @param {string} label */
    const named = (label) => (isSingle() ? label : `${label}: ${item.name}`);
    const input = h("input", {
      type: "number",
      inputmode: "numeric",
      min: String(least()),
      value: String(quantityOf(item)),
      "aria-label": named(strings.quantity),
    });
    input.addEventListener("input", () => choose(item.sku, input.value));
    inputs.set(item.sku, input);
    /** @param {number} step */
    const stepButton = (step) => {
      const control = button(step < 0 ? "−" : "+", "secondary", () => {
        const room = sale.limit_per_buyer - units() + quantityOf(item);
        const wanted = Math.round(Number(input.value)) + step;
        input.value = String(Math.max(least(), Math.min(Number(input.max), room, wanted)));
        choose(item.sku, input.value);
      });
      control.setAttribute("aria-label", named(step < 0 ? strings.fewer : strings.more));
      return control;
    };
    row.append(h("div", { class: "stepper" }, stepButton(-1), input, stepButton(1)));
  }

  /** @param {Item} item */
  function option(item) {
    const stock = h("small");
    const cost =
      (isBasket() || sale.items.some((other) => other.price !== item.price)) &&
      h("span", {}, money(item.price, sale));
    const words = isSingle()
      ? [strings.quantity]
      : [
          h("bdi", {}, item.name),
          h("span", { class: "detail" }, cost, isBasket() && usualPrice(sale, item), stock),
        ];
    const row = h(
      isSingle() || isBasket() ? "div" : "label",
      { class: isSingle() ? "quantity" : "option" },
      h("span", { class: "words" }, ...words),
    );
    if (isSingle() || isBasket()) {
      stepper(item, row);
    } else {
      const radio = h("input", { type: "radio", name: "sku", value: item.sku });
      radio.addEventListener("change", () => choose(item.sku, "1"));
      inputs.set(item.sku, radio);
      row.prepend(radio);
    }
    refreshers.push((current) => {
      setText(stock, stockText(sale, current));
      row.classList.toggle("gone", current.available === 0);
      row.classList.toggle("chosen", quantityOf(current) > 0);
      const input = inputs.get(item.sku);
      if (input?.type === "radio") input.checked = quantityOf(current) > 0;
      else if (input) input.max = String(most(current));
    });
    return row;
  }

  function render() {
    const items = chosen();
    const [first] = sale.items;
    updateHeading([sale.items, items.length === 1 && items[0].sku, isOver(sale)], () => [
      price(sale, goodsOf(items.length === 1 && !isBasket() ? items : sale.items)),
      isSingle() && h("p", { class: "muted", dir: "auto" }, first.name),
      !isOver(sale) && meter(sale, goodsOf(sale.items)),
    ]);
    setText(
      legend,
      isSingle()
        ? ""
        : isBasket()
          ? strings.chooseUpTo(count(sale.limit_per_buyer))
          : strings.choose,
    );
    updateOptions(
      [isBasket(), sale.items.map((item) => [item.sku, item.name, item.price, item.list_price])],
      () => {
        refreshers = [];
        // A basket from before the limit fell cannot be shown as one choice.
        if (!isBasket() && !isSingle() && units() !== 1) choice.clear();
        return sale.items.map(option);
      },
    );
    for (const [index, refresh] of refreshers.entries()) refresh(sale.items[index]);
    // A quantity that the stock no longer covers stays in view: the page never buys fewer than was
    // asked for.
    group.hidden = isOver(sale) || (isSingle() && most(first) === 1 && quantityOf(first) === 1);

    const sum = items.reduce(
      (amount, item) =>
        amount + item.price * Math.max(0, Math.min(MAX_QUANTITY, Math.floor(quantityOf(item)))),
      0,
    );
    total.hidden = group.hidden || sale.limit_per_buyer === 1;
    updateTotal(sum, () => [h("span", {}, strings.total), h("strong", {}, money(sum, sale))]);
  }

  return {
    element,
    total,
    chosen,

    /** @param {Sale} current */
    update(current) {
      sale = current;
      render();
    },

    /** The lines to buy, or what the shopper must mend first. @returns {Line[] | string} */
    lines() {
      const items = chosen();
      const wrong = items.find(
        (item) =>
          !Number.isInteger(quantityOf(item)) ||
          quantityOf(item) < 1 ||
          quantityOf(item) > most(item),
      );
      if (wrong || !items.length) inputs.get((wrong ?? sale.items[0]).sku)?.focus();
      if (!items.length) return strings.chooseFirst;
      if (wrong) return strings.badQuantity(count(least()), count(most(wrong)));
      if (units() > sale.limit_per_buyer) return strings.overLimit(count(sale.limit_per_buyer));
      if (items.length > MAX_LINES) return strings.tooManyLines(count(MAX_LINES));
      return items.map((item) => ({ sku: item.sku, quantity: quantityOf(item) }));
    },
  };
}
