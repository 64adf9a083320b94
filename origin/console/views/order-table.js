// Orders as the rows of a table.
import { linesText } from "../lib/format.js";
import { money } from "../lib/money.js";
import { el } from "../ui/dom.js";
import { badge, buyerLink, orderLink, saleLink, table, time } from "../ui/parts.js";

/** @import { Order } from "../lib/types.js" */
/** @import { Column } from "../ui/parts.js" */

/** The state, and whatever else needs the reader's eye. @param {Order} order */
export const orderBadges = ({ state, charge, unchecked, refunds, test }) =>
  el(
    "span",
    { class: "badges" },
    badge(state),
    refunds.length > 0 && (state === "paid" || state === "shipped") && badge("partly_refunded"),
    charge?.state === "refund_failed" && badge("refund_failed"),
    !!unchecked?.length && badge("unchecked"),
    test && badge("test"),
  );

/** @type {Column<Order>[]} */
const COLUMNS = [
  { title: "Order", cell: (order) => orderLink(order.id) },
  { title: "State", cell: orderBadges },
  { title: "Sale", cell: (order) => saleLink(order.sale) },
  { title: "Buyer", cell: (order) => buyerLink(order.buyer, order.email) },
  { title: "Items", cell: (order) => linesText(order.lines) },
  { title: "Total", kind: "number", cell: (order) => money(order.total, order) },
  { title: "Placed", cell: (order) => time(order.created_at) },
];

/** @param {Order[]} orders @param {string} [without] The title of a column to leave out. */
export function orderTable(orders, without) {
  const columns = COLUMNS.filter(({ title }) => title !== without);
  return table("Orders", columns, orders, (order) => order.id);
}
