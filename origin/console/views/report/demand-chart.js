// The chart that says what to make more of.
import { number, units } from "../../lib/format.js";
import { button, el, svg, update } from "../../ui/dom.js";
import { choiceField } from "../../ui/fields.js";
import { bar, card, note } from "../../ui/parts.js";
import { demandBy, optionNames, shortfall } from "./demand.js";
import { estimated } from "./figures.js";

/** @import { ItemReport, Product } from "../../lib/types.js" */
/** @import { Demand } from "./demand.js" */

const SHOWN_AT_FIRST = 12;
const SHOWN_BY_A_PRESS = 48;
const OPTION = "option ";

/** @param {string} by @param {Product[]} products @returns {Parameters<typeof demandBy>[1]} */
function grouping(by, products) {
  if (by.startsWith(OPTION)) {
    return ({ options }) => {
      const value = options[by.slice(OPTION.length)];
      return typeof value === "string" ? [value, value] : null;
    };
  }
  const names = new Map(products.map(({ id, name }) => [id, name]));
  return ({ sku, name, product }) =>
    by === "product" && product
      ? [`product ${product}`, names.get(product) ?? product]
      : [`item ${sku}`, name];
}

/** @param {Demand} demand @param {number} top The figure that fills a bar. */
function bars(demand, top) {
  /** @param {string} name @param {number} colour @param {number | null} value @param {string} text */
  const row = (name, colour, value, text) =>
    el(
      "div",
      { class: `series-${colour}` },
      el("dt", {}, name),
      el(
        "dd",
        {},
        svg(
          "svg",
          { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": "true" },
          svg("rect", { width: (value ?? 0) / top, height: 1 }),
        ),
        text,
      ),
    );
  const short = shortfall(demand);
  return el(
    "li",
    { "data-key": demand.key },
    el(
      "p",
      {},
      el("b", {}, demand.name),
      short > 0 && el("span", { class: "badge warn" }, `${estimated(short)} short`),
    ),
    el(
      "dl",
      {},
      row("Wanted", 4, demand.wanted, estimated(demand.wanted)),
      row("Made", 7, demand.made, units(demand.made)),
      row("Sold", 2, demand.sold, number(demand.sold)),
    ),
  );
}

/** @param {ItemReport[]} firstItems @param {Product[]} products */
export function demandChart(firstItems, products) {
  /** @type {[string, string][]} */
  const groupings = [["item", "Item"]];
  if (products.length > 1) groupings.push(["product", "Product"]);
  for (const name of optionNames(firstItems)) groupings.push([OPTION + name, name]);
  const by = choiceField("by", "Compare by", groupings, "item");
  by.element.hidden = groupings.length === 1 || firstItems.length === 1;
  const about = note();
  const body = el("div", { class: "stack" });
  let items = firstItems;
  let shown = SHOWN_AT_FIRST;

  function draw() {
    const all = demandBy(items, grouping(by.read(), products));
    const top = Math.max(1, ...all.flatMap(({ wanted, made, sold }) => [wanted, made ?? 0, sold]));
    const list = all.slice(0, shown).map((demand) => bars(demand, top));
    const more = button("Show more", () => {
      shown += SHOWN_BY_A_PRESS;
      draw();
    });
    update(
      about,
      "Wanted is an estimate of the buyers who asked. Made and sold are units.",
      all.length > 1 && " The greatest shortfall is first.",
      by.read() !== "item" && " A buyer who asked for two items of a group counts twice.",
    );
    update(
      body,
      el("ul", { class: "demand", "aria-label": "Wanted, made and sold" }, ...list),
      all.length > shown &&
        el("div", { class: "actions pager" }, note(`${shown} of ${number(all.length)}`), more),
    );
  }

  by.control.addEventListener("change", draw);
  const element = card(bar(el("h2", {}, "Wanted against made"), by.element), about, body);
  element.classList.add("demand-chart");
  return {
    element,
    /** @param {ItemReport[]} latest */
    show(latest) {
      items = latest;
      draw();
    },
  };
}
