// One order, with its history.
import { admin } from "../lib/api.js";
import { lineName, number, shortId, words } from "../lib/format.js";
import { may } from "../lib/me.js";
import { money } from "../lib/money.js";
import { poll } from "../lib/poll.js";
import { el, update } from "../ui/dom.js";
import {
  bar,
  buyerLink,
  card,
  code,
  errorBox,
  facts,
  itemName,
  note,
  saleLink,
  table,
  time,
  title,
} from "../ui/parts.js";
import { orderActions } from "./order-actions.js";
import { chargeCard, chargeWarnings, shipToCard } from "./order-charge.js";
import { orderHistory } from "./order-history.js";
import { unansweredWarning } from "./order-refund.js";
import { orderBadges } from "./order-table.js";

/** @import { Visit } from "../main.js" */
/** @import { Event as ShopEvent, Order } from "../lib/types.js" */
/** @import { Column } from "../ui/parts.js" */

const POLL_MS = 5000;
const MOST_EVENTS = 1000;

/** @param {Order} order */
const summary = (order) =>
  facts({
    Id: code(order.id),
    "Shop's reference": order.reference && code(order.reference),
    Sale: saleLink(order.sale),
    Buyer: buyerLink(order.buyer),
    "E-mail": order.email,
    Reason: order.reason && words(order.reason),
    Total: money(order.total, order),
    Placed: time(order.created_at),
    "Pay by": ["held", "expired"].includes(order.state) && time(order.pay_by),
    Metadata: order.metadata && code(JSON.stringify(order.metadata)),
  });

/** @param {Order} order */
function lines(order) {
  /** @type {Column<Order["lines"][number]>[]} */
  const columns = [
    { title: "Item", kind: "wide", cell: (line) => itemName(line) },
    { title: "Quantity", kind: "number", cell: (line) => number(line.quantity) },
    { title: "Refunded", kind: "number", cell: (line) => number(line.refunded ?? 0) },
    { title: "Price", kind: "number", cell: (line) => money(line.price, order) },
    { title: "Sum", kind: "number", cell: (line) => money(line.price * line.quantity, order) },
  ];
  const hasRefunds = order.lines.some((line) => line.refunded);
  const shown = columns.filter(({ title }) => hasRefunds || title !== "Refunded");
  return table("Lines", shown, order.lines, (line) => line.sku);
}

/** @param {Order} order */
function payments(order) {
  /** @type {Column<Order["payments"][number]>[]} */
  const columns = [
    { title: "Payment id", kind: "wide", cell: (payment) => code(payment.payment_id) },
    { title: "Received", cell: (payment) => time(payment.received_at) },
    {
      title: "Amount",
      kind: "number",
      cell: ({ amount }) => (amount === null ? "Not stated" : money(amount, order)),
    },
  ];
  return order.payments.length > 0
    ? table("Payments", columns, order.payments, (payment) => payment.payment_id)
    : note("None.");
}

/** @param {Order} order */
function refundsCard(order) {
  /** @param {{sku: string, quantity: number}} line */
  function lineText({ sku, quantity }) {
    const name = lineName(order.lines.find((line) => line.sku === sku) ?? { sku });
    return el("p", {}, `${quantity} × ${name}`);
  }
  /** @type {Column<Order["refunds"][number]>[]} */
  const columns = [
    { title: "Items", kind: "wide", cell: ({ lines }) => el("div", {}, ...lines.map(lineText)) },
    { title: "When", cell: ({ at }) => time(at) },
    { title: "Units", cell: ({ restock }) => (restock ? "Restocked" : "Written off") },
    { title: "Price", kind: "number", cell: ({ amount }) => money(amount, order) },
  ];
  if (order.refunds.length === 0) return null;
  return card(
    "Refunds by item",
    table("Refunds", columns, order.refunds, ({ at }) => at),
  );
}

/** @param {Order} order */
function shipmentCard({ shipment }) {
  if (!shipment) return null;
  const { carrier, tracking_number: parcel, tracking_url: href, shipped_at: at } = shipment;
  return card(
    "Shipment",
    facts({
      Carrier: carrier,
      "Tracking number": parcel && code(parcel),
      Tracking: href && el("a", { href, target: "_blank", rel: "noreferrer" }, "Follow the parcel"),
      Shipped: time(at),
    }),
  );
}

/** @param {string} order @param {AbortSignal} signal @returns {Promise<ShopEvent[] | null>} */
async function eventsOf(order, signal) {
  if (!may("list_events")) return null;
  const page = await admin("GET", ["events"], { query: { order, limit: MOST_EVENTS }, signal });
  return page.events;
}

/** @param {Visit} visit */
export async function orderPage({ id, signal }) {
  const head = el("div", { class: "stack" });
  const body = el("div", { class: "pair" });
  const problem = errorBox("This may be out of date.");
  const reload = () => load().catch(problem.show);
  let shownVersion = 0;

  async function load() {
    /** @type {[Order, ShopEvent[] | null]} */
    const [order, events] = await Promise.all([
      admin("GET", ["orders", id], { signal }),
      eventsOf(id, signal),
    ]);
    if (order.version < shownVersion) return;
    shownVersion = order.version;
    const name = title(`Order ${shortId(order.id)}`);
    update(
      head,
      bar(el("div", { class: "titled" }, name, orderBadges(order)), ...orderActions(order, reload)),
      unansweredWarning(order),
      ...chargeWarnings(order),
    );
    update(
      body,
      el(
        "div",
        { class: "stack" },
        card("Details", summary(order)),
        card("Lines", lines(order)),
        refundsCard(order),
        card("Payments", payments(order)),
      ),
      el(
        "div",
        { class: "stack" },
        shipmentCard(order),
        shipToCard(order),
        chargeCard(order),
        events && card("History", orderHistory(events)),
      ),
    );
  }

  await load();
  poll(load, { everyMs: POLL_MS, signal, onOutcome: problem.show });
  return [head, problem.element, body];
}
