// The quantity of one item in the basket.
import { button, h } from "../base/dom.js";
import { strings } from "../base/strings.js";

/** @import { Item } from "../types.js" */
/** @import { Basket, Fault } from "../state/basket.js" */

/**
 * @param {Basket} basket
 * @param {Item} item
 * @param {number} least
 * @param {(fault: Fault) => void} onRefused Hears why "one more" did nothing.
 */
export function createStepper(basket, item, least, onRefused) {
  /** @param {string} label */
  const named = (label) => (basket.isSingle ? label : `${label}: ${item.name}`);
  const input = h("input", {
    type: "number",
    inputmode: "numeric",
    min: String(least),
    "aria-label": named(strings.quantity),
  });
  input.addEventListener("input", () => {
    // A field that is emptied on the way to another number does not take its line out.
    if (Number(input.value) !== 0 || !basket.holdsMany || least === 0)
      basket.set(item, input.value);
  });
  input.addEventListener("blur", () => refresh(item));

  /** @param {number} step */
  function move(step) {
    const fault = step > 0 && basket.faultOfAdding(item);
    if (fault) return onRefused(fault);
    const quantity = Math.max(least, Math.floor(basket.quantityOf(item)) + step);
    input.value = String(quantity);
    basket.set(item, quantity);
  }
  const fewer = button("−", "secondary", () => move(-1));
  const more = button("+", "secondary", () => move(1));
  fewer.setAttribute("aria-label", named(strings.fewer));
  more.setAttribute("aria-label", named(strings.more));

  /** @param {Item} current */
  function refresh(current) {
    item = current;
    if (document.activeElement !== input) input.value = String(basket.quantityOf(item));
  }

  return { element: h("div", { class: "stepper" }, fewer, input, more), refresh };
}
