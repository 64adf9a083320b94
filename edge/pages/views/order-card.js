// One order, with the ways to pay and to cancel. Its owner keeps it up to date.
import { call, orderPath, salePath } from "../base/api.js";
import { msUntil } from "../base/clock.js";
import { h, region, setText } from "../base/dom.js";
import { countdown, dateTime, money } from "../base/format.js";
import { strings } from "../base/strings.js";
import { confirmationOf } from "../state/confirming.js";
import { isOverdue } from "../state/orders.js";
import { parcel } from "./order-aftermath.js";
import { receipt, shipTo } from "./order-receipt.js";
import { orderWords } from "./order-words.js";
import { askingFirst, badge, facts, testBadge } from "./parts.js";
import { createPayButton } from "./pay-button.js";
import { refusalText } from "./reasons.js";
import { createReference } from "./reference.js";

/** @import { Order, Sale } from "../types.js" */

/** @param {Order} order */
export function stateBadge(order) {
  const { kind, label } = orderWords(order);
  return badge(kind, label);
}

/**
 * @param {object} owner
 * @param {(order: Order) => void} owner.onOrder Takes the answer to a cancellation.
 * @param {() => void} owner.onDoubt Hears that the order may not be as it is shown.
 */
export function createOrderCard({ onOrder, onDoubt }) {
  let id = "";

  const summary = h("div", { class: "summary", role: "status", tabindex: "-1" });
  const timeLeft = h("strong", { role: "timer" });
  const lines = h("div");
  const actions = h("div", { class: "actions" });
  const details = h("div");
  const message = h("p", { class: "message bad", role: "status" });
  const reference = createReference();
  const element = h("div", { class: "order" }, summary, lines, actions, message);
  element.append(reference.element, details);
  const updateSummary = region(summary);
  const updateLines = region(lines);
  const updateActions = region(actions);
  const updateFacts = region(details);

  const payButton = createPayButton(onDoubt);
  const cancelArea = askingFirst(strings.cancel, () => cancel().then(() => summary.focus()));

  function forgetRefusal() {
    setText(message, "");
    reference.show();
  }

  async function cancel() {
    payButton.stop();
    forgetRefusal();
    const answer = await call("POST", `/api${orderPath(id)}/cancel`);
    if (answer.kind === "ok") return onOrder(answer.body);
    if (answer.kind === "undecided") setText(message, strings.cancelUnanswered);
    else if (answer.problem.code === "wrong_state") setText(message, strings.cancelTooLate);
    else setText(message, refusalText(answer.problem));
    reference.show(answer.problem?.reference);
    onDoubt();
  }

  /** @param {Order} held @param {boolean} isLoggedOut */
  function wayToPay(held, isLoggedOut) {
    if (held.checkout === "stripe") return !isLoggedOut && payButton.element;
    return held.checkout_url
      ? h("a", { class: "button", href: held.checkout_url }, strings.pay(money(held.total, held)))
      : h("p", { class: "note" }, strings.noCheckout);
  }

  /** @param {Order} held @param {boolean} isLoggedOut */
  function paying(held, isLoggedOut) {
    const confirmation = confirmationOf(held);
    if (confirmation === "unreported" && !isOverdue(held)) return [wayToPay(held, isLoggedOut)];
    if (confirmation) return [];
    if (isOverdue(held)) return [h("p", { class: "note" }, strings.timeIsUp)];
    return [
      held.pay_by && h("div", { class: "clock" }, h("span", {}, strings.timeToPay), timeLeft),
      wayToPay(held, isLoggedOut),
      !isLoggedOut && cancelArea,
    ];
  }

  return {
    element,
    focus: () => summary.focus(),

    /**
     * @param {object} known
     * @param {Order} known.order
     * @param {Sale} [known.sale]
     * @param {boolean} known.isLoggedOut
     * @param {boolean} [known.onSalePage]
     * @param {string} [known.wonTitle] Says how the order was won.
     */
    render({ order, sale, isLoggedOut, onSalePage, wonTitle }) {
      id = order.id;
      const { state } = order;
      if (state === "cancelled") forgetRefusal();
      const confirmation = confirmationOf(order);
      // Not by `pay_by` itself: the first tap on Pay moves it, and the button must keep the focus.
      const ways = [Boolean(order.pay_by), Boolean(order.checkout_url), isOverdue(order)];
      updateActions([state, confirmation, ways, isLoggedOut], () =>
        state === "held" ? paying(order, isLoggedOut) : [],
      );
      if (actions.contains(payButton.element)) payButton.render(order, sale);
      else payButton.stop();
      const isFreeWin = order.checkout === "none" && state === "paid";
      element.classList.toggle("untimed", isFreeWin || confirmation !== null);

      const words = orderWords(order, wonTitle);
      const isAwaited = confirmation === "fresh" || confirmation === "capturing";
      updateSummary(words, () => [
        h("div", { class: "badges" }, stateBadge(order), !onSalePage && testBadge(order)),
        h("h2", isAwaited ? { class: "working" } : {}, words.title),
        h("p", { class: "muted" }, words.detail),
        words.warning && h("p", { class: "note bad" }, words.warning),
      ]);
      const { charged, charge, ship_to, shipment, refunds } = order;
      updateLines(
        [sale?.title, state, order.lines, charged, charge, ship_to, shipment, refunds],
        () => [
          sale &&
            !onSalePage &&
            h("a", { class: "from", href: salePath(sale.id), dir: "auto" }, sale.title),
          receipt(order, sale),
          parcel(order),
          shipTo(order),
        ],
      );
      updateFacts(id, () => [
        facts(
          [strings.placed, dateTime(order.created_at)],
          [strings.orderNumber, onSalePage ? h("a", { href: orderPath(id) }, id) : id],
        ),
      ]);
      // Rounded down, so that it never shows more time than there is.
      if (order.pay_by) setText(timeLeft, countdown(msUntil(order.pay_by) - 999));
    },
  };
}
