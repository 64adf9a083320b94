// One product: its pictures, its options, and the way into the basket.
import { button, h, region, setText } from "../base/dom.js";
import { strings } from "../base/strings.js";
import { availabilityOf, swatchesOf, valueOf } from "../state/catalogue.js";
import { isOver } from "../state/phase.js";
import { createGallery } from "./gallery.js";
import { goodsOf, price, priceNote, stockText } from "./offer.js";
import { createOptionChips } from "./option-chips.js";
import { saleLinks } from "./parts.js";
import { faultText, limitText, sentences } from "./reasons.js";

/** @import { Item } from "../types.js" */
/** @import { Basket, Fault } from "../state/basket.js" */
/** @import { Listing } from "../state/catalogue.js" */

/**
 * The value of each option at first: the basket's, or else the first colour that is in stock. A
 * size is never guessed.
 * @param {Listing} product
 * @param {Basket} basket
 */
function firstPicks(product, basket) {
  const chosen = product.items.find((item) => basket.quantityOf(item) > 0);
  const sample = product.items.find((item) => item.available !== 0) ?? product.items[0];
  return product.options.map((option) => {
    if (chosen) return valueOf(chosen, option);
    const isLook = product.options.length > 1 && swatchesOf(product, option);
    return option.values.length === 1 || isLook ? valueOf(sample, option) : null;
  });
}

/**
 * @param {Listing} product As it is at first. Later only its stock and prices differ.
 * @param {Basket} basket
 * @param {() => boolean} mayChoose
 */
