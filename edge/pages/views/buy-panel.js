// The part of a sale's page that buys: the form, and what the shopper has in the sale.
import { button, h, region, setText } from "../base/dom.js";
import { whenShownAgain } from "../base/pace.js";
import { strings } from "../base/strings.js";
import { Asker } from "../state/asker.js";
import { Basket } from "../state/basket.js";
import { hasWindow } from "../state/catalogue.js";
import { Click } from "../state/click.js";
import { Entering } from "../state/entering.js";
import { hasOpenLink } from "../state/link-store.js";
import { isOver } from "../state/phase.js";
import { Purchase } from "../state/purchase.js";
import { Standing } from "../state/standing.js";
import { createBuyForm } from "./buy-form.js";
import { loginButton } from "./login.js";
import { choiceText, refusalText, sentences } from "./reasons.js";
import { createShopWindow } from "./shop-window.js";
import { createYours } from "./yours.js";

/** @import { Line, Sale } from "../types.js" */
/** @import { Progress } from "../state/asker.js" */

/** A winner must not read "Sold out" while their order is on its way. Nor may that wait be long. */
const FIRST_READ_MS = 1500;

/**
 * @param {Sale} sale The sale as it is at first.
 * @param {import("../state/session.js").Session} session
 * @param {() => void} refreshSale
 */
