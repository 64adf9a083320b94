// Pieces that several pages show.
import { fill, h, setText } from "./dom.js";
import { money } from "./format.js";
import { strings } from "./strings.js";

/** @import { Item, Problem, Sale } from "./api.js" */
/** @import { Child } from "./dom.js" */

const connection = h("p", { class: "connection", role: "status" });
export const main = h("main", {}, h("p", { class: "empty" }, strings.loading));
document.body.append(connection, main);

/** @param {string} title @param {Child[]} children */
export function showPage(title, ...children) {
  document.title = `${title} · ${strings.site}`;
  fill(main, ...children);
}

/** @param {string} title @param {Child} [detail] @param {Child} [action] */
export function showNotice(title, detail, action = h("a", { class: "button secondary", href: "/" }, strings.allSales)) {
  showPage(title, h("div", { class: "empty" }, h("h1", {}, title), detail && h("p", {}, detail), action));
}

/** @param {boolean} reached */
export const showConnection = (reached) => setText(connection, reached ? "" : strings.reconnecting);

/** @param {Problem} problem */
export const refusalText = ({ code, detail }) => strings.refusals[code] ?? strings.refused(detail ?? code);

/** @param {string} kind A sale's phase or an order's state. @param {string} label */
export const badge = (kind, label) => h("span", { class: "badge", "data-kind": kind }, label);

/** @param {{test: boolean}} saleOrOrder */
export const testBadge = ({ test }) => test && badge("test", strings.test);

/** The lowest price among `items`, beside what that item usually costs. @param {Sale} sale @param {Item[]} items */
export function price(sale, items) {
  const cheapest = items.reduce((best, item) => (item.price < best.price ? item : best));
  const amount = money(cheapest.price, sale);
  const usual = cheapest.list_price ?? 0;
  return h(
    "p",
    { class: "price" },
    h("strong", {}, items.every((item) => item.price === cheapest.price) ? amount : strings.fromPrice(amount)),
    usual > cheapest.price && h("s", {}, h("span", { class: "unseen" }, strings.usualPrice), money(usual, sale)),
  );
}

/** @param {Sale} sale */
export function picture(sale) {
  if (!sale.image_url) return null;
  const image = h("img", { class: "picture", alt: "", referrerpolicy: "no-referrer", loading: "lazy", src: sale.image_url });
  image.addEventListener("error", () => image.remove());
  return image;
}
