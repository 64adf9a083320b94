// The choice in a sale that has a shop window: what is in the basket, and the room that is left.
import { button, h, region, setText } from "../base/dom.js";
import { count, money } from "../base/format.js";
import { strings } from "../base/strings.js";
import { pictureOf } from "../state/catalogue.js";
import { roomFor } from "../state/limits.js";
import { isOver } from "../state/phase.js";
import { stockText } from "./offer.js";
import { image } from "./parts.js";
import { sentences } from "./reasons.js";
import { createStepper } from "./stepper.js";

/** @import { Choice, Item } from "../types.js" */
/** @import { Basket, Fault } from "../state/basket.js" */

/** @param {Basket} basket @param {(fault: Fault) => void} onRefused */
export function createBasketList(basket, onRefused) {
  /** @type {((item: Item) => void)[]} */
  let refreshers = [];

  const title = h("h2", { tabindex: "-1" });
  const lines = h("ul", { class: "basket-lines" });
  const room = h("p", { class: "muted", role: "status" });
  const element = h("fieldset", { class: "basket" }, title, lines, room);
  const updateLines = region(lines);

  /** @param {Choice} choice */
  const hasStepper = ({ item, quantity }) => quantity !== 1 || roomFor(basket.sale, item, []) > 1;

  /** @param {Choice} choice */
  function line(choice) {
    const { item } = choice;
    const { sale } = basket;
    const stock = h("small");
    const stepper = hasStepper(choice) ? createStepper(basket, item, 1, onRefused) : null;
    const remove = button(strings.basket.remove, "plain", () => {
      basket.set(item, 0);
      title.focus();
    });
    remove.setAttribute("aria-label", `${strings.basket.remove}: ${item.name}`);
    refreshers.push((current) => {
      setText(stock, stockText(basket.sale, current));
      stock.classList.toggle("short", current.available === 0);
      stepper?.refresh(current);
    });
    return h(
      "li",
      {},
      image(pictureOf(sale, item), "thumbnail"),
      h(
        "div",
        {},
        h("bdi", {}, item.name),
        h("span", { class: "detail" }, h("span", {}, money(item.price, sale)), stock),
        h("div", { class: "controls" }, stepper?.element, remove),
      ),
    );
  }

  function roomText() {
    const words = strings.basket;
    const isEmpty = !basket.choices.length;
    if (!basket.holdsMany) return isEmpty ? words.empty : "";
    const ordered = basket.sale.limit_per_buyer - basket.allowance;
    return sentences(
      isEmpty && words.empty,
      ordered > 0 && strings.limits.owned(count(ordered)),
      basket.room ? words.room(count(basket.room)) : words.full,
    );
  }

  function render() {
    const { sale, choices } = basket;
    element.hidden = isOver(sale);
    setText(title, basket.holdsMany ? strings.basket.title : strings.basket.choice);
    const looks = choices.map((choice) => {
      const { item } = choice;
      return [item.sku, item.name, item.price, pictureOf(sale, item), hasStepper(choice)];
    });
    updateLines(looks, () => {
      refreshers = [];
      return choices.map(line);
    });
    for (const [index, refresh] of refreshers.entries()) refresh(choices[index].item);
    setText(room, roomText());
  }

  return {
    element,
    render,
    showsTotal: () => !element.hidden && basket.choices.length > 0,
    /** Puts the focus where the shopper must mend something. @param {Item} [item] */
    focus(item) {
      const index = basket.choices.findIndex((choice) => choice.item === item);
      const control = lines.children[index]?.querySelector("input, .plain");
      if (control instanceof HTMLElement) control.focus();
    },
  };
}
