// Pieces that several pages show.
import { button, fill, h } from "../base/dom.js";
import { count } from "../base/format.js";
import { strings } from "../base/strings.js";
import { nameOf } from "./reasons.js";

/** @import { Line, Sale } from "../types.js" */
/** @import { Child } from "../base/dom.js" */

/**
 * An order's line has its name. An entry's, or one from an older origin, has only the sku.
 * @param {Line & {name?: string | null}} line
 * @param {Sale | undefined} sale
 */
export const lineText = ({ sku, quantity, name }, sale) =>
  `${count(quantity)} × ${name ?? nameOf(sku, sale)}`;

/** They open beside the sale, so that a shopper who reads them does not miss it. @param {Sale} sale */
export function saleLinks({ links }) {
  const attributes = { target: "_blank", rel: "noopener", dir: "auto" };
  const items = links.map(({ label, url }) =>
    h("li", {}, h("a", { href: url, ...attributes }, label)),
  );
  return items.length > 0 && h("ul", { class: "sale-links" }, ...items);
}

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
export function image(src, className, alt = "") {
  if (!src) return null;
  const element = h("img", {
    class: className,
    alt,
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
