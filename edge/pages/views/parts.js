// Pieces that several pages show.
import { button, fill, h, setText } from "../base/dom.js";
import { count } from "../base/format.js";
import { shopName } from "../base/shop.js";
import { strings } from "../base/strings.js";

/** @import { Line, Problem, Sale } from "../types.js" */
/** @import { Child } from "../base/dom.js" */

const connection = h("p", { class: "connection", role: "status" });
const main = /** @type {HTMLElement} */ (document.querySelector("main"));
main.before(connection);

export const showLoading = () => fill(main, h("p", { class: "empty" }, strings.loading));

/** @param {string} title @param {Child[]} children */
export function showPage(title, ...children) {
  document.title = `${title} · ${shopName()}`;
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

/** @param {Problem} problem */
export const refusalText = ({ code, detail }) =>
  strings.refusals[code] ?? strings.refused(detail ?? code);

/**
 * An order outlives its sale, and then has only the sku to show.
 * @param {Line} line
 * @param {Sale | undefined} sale
 */
export const lineText = ({ sku, quantity }, sale) =>
  `${count(quantity)} × ${sale?.items.find((item) => item.sku === sku)?.name ?? sku}`;

/**
 * @param {string} kind A sale's phase, or the state of an order or an entry.
 * @param {string} label
 */
export const badge = (kind, label) => h("span", { class: "badge", "data-kind": kind }, label);

/** @param {{test: boolean}} subject */
export const testBadge = ({ test }) => test && badge("test", strings.test);

/** Leaves out the rows that have no value. @param {[string, Child][]} rows */
export const facts = (...rows) =>
  h(
    "dl",
    {},
    ...rows.flatMap(([label, value]) => (value ? [h("dt", {}, label), h("dd", {}, value)] : [])),
  );

/** @param {string | null} src @param {string} className */
export function image(src, className) {
  if (!src) return null;
  const element = h("img", {
    class: className,
    alt: "",
    referrerpolicy: "no-referrer",
    loading: "lazy",
    src,
  });
  element.addEventListener("error", () => element.remove());
  return element;
}

/**
 * A button for what cannot be undone.
 * @param {typeof strings.cancel} words
 * @param {() => Promise<void>} act
 */
export function askingFirst(words, act) {
  const start = button(words.label, "plain", () => {
    const no = button(words.no, "secondary", () => {
      fill(element, start);
      start.focus();
    });
    const yes = button(words.yes, "secondary danger", async () => {
      yes.disabled = no.disabled = true;
      await act();
      fill(element, start);
    });
    fill(element, h("p", {}, words.question), h("div", { class: "pair" }, no, yes));
    no.focus();
  });
  const element = h("div", { class: "actions" }, start);
  return element;
}
