// The choice of item and quantity. Its controls outlive polls, so that focus and the choice stay put.
import { button, h, region, setText } from "./dom.js";
import { count, money } from "./format.js";
import { price } from "./parts.js";
import { strings } from "./strings.js";

/** @import { Item, Line, Sale } from "./api.js" */

const MAX_QUANTITY = 1000;

/** @param {Item} item */
function stockText({ available, may_return }) {
  if (available === null) return "";
  if (available > 0) return strings.left(count(available));
  return may_return ? strings.itemMayReturn : strings.itemGone;
}

/** @param {Sale} sale The sale as it is at first. @param {() => void} onChange */
export function createPicker(sale, onChange) {
  const key = `choice ${sale.id}`;
  const choice = { sku: "", quantity: "1" };
  // Logging in leaves the page, and the shopper should come back to the same choice.
  try {
    Object.assign(choice, JSON.parse(sessionStorage.getItem(key) ?? "{}"));
  } catch {
    // Without storage the shopper chooses again.
  }

  const heading = h("div", { class: "offer" });
  const options = h("div", { class: "options" });
  const optionGroup = h("fieldset", {}, h("legend", {}, strings.choose), options);
  const input = h("input", { id: "quantity", type: "number", inputmode: "numeric", min: "1", value: choice.quantity });
  const stepper = h("div", { class: "stepper" }, stepButton("−", strings.fewer, -1), input, stepButton("+", strings.more, 1));
  const quantityRow = h("div", { class: "quantity" }, h("label", { for: "quantity" }, strings.quantity), stepper);
  const element = h("fieldset", { class: "picker" }, heading, optionGroup, quantityRow);
  const updateHeading = region(heading);
  const updateOptions = region(options);

  const chosen = () => (sale.items.length === 1 ? sale.items[0] : sale.items.find((item) => item.sku === choice.sku));

  function most() {
    const item = chosen();
    // A sold-out item leaves the quantity alone, since its units may come back.
    return Math.min(MAX_QUANTITY, sale.limit_per_buyer, item?.limit_per_buyer ?? Infinity, item?.available || Infinity);
  }

  /** @param {string} sign @param {string} label @param {number} step */
  function stepButton(sign, label, step) {
    const control = button(sign, "secondary", () => {
      input.value = String(Math.max(1, Math.min(most(), Math.round(Number(input.value)) + step)));
      changed();
    });
    control.setAttribute("aria-label", label);
    return control;
  }

  function changed() {
    choice.quantity = input.value;
    try {
      sessionStorage.setItem(key, JSON.stringify(choice));
    } catch {
      // The choice still holds on this page.
    }
    render();
    onChange();
  }

  /** @param {Item} item */
  function option(item) {
    const radio = h("input", { type: "radio", name: "sku", value: item.sku });
    radio.checked = item.sku === choice.sku;
    radio.addEventListener("change", () => {
      choice.sku = item.sku;
      if (Number(input.value) > most()) input.value = String(most());
      changed();
    });
    const pricesDiffer = sale.items.some((other) => other.price !== item.price);
    return h("label", { class: "option" }, radio, h("bdi", {}, item.name), h("span", {}, pricesDiffer && money(item.price, sale), h("small")));
  }

  function render() {
    const item = chosen();
    const single = sale.items.length === 1;
    updateHeading([item, sale.items.map((each) => each.price)], () => [
      price(sale, item ? [item] : sale.items),
      single && h("p", { class: "muted" }, h("bdi", {}, sale.items[0].name), h("span", { class: "stock" }, stockText(sale.items[0]))),
    ]);

    optionGroup.hidden = single;
    updateOptions(sale.items.map((each) => [each.sku, each.name, each.price]), () => (single ? [] : sale.items.map(option)));
    options.querySelectorAll("small").forEach((stock, index) => {
      setText(stock, stockText(sale.items[index]));
      stock.closest("label")?.classList.toggle("gone", sale.items[index].available === 0);
    });

    input.max = String(most());
    // A quantity that the stock no longer covers stays in view: the page never buys fewer than was asked for.
    quantityRow.hidden = most() === 1 && input.value === "1";
  }

  input.addEventListener("input", changed);
  render();

  return {
    element,
    isSoldOut: () => chosen()?.available === 0,
    mayReturn: () => (chosen() ? [chosen()] : sale.items).some((item) => item?.may_return),

    /** @param {Sale} current */
    update(current) {
      sale = current;
      render();
    },

    /** The lines to buy, or what the shopper must mend first. @returns {Line[] | string} */
    lines() {
      const item = chosen();
      if (!item) {
        options.querySelector("input")?.focus();
        return strings.chooseFirst;
      }
      const quantity = Number(input.value);
      if (Number.isInteger(quantity) && quantity >= 1 && quantity <= most()) return [{ sku: item.sku, quantity }];
      input.focus();
      return strings.badQuantity(count(most()));
    },
  };
}