export function createBuyPanel(sale, session, refreshSale) {
  const madeMs = performance.now();
  const click = new Click(sale.id);
  /** Says that a click led to an earlier order or entry, and not to what it asked for. */
  let mismatch = "";
  /** Says why a click was refused, in case a card then hides the form. */
  let refusal = "";
  /** What was newest when the shopper chose to go on shopping. Anything newer ends that. */
  let browsingPast = "";
  /** The orders' states when they were last looked at. */
  let states = "";
  let wasOver = isOver(sale);
  let allowsMore = true;

  const buyer = session.login?.buyer;
  const asker = new Asker(report, () => sale.turnstile);
  const standing = buyer ? new Standing(sale, onStanding) : null;
  const purchase = buyer && standing && !sale.draw && new Purchase(sale, buyer, standing, asker);
  const entering = standing && new Entering(sale.id, standing, asker);
  const yours = standing && entering && createYours(standing, entering);
  const basket = new Basket(sale, standing);
  const shopWindow = hasWindow(sale) ? createShopWindow(basket, () => !isLocked()) : null;
  const form = createBuyForm({
    basket,
    session,
    standing,
    asker,
    looseEnd: () => shopWindow?.looseEnd() ?? "",
    actions: {
      buy: clicking((lines) => purchase && purchase.buy(lines)),
      enter: clicking((lines) => entering?.enter(lines)),
      join: clicking((lines) => entering?.join(lines)),
    },
  });

  const notice = h("p", { class: "message bad", role: "status" });
  const login = h("div");
  const updateLogin = region(login);
  const again = button("", "secondary", () => {
    browse();
    report({ kind: "idle" });
    (shopWindow ?? form).focus();
  });
  const has = h("div", { class: "stack has" }, notice, login, yours?.element, again);

  /** @param {(lines: Line[]) => unknown} act */
  function clicking(act) {
    return (/** @type {Line[]} */ lines) => {
      mismatch = refusal = "";
      click.begin(lines);
      act(lines);
    };
  }

  function browse() {
    browsingPast = yours?.newest ?? "";
    mismatch = refusal = "";
  }

  /** Whether the choice is out of the shopper's hands: on its way, or in a draw already. */
  function isLocked() {
    return form.isWorking() || Boolean(sale.draw && standing?.entry);
  }

  /** Squares what the click asked for with what came of it. @param {Progress} outcome */
  function settle(outcome) {
    // The link is sent again after the login, and that will be its outcome.
    if (!click.lines || (outcome.kind === "logged_out" && outcome.linkKept)) return;
    const notGot = strings.notGot(choiceText(click.lines, sale));
    if (outcome.kind === "refused") {
      refusal = sentences(notGot, refusalText(outcome.problem, sale));
    } else if (outcome.kind === "done" && outcome.lines) {
      const cause = sale.draw ? strings.enteredBefore : strings.askedBefore;
      if (click.askedFor(outcome.lines)) basket.empty();
      else mismatch = sentences(cause, notGot);
    }
    click.end();
  }

  /** @param {Progress} next */
  function report(next) {
    const isFinished = form.isWorking() && next.kind !== "working";
    form.show(next);
    if (next.kind === "done") browsingPast = "";
    if (isFinished) {
      settle(next);
      refreshSale();
    }
    renderAll();
    // The form says it then, and knows when it stops being true.
    if (!form.element.hidden) refusal = "";
    if (isFinished && (form.element.hidden || next.kind === "done")) yours?.focus();
  }

  function onStanding() {
    const current = standing?.orders.map(({ id, state }) => id + state).join() ?? "";
    if (states && current !== states) {
      refreshSale();
      form.forgetLimit();
      mismatch = refusal = "";
    }
    states = current;

    // A click that a reload cut short may have gone through all the same.
    const made = [standing?.orders.at(0), standing?.entry].find((it) => it && click.ledTo(it));
    if (made && !form.isWorking()) {
      settle({ kind: "done", lines: made.lines });
      form.show({ kind: "idle" });
    }
    renderAll();
  }

  function offersMore() {
    if (!form.element.hidden || !standing || standing.isEmpty) return false;
    if (sale.draw || isOver(sale) || !allowsMore) return false;
    return standing.entry?.state !== "waiting" || sale.items.some((item) => item.available !== 0);
  }

  /** Whether the page can vouch for what it shows of the shopper's orders. @param {boolean} isLate */
  function doubtText(isLate) {
    if (standing?.status === "unreachable" && !standing.isEmpty) return strings.standing.stale;
    if (!standing || standing.isKnown || !standing.isEmpty) return "";
    return isLate && standing.status !== "logged_out" ? strings.standing.unknown : "";
  }

  /** A place in the queue brings nothing to a shopper who is at their limit when it comes up. */
  function placeText() {
    const entry = standing?.entry;
    const isVoid = entry?.state === "waiting" && basket.hasNoRoomFor(entry.lines, []);
    return isVoid ? strings.placeIsVoid : "";
  }

  /** What changes with time. */
  function render() {
    if (wasOver !== isOver(sale)) return renderAll();
    standing?.follow(sale);
    const isLate = performance.now() - madeMs > FIRST_READ_MS;
    const isAwaited = standing?.status === "loading" && !isLate;
    // A click that is under way must stay in view, whatever else the shopper has.
    const isBrowsing = form.isWorking() || (browsingPast === yours?.newest && !isOver(sale));
    const hasCards = Boolean(standing && !standing.isEmpty) && !isBrowsing;

    // A product says that it is in the basket, so the basket must be there to see.
    const showsBasket = shopWindow && basket.choices.length && !sale.draw && !isOver(sale);
    form.element.hidden = isAwaited || (hasCards && !showsBasket);
    form.render();
    yours?.render(sale, isBrowsing);
    setText(
      notice,
      mismatch || (form.element.hidden && refusal) || doubtText(isLate) || placeText(),
    );
    const needsLogin = hasCards && standing?.status === "logged_out";
    updateLogin(needsLogin, () => [needsLogin && loginButton(session, strings.logInForOrders)]);
    again.hidden = !offersMore();
    const hasOrdered = standing?.orders.length && standing.entry?.state !== "waiting";
    setText(again, hasOrdered ? strings.buyAgain : strings.backToSale);
    has.classList.toggle("filled", hasCards);
  }

  function renderAll() {
    wasOver = isOver(sale);
    allowsMore = basket.allowsMore;
    form.renderChoice();
    shopWindow?.render();
    render();
  }

  basket.onChange(() => {
    click.end();
    browse();
    renderAll();
  });

  // A link that was stored is taken up below, and its progress replaces this.
  if (buyer && click.lines) form.show({ kind: "interrupted" });
  if (purchase) {
    purchase.resume();
    whenShownAgain(() => purchase.resume());
  } else if (!buyer) {
    hasOpenLink(sale).then((linkKept) => {
      if (linkKept) report({ kind: "logged_out", linkKept });
    });
  }

  return {
    has,
    form: form.element,
    window: shopWindow?.element,
    render,

    /** @param {Sale} current */
    update(current) {
      basket.update(current);
      form.compare(sale);
      sale = current;
      renderAll();
    },
  };
}
