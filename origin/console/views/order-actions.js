// Extending, cancelling, paying and shipping an order. Each of them can be sent twice without harm.
import { admin } from "../lib/api.js";
import { linesText, moment } from "../lib/format.js";
import { InputError } from "../lib/input-error.js";
import { may } from "../lib/me.js";
import { money, parsePrice } from "../lib/money.js";
import { ask } from "../ui/dialog.js";
import { button } from "../ui/dom.js";
import { choiceField, field, input, textField } from "../ui/fields.js";
import { toast } from "../ui/toast.js";
import { refundButtons } from "./order-refund.js";

/** @import { Order } from "../lib/types.js" */

/** @type {[minutes: string, text: string][]} */
const EXTENSIONS = [
  ["15", "15 minutes"],
  ["60", "1 hour"],
  ["240", "4 hours"],
  ["1440", "1 day"],
  ["4320", "3 days"],
  ["10080", "7 days"],
];

/** @param {Order} order @param {string} action @param {object} [body] @returns {Promise<Order>} */
const change = (order, action, body) => admin("POST", ["orders", order.id, action], { body });

/** @param {Order} order */
function extend(order) {
  const more = choiceField("pay_by", "Extra time", EXTENSIONS, "60", { wide: true });
  const deadline = Date.parse(order.pay_by ?? "");
  // Counted from the deadline and not from now, so that a second try asks for the same moment.
  const payBy = () => new Date(deadline + Number(more.control.value) * 60_000).toISOString();
  const describe = () => (more.hint.textContent = `They can then pay until ${moment(payBy())}.`);
  more.control.addEventListener("change", describe);
  describe();
  return ask({
    title: "Give more time to pay",
    text: "The units stay held for this buyer meanwhile. A hold cannot be shortened again.",
    fields: [more],
    label: "Extend the hold",
    async submit() {
      await change(order, "extend", { pay_by: payBy() });
      toast("The hold is extended.");
    },
  });
}

/** @param {Order} order */
const cancel = (order) =>
  ask({
    title: "Cancel this order?",
    text:
      `Its units (${linesText(order.lines)}) go to other buyers. ` +
      "A payment that arrives later will be due a refund.",
    label: "Cancel the order",
    danger: true,
    async submit() {
      await change(order, "cancel");
      toast("The order is cancelled.");
    },
  });

/** @param {Order} order */
function paymentEffect({ state, reason }) {
  if (state === "held") return "";
  if (reason === "cancelled_by_operator") return "Staff cancelled it, so a refund will be due.";
  return "Its hold is over, so if its units have gone, a refund will be due.";
}

/** @param {Order} order */
function recordPayment(order) {
  const total = money(order.total, order);

  /** @param {string} text */
  function parseAmount(text) {
    const amount = parsePrice(text, order);
    if (amount !== order.total) throw new InputError(`The order's total is ${total}.`);
    return amount;
  }

  const fields = [
    textField("payment_id", "Payment id", "", {
      required: true,
      hint: "As the bank or the payment provider gives it.",
    }),
    field("amount", "Amount received", input("", { inputmode: "decimal" }), parseAmount, {
      hint: `If you give it, it is checked against ${total}.`,
    }),
    textField("reference", "Shop's reference", order.reference, {
      hint: "Your shop's own number for this order. The search finds it.",
    }),
  ];
  return ask({
    title: "Record a payment",
    text: `For ${total} that has reached the shop already. No money is taken. ${paymentEffect(order)}`,
    fields,
    label: "Record the payment",
    async submit(values) {
      const { state } = await change(order, "pay", values);
      toast(state === "refund_due" ? "It is recorded, and a refund is due." : "The order is paid.");
    },
  });
}

/** @param {Order} order */
function ship(order) {
  const { shipment } = order;
  const isCorrection = order.state === "shipped";
  // The origin keeps a detail that a correction leaves out, so one cannot be emptied.
  const carrier = textField("carrier", "Carrier", shipment?.carrier, {
    required: !!shipment?.carrier,
    hint: "Such as DHL.",
  });
  const number = textField("tracking_number", "Tracking number", shipment?.tracking_number, {
    required: !!shipment?.tracking_number,
  });
  const link = textField("tracking_url", "Tracking link", shipment?.tracking_url, {
    wide: true,
    hint: "Leave it empty for a well-known carrier, and the link is made from the number.",
    attributes: { type: "url" },
  });
  // The old link would lead to the old parcel.
  for (const { control } of [carrier, number]) {
    control.addEventListener("input", () => {
      if (link.control.value === shipment?.tracking_url) link.control.value = "";
    });
  }
  return ask({
    title: isCorrection ? "Correct the tracking" : "Mark this order as shipped",
    text: "The buyer sees the carrier and the link on their order.",
    fields: [carrier, number, link],
    label: isCorrection ? "Save the tracking" : "Mark as shipped",
    async submit(values) {
      await change(order, "ship", values);
      toast(isCorrection ? "The tracking is saved." : "The order is shipped.");
    },
  });
}

/**
 * The buttons for what the order's state and the reader's role allow.
 * @param {Order} order
 * @param {() => Promise<void>} reload Called after any dialog, since a lost answer may hide a change.
 */
export function orderActions(order, reload) {
  /** @param {string} label @param {(order: Order) => Promise<unknown>} act @param {string} [look] */
  const action = (label, act, look) =>
    button(label, () => act(order).then(reload), { class: look, "data-key": label });
  const { state } = order;
  const isHeld = state === "held";
  const isPayable = isHeld || state === "expired" || state === "cancelled";
  return [
    isHeld && may("extend_order") && action("Extend", extend),
    isPayable && may("pay_order") && action("Record payment", recordPayment),
    isHeld && may("cancel_order") && action("Cancel order", cancel, "danger"),
    state === "paid" && may("ship_order") && action("Ship", ship, "primary"),
    state === "shipped" && may("ship_order") && action("Correct tracking", ship),
    ...refundButtons(order, reload),
  ];
}
