// One buyer: everything that happened to them, and why.
import { admin } from "../lib/api.js";
import { linesText, withLocalTimes } from "../lib/format.js";
import { may } from "../lib/me.js";
import { money } from "../lib/money.js";
import { ask } from "../ui/dialog.js";
import { button, el } from "../ui/dom.js";
import {
  badge,
  bar,
  buyerName,
  card,
  code,
  note,
  orderLink,
  saleLink,
  table,
  time,
  title,
} from "../ui/parts.js";
import { toast } from "../ui/toast.js";
import { mailBadge, mailName } from "./mails.js";
import { orderBadges } from "./order-table.js";

/** @import { Visit } from "../main.js" */
/** @import { BuyerRecord } from "../lib/types.js" */
/** @import { Child } from "../ui/dom.js" */
/** @import { Column } from "../ui/parts.js" */

/** @param {{email: string | null, email_unverified: boolean}} buyer */
export const emailText = ({ email, email_unverified: isOnlyTyped }) =>
  isOnlyTyped ? `${email} (typed at the checkout, not verified)` : email;

/** @param {Child} state @param {string} why */
const outcome = (state, why) =>
  el("div", { class: "why" }, state, el("p", {}, withLocalTimes(why)));

/** @type {Column<BuyerRecord["orders"][number]>[]} */
const ORDER_COLUMNS = [
  { title: "Order", cell: ({ order }) => orderLink(order.id) },
  { title: "Sale", cell: ({ order }) => saleLink(order.sale) },
  { title: "State", kind: "wide", cell: ({ order, why }) => outcome(orderBadges(order), why) },
  { title: "Items", cell: ({ order }) => linesText(order.lines) },
  { title: "Total", kind: "number", cell: ({ order }) => money(order.total, order) },
  { title: "Placed", cell: ({ order }) => time(order.created_at) },
];

/** @type {Column<BuyerRecord["entries"][number]>[]} */
const ENTRY_COLUMNS = [
  { title: "Sale", cell: ({ entry }) => saleLink(entry.sale) },
  { title: "State", kind: "wide", cell: ({ entry, why }) => outcome(badge(entry.state), why) },
  { title: "Items", cell: ({ entry }) => linesText(entry.lines) },
  { title: "Order", cell: ({ entry }) => entry.order_id && orderLink(entry.order_id) },
  { title: "Entered", cell: ({ entry }) => time(entry.created_at) },
];

/** @type {Column<BuyerRecord["mails"][number]>[]} */
const MAIL_COLUMNS = [
  { title: "Mail", cell: ({ kind }) => mailName(kind) },
  {
    title: "About",
    cell: ({ order, sale }) => (order ? orderLink(order) : sale && saleLink(sale)),
  },
  { title: "State", kind: "wide", cell: ({ state, why }) => outcome(mailBadge(state), why) },
  { title: "When", cell: ({ at }) => time(at) },
];

/**
 * @template Row
 * @param {string} label
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 */
const section = (label, columns, rows) =>
  card(label, rows.length > 0 ? table(label, columns, rows, () => "") : note("None."));

/** @type {Column<BuyerRecord["blocks"][number]>[]} */
const BLOCK_COLUMNS = [
  { title: "Sale", cell: ({ sale }) => saleLink(sale) },
  { title: "What it means", kind: "wide", cell: ({ why }) => why },
];

/** @param {string} id @param {string} shownName */
async function erase(id, shownName) {
  const isErased = await ask({
    title: `Erase ${shownName}?`,
    text:
      "Their id, name, e-mail, addresses and mails are removed for good. Their orders stay, with " +
      "no name on them, so ship and refund first. Every sale that they took part in must be over. " +
      "Your shop and Stripe keep their own records.",
    label: "Erase for good",
    danger: true,
    submit: () => admin("POST", ["buyers", "erase"], { body: { buyer: id } }),
  });
  if (!isErased) return;
  toast("The buyer is erased.");
  // Their id is in this page's address, so it leaves the history too.
  location.replace("#/");
}

/** @param {Visit} visit */
export async function buyerPage({ query, signal }) {
  /** @type {BuyerRecord} */
  const buyer = await admin("GET", ["buyer"], { query: { id: query.get("id") }, signal });
  const { id, name, email } = buyer;
  const shownName = name ?? email ?? id;
  const about = note(email && `${emailText(buyer)} · `, "Buyer ", code(id));
  const heading = el("div", {}, el("div", { class: "titled" }, title(buyerName(shownName))), about);
  const allOrders = `#/orders?${new URLSearchParams({ buyer: id, kind: "all" })}`;
  return [
    bar(
      heading,
      may("erase_buyer") && button("Erase buyer", () => erase(id, shownName), { class: "danger" }),
    ),
    buyer.blocks.length > 0 && section("Blocks", BLOCK_COLUMNS, buyer.blocks),
    section("Orders", ORDER_COLUMNS, buyer.orders),
    buyer.entries.length > 0 && section("Draws and waitlists", ENTRY_COLUMNS, buyer.entries),
    section("Mails", MAIL_COLUMNS, buyer.mails),
    buyer.more &&
      note("These are only the latest. ", el("a", { href: allOrders }, "See all their orders")),
  ];
}
