// What an order has and costs, and where it goes.
import { h } from "../base/dom.js";
import { countryName, money } from "../base/format.js";
import { strings } from "../base/strings.js";
import { pictureOf } from "../state/catalogue.js";
import { image, lineText } from "./parts.js";

/** @import { Order, Sale } from "../types.js" */

/** @param {Order} order @param {Sale | undefined} sale */
export function receipt(order, sale) {
  /** @param {string} label @param {number} amount @param {string | null} [picture] */
  const row = (label, amount, picture = null) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, h("span", {}, image(picture, "thumbnail"), h("bdi", {}, label))),
      h("td", {}, money(amount, order)),
    );
  const lines = order.lines.map((line) => {
    const item = sale?.items.find(({ sku }) => sku === line.sku);
    const picture = sale && item ? pictureOf(sale, item) : null;
    return row(lineText(line, sale), line.price * line.quantity, picture);
  });
  const body = h("tbody", {}, ...lines);
  const { charge, charged, total } = order;
  if (!charge || typeof charged !== "number")
    return h("table", {}, body, h("tfoot", {}, row(strings.total, total)));

  const words = strings.receipt;
  const { shipping, shipping_rate, tax, refunded } = charge;
  if (shipping || shipping_rate)
    body.append(row([words.shipping, shipping_rate].filter(Boolean).join(" · "), shipping));
  // The shop's Stripe account decides whether tax is in the prices or on top of them.
  const addedTax = Math.max(0, Math.min(tax, charged - total - shipping));
  if (addedTax) body.append(row(words.tax, addedTax));
  const sums = h(
    "tfoot",
    {},
    row(words.charged, charged),
    tax > addedTax && row(words.taxIncluded, tax),
    refunded > 0 && row(words.refunded, refunded),
  );
  return h("table", {}, body, sums);
}

/** @param {Order} order */
export function shipTo({ ship_to }) {
  if (!ship_to) return null;
  const { name, line1, line2, postal_code, city, state, country } = ship_to;
  const town = [postal_code, city].filter(Boolean).join(" ");
  const lines = [name, line1, line2, town, state, country && countryName(country)];
  return h(
    "div",
    { class: "ship-to" },
    h("h3", {}, strings.receipt.shipTo),
    ...lines.map((line) => line && h("p", { dir: "auto" }, line)),
  );
}
