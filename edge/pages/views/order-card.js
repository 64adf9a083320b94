// One order, kept up to date, with the ways to pay and to cancel.
import { call, getOrder, getSale, orderPath, salePath } from "../base/api.js";
import { msUntil, onTick } from "../base/clock.js";
import { h, region, setText } from "../base/dom.js";
import { countdown, dateTime, money } from "../base/format.js";
import { poll, sleep } from "../base/pace.js";
import { askingFirst, badge, facts, lineText, refusalText, testBadge } from "./parts.js";
import { loginButton } from "../state/session.js";
import { strings } from "../base/strings.js";

/** @import { Answer, Order, Sale } from "../types.js" */

/** @param {Order} order */
export const stateBadge = ({ state }) => badge(state, strings.states[state]?.label ?? state);

/** @param {Order} order @param {Sale | undefined} sale */
function receipt(order, sale) {
  /** @param {string} label @param {number} amount */
  const row = (label, amount) =>
    h("tr", {}, h("th", { scope: "row" }, h("bdi", {}, label)), h("td", {}, money(amount, order)));
  return h(
    "table",
    {},
    h(
      "tbody",
      {},
      ...order.lines.map((line) => row(lineText(line, sale), line.price * line.quantity)),
    ),
    h("tfoot", {}, row(strings.total, order.total)),
  );
}

/**
 * @param {string} id
 * @param {import("../state/session.js").Session} session
 * @param {object} known
 * @param {Order} [known.order] A winner sees the purchase's own answer,
 *   since order reads are shed first under load.
 * @param {Sale} [known.sale]
 * @param {string} [known.heldTitle] Says how the order was won.
 * @param {(order: Order) => void} [known.onOrder]
 * @param {() => void} known.onMissing
 */
export function createOrderCard(id, session, { order, sale, heldTitle, onOrder, onMissing }) {
  const onSalePage = Boolean(sale);
  let saleAsked = onSalePage;
  let loggedOut = false;
  let stopped = false;
  /** @type {ReturnType<typeof poll> | undefined} */
  let polling;

  const summary = h(
    "div",
    { class: "summary", role: "status", tabindex: "-1" },
    h("p", { class: "muted" }, onSalePage ? strings.checkingOrder : strings.loading),
  );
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
    if (answer.kind === "ok") return show(answer);
    if (answer.kind === "undecided") setText(message, strings.cancelUnanswered);
    else
      setText(
        message,
        answer.problem.code === "wrong_state" ? strings.cancelTooLate : refusalText(answer.problem),
      );
    polling?.hurry();
  }

  /** @param {Answer<Order>} answer */
  function show(answer) {
    if (answer.kind === "undecided") return;
    loggedOut = answer.kind === "refused" && answer.problem.code === "unauthorized";
    if (answer.kind === "refused" && ["not_found", "invalid_request"].includes(answer.problem.code))
      return onMissing();
    // A poll that left before a cancel may come back after it.
    if (answer.kind === "ok" && (!order || answer.body.version >= order.version)) {
      if (answer.body.state === "cancelled") setText(message, "");
      order = answer.body;
      onOrder?.(order);
      if (!saleAsked) loadSale(order.sale);
    }
    render();
  }

  /** @param {string} saleId */
  async function loadSale(saleId) {
    saleAsked = true;
    const answer = await getSale(saleId);
    saleAsked = answer.kind !== "undecided";
    if (answer.kind === "ok") sale = answer.body;
    render();
  }

  /** @param {Order} held @param {boolean} overdue */
  function paying(held, overdue) {
    if (overdue) return [h("p", { class: "note" }, strings.timeIsUp)];
    return [
      held.pay_by && h("div", { class: "clock" }, h("span", {}, strings.timeToPay), timeLeft),
      held.checkout_url
        ? h("a", { class: "button", href: held.checkout_url }, strings.pay(money(held.total, held)))
        : h("p", { class: "note" }, strings.noCheckout),
      !loggedOut && cancelArea,
    ];
  }

  const isOverdue = () =>
    order?.state === "held" && order.pay_by !== null && msUntil(order.pay_by) <= 0;

  function render() {
    const current = order;
    const overdue = isOverdue();
    updateActions(
      [
        current?.state,
        current?.pay_by,
        current?.total,
        Boolean(current?.checkout_url),
        overdue,
        loggedOut,
      ],
      () => {
        if (overdue) polling?.hurry();
        return [
          ...(current?.state === "held" ? paying(current, overdue) : []),
          loggedOut && loginButton(session, strings.logInForOrders),
        ];
      },
    );
    if (!current) return;

    const { title, detail } = strings.states[current.state] ?? strings.otherState;
    const reason = strings.reasons[`${current.state} ${current.reason}`] ?? "";
    updateSummary([current.state, reason], () => [
      h("div", { class: "badges" }, stateBadge(current), !onSalePage && testBadge(current)),
      h("h2", {}, (current.state === "held" && heldTitle) || title),
      h("p", { class: "muted" }, `${detail} ${reason}`.trim()),
    ]);
    updateLines(sale?.id ?? null, () => [
      sale &&
        !onSalePage &&
        h("a", { class: "from", href: salePath(sale.id), dir: "auto" }, sale.title),
      receipt(current, sale),
    ]);
    updateFacts(current.id, () => [
      facts(
        [strings.placed, dateTime(current.created_at)],
        [strings.orderNumber, onSalePage ? h("a", { href: orderPath(id) }, id) : id],
      ),
    ]);
    // Rounded down, so that it never shows more time than there is.
    if (current.pay_by) setText(timeLeft, countdown(msUntil(current.pay_by) - 999));
  }

  function longestPollMs() {
    if (isOverdue()) return 2000;
    return !loggedOut && (!order || order.state === "held" || order.state === "pending")
      ? 15_000
      : 60_000;
  }

  // A fresh win needs no read, least of all in the second when the origin is busiest.
  sleep(order ? 3000 + Math.random() * 3000 : 0).then(() => {
    if (!stopped) polling = poll(() => getOrder(id), show, longestPollMs);
  });
  const stopTicking = onTick(render);
  if (order) onOrder?.(order);
  render();

  return {
    element,
    focus: () => summary.focus(),
    stop() {
      stopped = true;
      polling?.stop();
      stopTicking();
    },
  };
}
