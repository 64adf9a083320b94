// What an order has and costs, and where it goes.
import { h } from "../base/dom.js";
import { countryName, money } from "../base/format.js";
import { strings } from "../base/strings.js";
import { pictureOf } from "../state/catalogue.js";
import { refundText } from "./order-aftermath.js";
import { image, lineText } from "./parts.js";

/** @import { Order, Sale } from "../types.js" */

/** @param {Order} order @param {Sale | undefined} sale */
export function receipt(order, sale) {
  /** @param {string} label @param {number | null} amount @param {string | null} [picture] */
  const row = (label, amount, picture = null) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, h("span", {}, image(picture, "thumbnail"), h("bdi", {}, label))),
      h("td", {}, amount !== null && money(amount, order)),
    );
  const lines = order.lines.map((line) => {
    const item = sale?.items.find(({ sku }) => sku === line.sku);
    const picture = sale && item ? pictureOf(sale, item) : null;
    return row(lineText(line, sale), line.price * line.quantity, picture);
  });
  const body = h("tbody", {}, ...lines);
  const { charge, charged, total, refunds = [] } = order;
  const words = strings.receipt;
  const isFree = order.checkout === "none";

  /** Those made by line, and then the sum, if that is more. @param {number} sum */
  const refundRows = (sum) => [
    ...refunds.map((refund) => row(refundText(refund, order, sale), isFree ? null : refund.amount)),
    sum > refunds.reduce((byLine, { amount }) => byLine + amount, 0) &&
      row(refunds.length ? words.refundedInAll : words.refunded, sum),
  ];

  if (!charge || typeof charged !== "number") {
    const isRestRefunded = order.state === "refunded" && refunds.length > 0 && !isFree;
    const given = refundRows(isRestRefunded ? total : 0);
    return h("table", {}, body, h("tfoot", {}, row(strings.total, total), ...given));
  }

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
    ...refundRows(refunded),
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
