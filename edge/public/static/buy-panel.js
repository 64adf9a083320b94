// The part of a sale's page that buys: the form, then its progress, then the order.
import { orderPath } from "./api.js";
import { msUntil } from "./clock.js";
import { button, fill, h, region, setText } from "./dom.js";
import { count, duration } from "./format.js";
import { hasOpenLink, isDurable } from "./link-store.js";
import { createOrderCard } from "./order-card.js";
import { whenShownAgain } from "./pace.js";
import { refusalText } from "./parts.js";
import { phaseOf } from "./phase.js";
import { createPicker } from "./picker.js";
import { Purchase } from "./purchase.js";
import { loginButton } from "./session.js";
import { strings } from "./strings.js";

/** @import { Order, Sale } from "./api.js" */
/** @import { Progress } from "./purchase.js" */
/** @import { Session } from "./session.js" */

const PAUSE_BETWEEN_CLICKS_MS = 1500;

/** @param {Sale} sale The sale as it is at first. @param {Session} session @param {() => void} refreshSale */
export function createBuyPanel(sale, session, refreshSale) {
  /** @type {Progress} */
  let progress = { kind: "idle" };
  let mistake = "";
  let restUntilMs = 0;
  /** @type {ReturnType<typeof createOrderCard> | null} */
  let card = null;
  /** @type {Order | null} */
  let order = null;
  let earlierOrderId = "";

  const purchase = session.login && new Purchase(sale.id, session.login.buyer, report);
  const picker = createPicker(sale, () => {
    mistake = "";
    render();
  });
  // `aria-disabled` leaves the button focusable, so that a keyboard can wait on it for the start.
  const submit = h("button", { type: "submit" });
  const action = h("div");
  const updateAction = region(action);
  const message = h("p", { class: "message", role: "status" });
  const stop = button(strings.stopTrying, "plain", () => purchase?.giveUp());
  const terms = h("p", { class: "terms" });
  const earlier = h("a", { class: "plain" }, strings.backToOrder);
  const form = h("form", { novalidate: "" }, picker.element, action, message, stop, terms, earlier);
  const again = button(strings.buyAgain, "secondary", () => {
    earlierOrderId = order?.id ?? "";
    report({ kind: "idle" });
    submit.focus();
  });
  const element = h("div", { class: "buy" }, form);

  const loggedOut = () => !session.login || progress.kind === "logged_out" || msUntil(session.login.expires_at) <= 0;
  const phase = () => (phaseOf(sale) === "open" && picker.isSoldOut() ? "sold_out" : phaseOf(sale));
  const canBuy = () => phase() === "open" && progress.kind !== "working" && performance.now() >= restUntilMs;

  /** @param {Progress} next */
  function report(next) {
    const clicked = progress.kind === "working";
    progress = next;
    if (clicked && next.kind !== "working") {
      restUntilMs = performance.now() + PAUSE_BETWEEN_CLICKS_MS;
      refreshSale();
    }

    if (card) fill(element, form);
    card?.stop();
    card = order = null;
    if (next.kind === "won") {
      card = createOrderCard(next.orderId, session, {
        order: next.order,
        sale,
        onOrder(current) {
          if (order && order.state !== current.state) refreshSale();
          order = current;
        },
        onMissing() {
          purchase?.forget(next.orderId);
          report({ kind: "idle" });
        },
      });
      fill(element, card.element, again);
      if (clicked) card.focus();
    }
    render();
  }

  function messageText() {
    if (mistake) return mistake;
    if (progress.kind === "logged_out") return progress.linkKept ? strings.logInForResult : strings.loginLapsed;
    if (progress.kind === "working") {
      const text = strings.steps[progress.step];
      return text && !isDurable() ? `${text} ${strings.noStorage}` : text;
    }
    const refusal = progress.kind === "refused" ? refusalText(progress.problem) : "";
    return phase() === "sold_out" && picker.mayReturn() ? `${refusal} ${strings.mayReturn}`.trim() : refusal;
  }

  function offersMore() {
    if (!order || phaseOf(sale) === "ended") return false;
    const counts = ["held", "paid", "shipped"].includes(order.state);
    return !counts || order.lines.reduce((units, line) => units + line.quantity, 0) < sale.limit_per_buyer;
  }

  function render() {
    const working = progress.kind === "working";
    const linkKept = progress.kind === "logged_out" && progress.linkKept;
    const needsLogin = !working && loggedOut() && (linkKept || phase() !== "ended");
    const loginLabel = linkKept ? strings.logIn : strings.logInToBuy;
    updateAction(needsLogin && loginLabel, () => [needsLogin ? loginButton(session, loginLabel) : submit]);

    setText(submit, working ? strings.buying : strings.buy[phase()]);
    submit.setAttribute("aria-disabled", String(!canBuy()));
    submit.classList.toggle("working", working);
    picker.element.disabled = working;
    form.classList.toggle("ended", phase() === "ended");
    setText(message, messageText());
    message.classList.toggle("bad", Boolean(mistake) || progress.kind === "refused");
    stop.hidden = !(progress.kind === "working" && progress.step === "crowded");
    setText(terms, phase() === "ended" ? "" : strings.terms(count(sale.limit_per_buyer), duration(sale.pay_within_seconds)));
    earlier.hidden = !earlierOrderId;
    earlier.href = orderPath(earlierOrderId);
    again.hidden = !offersMore();
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (!canBuy() || loggedOut()) return;
    const lines = picker.lines();
    mistake = typeof lines === "string" ? lines : "";
    if (typeof lines !== "string") purchase?.buy(lines);
    render();
  });

  if (purchase) {
    purchase.resume();
    whenShownAgain(() => purchase.resume());
  } else {
    hasOpenLink(sale.id).then((linkKept) => linkKept && report({ kind: "logged_out", linkKept }));
  }

  return {
    element,
    render,
    hasOrder: () => card !== null,

    /** @param {Sale} current */
    update(current) {
      const returned = current.items.some((item, index) => item.available && sale.items[index]?.available === 0);
      // A refusal that has stopped being true would keep the shopper from trying again.
      if (progress.kind === "refused") {
        const { code } = progress.problem;
        if (code === "sold_out" ? returned : code === sale.status && code !== current.status) progress = { kind: "idle" };
      }
      sale = current;
      picker.update(current);
    },
  };
}
