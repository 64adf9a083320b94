// One order, with its history.
import { admin } from "../lib/api.js";
import { linesText, number, words } from "../lib/format.js";
import { money } from "../lib/money.js";
import { poll } from "../lib/poll.js";
import { ask } from "../ui/dialog.js";
import { button, el, update } from "../ui/dom.js";
import {
  badge,
  bar,
  buyerName,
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
import { toast } from "../ui/toast.js";
import { chargeCard, chargeWarnings, shipToCard } from "./order-charge.js";

/** @import { Visit } from "../main.js" */
/** @import { Event as ShopEvent, Order } from "../lib/types.js" */
/** @import { Column } from "../ui/parts.js" */

const POLL_MS = 5000;
const MOST_EVENTS = 1000;

/** @param {Order} order */
function summary(order) {
  const buyersOrders =
    order.buyer !== null &&
    el("a", { href: `#/orders?buyer=${encodeURIComponent(order.buyer)}` }, buyerName(order.buyer));
  return facts({
    Id: code(order.id),
    Sale: saleLink(order.sale),
    Buyer: buyersOrders || buyerName(null),
    "E-mail": order.email,
    Reason: order.reason && words(order.reason),
    Total: money(order.total, order),
    Placed: time(order.created_at),
    "Pay by": time(order.pay_by),
    Metadata: order.metadata && code(JSON.stringify(order.metadata)),
  });
}

/** @param {Order} order */
function lines(order) {
  /** @type {Column<Order["lines"][number]>[]} */
  const columns = [
    { title: "Item", kind: "wide", cell: (line) => itemName(line) },
    { title: "Quantity", kind: "number", cell: (line) => number(line.quantity) },
    { title: "Price", kind: "number", cell: (line) => money(line.price, order) },
    { title: "Sum", kind: "number", cell: (line) => money(line.price * line.quantity, order) },
  ];
  return table("Lines", columns, order.lines, (line) => line.sku);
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

/** @param {ShopEvent[]} events */
function history(events) {
  const step = (/** @type {ShopEvent} */ { type, timestamp, data }) =>
    el(
      "li",
      {},
      el("b", {}, words(type)),
      "reason" in data && data.reason && ` (${words(data.reason).toLowerCase()})`,
      " ",
      time(timestamp),
    );
  return events.length > 0
    ? el("ol", { class: "history" }, ...events.map(step))
    : note("No events. They are kept for 30 days, and a rejected order has none.");
}

/** @param {Visit} visit */
export async function orderPage({ id, signal }) {
  const head = el("div", { class: "stack" });
  const body = el("div", { class: "pair" });
  const problem = errorBox("This may be out of date.");
  let shownVersion = 0;

  /** @param {Order} order */
  async function cancel(order) {
    const isCancelled = await ask({
      title: "Cancel this order?",
      text:
        `Its units (${linesText(order.lines)}) go to other buyers. ` +
        "A payment that arrives later will be due a refund.",
      label: "Cancel the order",
      danger: true,
      submit: () => admin("POST", ["orders", id, "cancel"]),
    });
    if (!isCancelled) return;
    toast("The order is cancelled.");
    load().catch(problem.show);
  }

  async function load() {
    /** @type {[Order, {events: ShopEvent[]}]} */
    const [order, { events }] = await Promise.all([
      admin("GET", ["orders", id], { signal }),
      admin("GET", ["events"], { query: { order: id, limit: MOST_EVENTS }, signal }),
    ]);
    if (order.version < shownVersion) return;
    shownVersion = order.version;
    const heading = el(
      "div",
      { class: "titled" },
      title(`Order …${order.id.slice(-12)}`),
      el("span", { class: "badges" }, badge(order.state), order.test && badge("test")),
    );
    update(
      head,
      bar(
        heading,
        order.state === "held" && button("Cancel order", () => cancel(order), { class: "danger" }),
      ),
      ...chargeWarnings(order),
    );
    update(
      body,
      card("Details", summary(order)),
      card("History", history(events)),
      card("Lines", lines(order)),
      card("Payments", payments(order)),
      chargeCard(order),
      shipToCard(order),
    );
  }

  await load();
  poll(load, { everyMs: POLL_MS, signal, onOutcome: problem.show });
  return [head, problem.element, body];
}
