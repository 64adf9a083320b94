// A sale's products: the grid, and above it the one that the address names.
import { fill, h, onPlainClick, region, setText } from "../base/dom.js";
import { strings } from "../base/strings.js";
import { listingsOf } from "../state/catalogue.js";
import { isOver } from "../state/phase.js";
import { priceNote } from "./offer.js";
import { tileContent, tileState } from "./product-tile.js";
import { createProductView } from "./product-view.js";

/** @import { Basket } from "../state/basket.js" */
/** @import { Listing } from "../state/catalogue.js" */

/** @param {string | null} id */
function addressOf(id) {
  const url = new URL(location.href);
  if (id === null) url.searchParams.delete("product");
  else url.searchParams.set("product", id);
  return url.pathname + url.search;
}

/** All of a product but its stock and prices. @param {Listing} product */
const shapeOf = (product) =>
  JSON.stringify({
    ...product,
    items: product.items.map(({ sku, name, image_url }) => [sku, name, image_url]),
  });

/** @param {Basket} basket @param {() => boolean} mayChoose */
export function createShopWindow(basket, mayChoose) {
  /** @type {ReturnType<typeof createProductView> | null} */
  let view = null;
  let viewShape = "";
  /** @type {Map<string, {element: HTMLElement, render: (product: Listing) => void}>} */
  const tiles = new Map();

  const back = linkTo(null, "back", strings.window.all);
  const stage = h("div");
  const heading = h("h2", { tabindex: "-1" });
  const grid = h("ul", { class: "tiles" });
  const note = h("div");
  const shelf = h("section", { class: "stack shelf" }, heading, grid, note);
  const element = h("div", { class: "stack window" }, back, stage, shelf);
  const updateGrid = region(grid);
  const updateNote = region(note);

  /**
   * Goes to a product, or to the grid, without fetching anything. Back works as on any site.
   * @param {string | null} id
   * @param {string} className
   * @param {string} text
   */
  function linkTo(id, className, text) {
    const link = h("a", { class: className, href: addressOf(id) }, text);
    onPlainClick(link, () => {
      history.pushState(null, "", link.href);
      render();
      focus();
    });
    return link;
  }

  function focus() {
    if (view) view.focus();
    else heading.focus({ preventScroll: true });
    const { top } = element.getBoundingClientRect();
    if (top < 0 || top > innerHeight / 2) element.scrollIntoView();
  }

  /** A tile keeps its link, so that the focus outlives a change of stock. @param {Listing} product */
  function tileOf({ id }) {
    const known = tiles.get(id);
    if (known) return known;
    const link = linkTo(id, "cover", "");
    const tile = h("li", { class: "tile" });
    const update = region(tile);
    /** @param {Listing} product */
    const renderTile = (product) => {
      const hadFocus = document.activeElement === link;
      const stock = product.items.map((item) => [
        item.price,
        item.list_price,
        item.available === 0,
      ]);
      setText(link, product.name);
      update([shapeOf(product), stock, tileState(product, basket), isOver(basket.sale)], () =>
        tileContent(product, basket, link),
      );
      if (hadFocus) link.focus({ preventScroll: true });
    };
    const made = { element: tile, render: renderTile };
    tiles.set(id, made);
    return made;
  }

  /** @param {Listing | undefined} product */
  function renderView(product) {
    const shape = product ? shapeOf(product) : "";
    if (shape !== viewShape) {
      view = product ? createProductView(product, basket, mayChoose) : null;
      viewShape = shape;
      fill(stage, view?.element);
    }
    if (product) view?.render(product);
  }

  function render() {
    const products = listingsOf(basket.sale);
    const named = new URLSearchParams(location.search).get("product");
    const open = products.length === 1 ? products[0] : products.find(({ id }) => id === named);
    const others = products.filter((product) => product !== open);
    renderView(open);

    back.hidden = !open || !others.length;
    shelf.hidden = !others.length;
    element.classList.toggle("open", !back.hidden);
    setText(heading, open ? strings.window.more : strings.window.products);
    heading.className = open ? "" : "unseen";
    updateGrid(
      others.map(({ id }) => id),
      () => others.map((product) => tileOf(product).element),
    );
    for (const product of others) tileOf(product).render(product);
    updateNote([basket.sale.price_note, !open], () => [!open && priceNote(basket.sale)]);
  }

  addEventListener("popstate", render);
  return { element, render, focus, looseEnd: () => view?.looseEnd() ?? "" };
}
