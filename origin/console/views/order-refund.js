// Refunding an order, wholly or by line, exactly once.
import { admin, ApiError } from "../lib/api.js";
import { lineName, linesText } from "../lib/format.js";
import { InputError } from "../lib/input-error.js";
import { may } from "../lib/me.js";
import { money } from "../lib/money.js";
import { onceOnly } from "../lib/once.js";
import { isPaidAtStripe, refundAmount, unitsLeft } from "../lib/refund.js";
import { ask } from "../ui/dialog.js";
import { button, el, update } from "../ui/dom.js";
import { checkField, choiceField, field, input, parseWhole } from "../ui/fields.js";
import { banner } from "../ui/parts.js";
import { toast } from "../ui/toast.js";

/** @import { Order } from "../lib/types.js" */
/** @import { Lines } from "../lib/refund.js" */
/** @import { Field } from "../ui/fields.js" */

/** @type {[string, string][]} */
const EXTENTS = [
  ["whole", "The whole order"],
  ["part", "Only some items"],
];

/** @param {Order} order */
const refundOf = (order) => onceOnly(["orders", order.id, "refund"]);

/** Who sends how much back. @param {Order} order @param {number} amount */
function moneyBanner(order, amount) {
  const sum = el("b", {}, money(amount, order));
  if (amount === 0) return banner("info", "No money is due back.");
  if (isPaidAtStripe(order)) return banner("info", "Stripe sends ", sum, " back to the buyer.");
  return banner("warn", "Your shop must send ", sum, " back itself. This only records the refund.");
}

/** @param {Order} order @param {number} amount */
function sayRefunded(order, amount) {
  const sum = money(amount, order);
  if (amount === 0) toast("The refund is recorded.");
  else if (isPaidAtStripe(order)) toast(`Stripe is sending ${sum} back.`);
  else toast(`The refund is recorded. Your shop must send ${sum} back.`);
}

/** @param {Order} order @param {object} body */
async function send(order, body) {
  try {
    await refundOf(order).send(body);
  } catch (error) {
    if (!(error instanceof ApiError && error.isUncertain)) throw error;
    const advice = "The refund may have been made. Send it again: it applies only once.";
    throw new Error(`${error.message}. ${advice}`, { cause: error });
  }
}

/** Two people may be answering the same buyer. @param {Order} order As the dialog shows it. */
async function assertNotRefundedSince(order) {
  /** @type {Order} */
  const latest = await admin("GET", ["orders", order.id]);
  if (latest.refunds.length > order.refunds.length || latest.state === "refunded") {
    throw new Error("someone has just refunded this order or a part of it. Go back and look first");
  }
}

/** @param {Order} order @param {Order["lines"][number]} line */
function quantityField(order, line) {
  const left = unitsLeft(line);
  const parse = (/** @type {string} */ text) => {
    const quantity = parseWhole(text);
    if (quantity < 0 || quantity > left) throw new InputError(`Give a number from 0 to ${left}.`);
    return quantity;
  };
  const control = input("", { inputmode: "numeric", placeholder: "0" });
  const hint = `Up to ${left}, at ${money(line.price, order)} each.`;
  const made = field(`quantity of ${line.sku}`, lineName(line), control, parse, {
    hint,
    wide: true,
  });
  made.element.classList.add("quantity");
  return { sku: line.sku, ...made };
}

/** @param {(Field & {sku: string})[]} quantities @returns {Lines} Throws an `InputError`. */
function chosenLines(quantities) {
  const lines = quantities.map(({ sku, read }) => ({ sku, quantity: read() ?? 0 }));
  const chosen = lines.filter(({ quantity }) => quantity > 0);
  if (chosen.length === 0) throw new InputError("Say how many of which item to refund.");
  return chosen;
}

/** It may have gone from Stripe's dashboard, which no line shows. @param {Order} order */
function sentBackText(order) {
  const amount = order.charge?.refunded ?? 0;
  return amount > 0 ? `Stripe has sent ${money(amount, order)} back already.` : "";
}

