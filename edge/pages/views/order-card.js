// One order, with the ways to pay and to cancel. Its owner keeps it up to date.
import { call, orderPath, salePath } from "../base/api.js";
import { msUntil } from "../base/clock.js";
import { h, region, setText } from "../base/dom.js";
import { countdown, dateTime, money } from "../base/format.js";
import { strings } from "../base/strings.js";
import { pictureOf } from "../state/catalogue.js";
import { isOverdue } from "../state/orders.js";
import { askingFirst, badge, facts, image, lineText, testBadge } from "./parts.js";
import { refusalText, sentences } from "./reasons.js";

/** @import { Order, Sale } from "../types.js" */

/** @param {Order} order */
export const stateBadge = ({ state }) => badge(state, strings.states[state]?.label ?? state);

/** @param {Order} order @param {Sale | undefined} sale */
function receipt(order, sale) {
  /** @param {string} label @param {number} amount @param {string | null} picture */
  const row = (label, amount, picture) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, h("span", {}, image(picture, "thumbnail"), h("bdi", {}, label))),
      h("td", {}, money(amount, order)),
    );
  const rows = order.lines.map((line) => {
    const item = sale?.items.find(({ sku }) => sku === line.sku);
    const picture = sale && item ? pictureOf(sale, item) : null;
    return row(lineText(line, sale), line.price * line.quantity, picture);
  });
  const total = row(strings.total, order.total, null);
  return h("table", {}, h("tbody", {}, ...rows), h("tfoot", {}, total));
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
  const element = h("div", { class: "order" }, summary, lines, actions, message, details);
  const updateSummary = region(summary);
  const updateLines = region(lines);
  const updateActions = region(actions);
  const updateFacts = region(details);

  const cancelArea = askingFirst(strings.cancel, () => cancel().then(() => summary.focus()));

  async function cancel() {
    setText(message, "");
    const answer = await call("POST", `/api${orderPath(id)}/cancel`);
    if (answer.kind === "ok") return onOrder(answer.body);
    if (answer.kind === "undecided") setText(message, strings.cancelUnanswered);
    else if (answer.problem.code === "wrong_state") setText(message, strings.cancelTooLate);
    else setText(message, refusalText(answer.problem));
    onDoubt();
  }

  /** @param {Order} held @param {boolean} isLoggedOut */
  function paying(held, isLoggedOut) {
    if (isOverdue(held)) return [h("p", { class: "note" }, strings.timeIsUp)];
    return [
      held.pay_by && h("div", { class: "clock" }, h("span", {}, strings.timeToPay), timeLeft),
      held.checkout_url
        ? h("a", { class: "button", href: held.checkout_url }, strings.pay(money(held.total, held)))
        : h("p", { class: "note" }, strings.noCheckout),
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
     * @param {string} [known.heldTitle] Says how the order was won.
     */
    render({ order, sale, isLoggedOut, onSalePage, heldTitle }) {
      id = order.id;
      const { state } = order;
      if (state === "cancelled") setText(message, "");
      updateActions(
        [state, order.pay_by, Boolean(order.checkout_url), isOverdue(order), isLoggedOut],
        () => (state === "held" ? paying(order, isLoggedOut) : []),
      );

      const words = strings.states[state] ?? strings.otherState;
      const title = (state === "held" && heldTitle) || words.title;
      const detail = sentences(words.detail, strings.reasons[`${state} ${order.reason}`]);
      updateSummary([title, detail], () => [
        h("div", { class: "badges" }, stateBadge(order), !onSalePage && testBadge(order)),
        h("h2", {}, title),
        h("p", { class: "muted" }, detail),
      ]);
      updateLines([sale?.title, order.lines], () => [
        sale &&
          !onSalePage &&
          h("a", { class: "from", href: salePath(sale.id), dir: "auto" }, sale.title),
        receipt(order, sale),
      ]);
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
