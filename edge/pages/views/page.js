// The frame of every page: its main part, and the line that says when the site is out of reach.
import { button, fill, h, setText } from "../base/dom.js";
import { shopName } from "../base/shop.js";
import { strings } from "../base/strings.js";

/** @import { Child } from "../base/dom.js" */

/** After this long, "Loading" gives way to a reason. */
const PATIENCE_MS = 4000;

const connection = h("p", { class: "connection", role: "status" });
const main = /** @type {HTMLElement} */ (document.querySelector("main"));
main.before(connection);

/**
 * Stands in for something that is on its way. If it is not replaced soon, it says why.
 * @param {Child} [heading] For the reason.
 */
export function loading(heading) {
  const element = h("div", { class: "empty", role: "status" }, h("p", {}, strings.loading));
  setTimeout(() => {
    const reason = navigator.onLine ? strings.notLoaded : strings.offline;
    const retry = button(strings.tryAgain, "secondary", () => location.reload());
    fill(element, heading, h("p", {}, reason), retry);
  }, PATIENCE_MS);
  return element;
}

export const showLoading = () => fill(main, loading(h("h1", {}, strings.failed)));

/** @param {string} title */
export function setTitle(title) {
  const whole = `${title} · ${shopName()}`;
  if (document.title !== whole) document.title = whole;
}

/** @param {string} title @param {Child[]} children */
export function showPage(title, ...children) {
  setTitle(title);
  fill(main, ...children);
}

/** @param {string} title @param {Child} [detail] @param {Child} [action] */
export function showNotice(
  title,
  detail,
  action = h("a", { class: "button secondary", href: "/" }, strings.allSales),
) {
  showPage(
    title,
    h("div", { class: "empty" }, h("h1", {}, title), detail && h("p", {}, detail), action),
  );
}

/** @param {boolean} reached */
export const showConnection = (reached) =>
  setText(connection, reached ? "" : navigator.onLine ? strings.reconnecting : strings.offline);
for (const event of ["online", "offline"])
  addEventListener(event, () => showConnection(navigator.onLine));