/** @param {Order} order */
function refund(order) {
  const refundable = order.lines.filter((line) => unitsLeft(line) > 0);
  const extent = choiceField("extent", "What to refund", EXTENTS, "whole", { wide: true });
  extent.element.hidden = refundable.length === 1 && unitsLeft(refundable[0]) === 1;
  const quantities = refundable.map((line) => quantityField(order, line));
  const restock = checkField("restock", "Put the units back in stock", false, {
    hint: "Others can then buy them while the sale runs. Left unticked, they are written off.",
  });
  const fields = [extent, ...quantities, restock];
  const outcome = el("div", { role: "status" });
  const isPart = () => extent.control.value === "part";
  const lines = () => (isPart() ? chosenLines(quantities) : undefined);

  function describe() {
    for (const { element } of quantities) element.hidden = !isPart();
    try {
      update(outcome, moneyBanner(order, refundAmount(order, lines())));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      update(outcome);
    }
  }

  async function submit() {
    const body = { restock: restock.read(), lines: lines() };
    if (!refundOf(order).unanswered()) await assertNotRefundedSince(order);
    try {
      await send(order, body);
    } finally {
      // Until this refund is answered, no other can be asked for.
      const isUnanswered = refundOf(order).unanswered() !== null;
      for (const { control } of fields) control.disabled = isUnanswered;
    }
    sayRefunded(order, refundAmount(order, body.lines));
  }

  for (const { control } of fields) control.addEventListener("input", describe);
  describe();
  return ask({
    title: "Refund this order",
    text: `A refund cannot be undone. ${sentBackText(order)}`,
    fields,
    outcome,
    label: "Make the refund",
    danger: true,
    look: "narrow",
    submit,
  });
}

/** For an order that has no units to choose from, and only owes money. @param {Order} order */
function refundWhatIsDue(order) {
  const amount = refundAmount(order);
  return ask({
    title: "Refund what is due",
    text: "The buyer paid, and gets no units.",
    outcome: moneyBanner(order, amount),
    label: "Make the refund",
    danger: true,
    async submit() {
      await admin("POST", ["orders", order.id, "refund"], { body: {} });
      sayRefunded(order, amount);
    },
  });
}

/** @param {Order} order */
const retry = (order) =>
  ask({
    title: "Try the refund again?",
    text: `Stripe is asked for the same refund once more. Last time it said: ${order.charge?.failure}`,
    label: "Try again",
    async submit() {
      await admin("POST", ["orders", order.id, "refund", "retry"]);
      toast("Stripe is being asked again.");
    },
  });

/** @param {Order} order @param {{lines?: Lines}} body */
function unansweredText(order, { lines }) {
  const named = lines?.map((line) => ({
    ...order.lines.find(({ sku }) => sku === line.sku),
    ...line,
  }));
  const what = named ? linesText(named) : "the whole order";
  return `Your refund of ${what} got no answer, and may have been made.`;
}

/** @param {Order} order */
function sendAgain(order) {
  const body = refundOf(order).unanswered();
  return ask({
    title: "Finish the refund",
    text: `${unansweredText(order, body)} Send it again to be sure: it applies only once.`,
    label: "Send it again",
    async submit() {
      await send(order, body);
      toast("The refund is recorded, once.");
    },
  });
}

/** @param {Order} order */
export function unansweredWarning(order) {
  const body = refundOf(order).unanswered();
  return body && banner("warn", `${unansweredText(order, body)} Press Finish refund to be sure.`);
}

/** @param {Order} order @param {() => Promise<void>} reload */
export function refundButtons(order, reload) {
  /** @param {string} label @param {(order: Order) => Promise<unknown>} act */
  const action = (label, act) =>
    button(label, () => act(order).then(reload), { class: "danger", "data-key": label });
  if (!may("refund_order")) return [];
  if (refundOf(order).unanswered()) return [action("Finish refund", sendAgain)];
  const { state, charge } = order;
  const hasFailed = charge?.state === "refund_failed";
  return [
    hasFailed && may("retry_refund") && action("Try the refund again", retry),
    state === "refund_due" && !hasFailed && action("Refund", refundWhatIsDue),
    (state === "paid" || state === "shipped") && action("Refund", refund),
  ];
}