export function createProductView(product, basket, mayChoose) {
  const picks = firstPicks(product, basket);
  /** Whether the shopper has picked something since the basket last took a pick. */
  let hasPicked = false;
  /** Whether the last tap on the button added nothing. */
  let wasRefused = false;

  const gallery = createGallery(product.images, product.name);
  const groups = product.options.map((option, index) =>
    createOptionChips(product, option, (value) => pick(index, value)),
  );
  const title = h("h2", { dir: "auto", tabindex: "-1" }, product.name);
  const offer = h("div", { class: "offer" });
  const updateOffer = region(offer);
  const stock = h("p", { class: "muted" });
  const add = button("", "", addPicked);
  const message = h("p", { class: "message", role: "status" });
  const swap = button(strings.window.swap, "secondary", swapPicked);
  const links = h("div");
  const updateLinks = region(links);
  const controls = h("fieldset", { class: "stack" }, ...groups.map((group) => group.element));
  controls.append(h("div", { class: "actions" }, stock, add, message, swap));
  const element = h(
    "section",
    { class: "product" },
    gallery.element,
    h(
      "div",
      { class: "stack" },
      h("div", { class: "offer" }, title, offer),
      controls,
      h("p", { class: "description", dir: "auto" }, product.description),
      links,
    ),
  );

  /** The items that agree with these picks. @param {(string | null)[]} values */
  const matching = (values) =>
    product.items.filter((item) =>
      product.options.every(
        (option, index) => values[index] === null || values[index] === valueOf(item, option),
      ),
    );
  const picked = () => (picks.includes(null) ? undefined : matching(picks).at(0));
  /** @param {Item} item */
  const isInBasket = (item) => basket.quantityOf(item) > 0;

  /** The basket's other item of this product, if giving it up makes room. @param {Item} item */
  const swappable = (item) =>
    basket.holdsMany && basket.faultOfAdding(item)
      ? product.items.find(
          (other) => other !== item && isInBasket(other) && !basket.faultOfAdding(item, other),
        )
      : undefined;

  function showPicture() {
    const src = matching(picks).find((item) => item.image_url)?.image_url;
    if (src && picks.some((value) => value !== null)) gallery.show(src);
  }

  /** @param {number} index @param {string} value */
  function pick(index, value) {
    const before = matching(picks).at(0)?.image_url;
    picks[index] = value;
    hasPicked = true;
    wasRefused = false;
    if (matching(picks).at(0)?.image_url !== before) showPicture();

    // Where there is room for one thing only, to pick it is to choose it.
    const item = picked();
    if (!basket.holdsMany && item && mayChoose() && !basket.faultOfAdding(item)) take(item, 1);
    render(product);
  }

  /** @param {Item} item @param {number} quantity */
  function take(item, quantity) {
    hasPicked = wasRefused = false;
    basket.set(item, quantity);
  }

  function addPicked() {
    const item = picked();
    if (item && isUnobtainable(item)) return;
    if (item && !basket.faultOfAdding(item)) return take(item, basket.quantityOf(item) + 1);
    wasRefused = true;
    groups[picks.indexOf(null)]?.focus();
    render(product);
  }

  function swapPicked() {
    const item = picked();
    const other = item && swappable(item);
    if (!item || !other) return;
    basket.set(other, basket.quantityOf(other) - 1);
    take(item, basket.quantityOf(item) + 1);
    add.focus();
  }

  /** What may yet come back can wait in the basket. @param {Item} item */
  const isUnobtainable = (item) => availabilityOf(basket.sale, [item]) === "sold_out";

  /** @param {Fault} fault */
  function refusalText(fault) {
    const held =
      fault.kind === "limit" && basket.choices.filter(({ item }) => fault.limit.covers(item));
    const names = held && basket.holdsMany ? held.map(({ item }) => item.name).join(" + ") : "";
    return sentences(faultText(fault), names && strings.window.alreadyHas(names));
  }

  /** @param {Item | undefined} item @returns {{text: string, kind?: "good" | "bad"}} */
  function messageOf(item) {
    const words = strings.window;
    if (picks.includes(null)) {
      const { name } = product.options[picks.indexOf(null)];
      const text = name === null ? strings.chooseFirst : words.pickFirst(name);
      return { text: wasRefused ? text : "", kind: "bad" };
    }
    if (!item) return { text: words.noSuchItem, kind: "bad" };
    if (isInBasket(item) && !wasRefused)
      return { text: basket.holdsMany ? words.added(item.name) : "", kind: "good" };
    const fault = basket.faultOfAdding(item);
    // A pick that has just been bought is at its limit, which is no cause for a warning.
    if (fault) return { text: hasPicked || wasRefused ? refusalText(fault) : "", kind: "bad" };
    const availability = availabilityOf(basket.sale, [item]);
    return { text: strings.hints[availability === "waitlist" ? "join" : availability] ?? "" };
  }

  /** @param {Item | undefined} item */
  function addLabel(item) {
    const availability = item && availabilityOf(basket.sale, [item]);
    if (availability === "sold_out") return strings.phases.sold_out;
    if (availability === "waitlist") return strings.window.addToWait;
    return basket.holdsMany ? strings.window.add : strings.window.chooseThis;
  }

  /** @param {Listing} current */
  function render(current) {
    product = current;
    const { sale } = basket;
    const item = picked();
    const candidates = matching(picks);
    const goods = goodsOf(candidates.length ? candidates : product.items);
    const amounts = [goods.lowest_price, goods.highest_price, goods.list_price];
    updateOffer([amounts, sale.price_note], () => [price(sale, goods), priceNote(sale)]);
    updateLinks(sale.links, () => [saleLinks(sale)]);
    for (const [index, group] of groups.entries()) {
      // Only the options above count, or a sold-out size would strike out every colour.
      const above = picks.map((value, at) => (at < index ? value : null));
      group.render(sale, picks[index], (value) => matching(above.with(index, value)));
    }

    controls.hidden = isOver(sale);
    controls.disabled = !mayChoose();
    const limit = product.limit_per_buyer ?? item?.limit_per_buyer;
    const whose = product.limit_per_buyer ? product.name : item?.name;
    const { text, kind } = mayChoose() ? messageOf(item) : { text: "" };
    const facts = [item && stockText(sale, item), limit && !text && limitText(limit, whose)];
    setText(stock, facts.filter(Boolean).join(" · "));
    setText(add, addLabel(item));
    add.hidden = !basket.holdsMany && (!item || isInBasket(item));
    add.setAttribute("aria-disabled", String(Boolean(item && isUnobtainable(item))));
    // It stands out only while a tap would add something.
    add.classList.toggle("secondary", Boolean(item && basket.faultOfAdding(item)));
    setText(message, text);
    message.className = `message ${kind ?? ""}`;
    swap.hidden = !item || isUnobtainable(item) || !swappable(item);
  }

  showPicture();
  return {
    element,
    render,
    focus: () => title.focus({ preventScroll: true }),

    /** Says so if the shopper has picked something that a tap on "Buy" would leave out. */
    looseEnd() {
      const item = picked();
      const isLoose = hasPicked && item && !isInBasket(item);
      return isLoose && !basket.faultOfAdding(item) ? strings.window.notAdded(item.name) : "";
    },
  };
}
