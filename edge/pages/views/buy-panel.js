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
import { accessOf, hasRoom, isOutsider, isOver } from "../state/phase.js";
import { Purchase } from "../state/purchase.js";
import { Room } from "../state/room.js";
import { Standing } from "../state/standing.js";
import { Turn } from "../state/turn.js";
import { createBuyForm } from "./buy-form.js";
import { loginButton } from "./login.js";
import { choiceText, refusalText, sentences } from "./reasons.js";
import { createReference } from "./reference.js";
import { createRoomCard } from "./room-card.js";
import { createShopWindow } from "./shop-window.js";
import { createYours } from "./yours.js";

/** @import { Line, Sale } from "../types.js" */
/** @import { Progress } from "../state/asker.js" */

/** @typedef {{hurry: () => void, insist: () => void}} SalePoll */

/** A winner must not read "Sold out" while their order is on its way. Nor may that wait be long. */
const FIRST_READ_MS = 1500;

/**
 * @param {Sale} sale The sale as it is at first.
 * @param {import("../state/session.js").Session} session
 * @param {SalePoll} salePoll
 */
export function createBuyPanel(sale, session, salePoll) {
  const madeMs = performance.now();
  const click = new Click(sale.id);
  /** Says that a click led to an earlier order or entry, and not to what it asked for. */
  let mismatch = "";
  /** Says why a click was refused, in case a card then hides the form. */
  let refusal = "";
  /** @type {string | undefined} */
  let refusalReference;
  /** What was newest when the shopper chose to go on shopping. Anything newer ends that. */
  let browsingPast = "";
  /** The orders' states when they were last looked at. */
  let states = "";
  let wasOver = isOver(sale);
  let allowsMore = true;
  let isJoiningWaitlist = false;
  /** Whether the purchase under way began with no touch. */
  let isUnattended = false;
  /** The room's last word on the shopper's turn. */
  let roomState = "";

  const buyer = session.login?.buyer;
  const room =
    session.login && hasRoom(sale) ? new Room(sale, session.login, onRoom, salePoll.insist) : null;
  const asker = new Asker(
    report,
    () => sale.turnstile && !room,
    () => room?.place?.ticket,
  );
  const standing = buyer ? new Standing(sale, onStanding) : null;
  const purchase = buyer && standing && !sale.draw && new Purchase(sale, buyer, standing, asker);
  const entering = standing && new Entering(sale.id, standing, asker);
  const yours = standing && entering && createYours(standing, entering);
  const basket = new Basket(sale, standing);
  const turn = buyer && standing && room ? new Turn(basket, buyer, standing, room) : null;
  const roomCard = hasRoom(sale) ? createRoomCard(room, basket, session) : null;
  const buy = clicking((lines) => purchase && purchase.buy(lines));
  const shopWindow = hasWindow(sale) ? createShopWindow(basket, () => !isLocked()) : null;
  const form = createBuyForm({
    basket,
    session,
    standing,
    asker,
    turn,
    brief: roomCard?.brief,
    looseEnd: () => shopWindow?.looseEnd() ?? "",
    actions: {
      buy,
      arm() {
        turn?.arm();
        report({ kind: "idle" });
      },
      enter: clicking((lines) => entering?.enter(lines)),
      join: clicking((lines) => {
        isJoiningWaitlist = true;
        entering?.join(lines);
      }),
    },
  });

  const notice = h("p", { class: "message bad", role: "status" });
  const reference = createReference();
  const login = h("div");
  const updateLogin = region(login);
  const again = button("", "secondary", () => {
    browse();
    report({ kind: "idle" });
    (shopWindow ?? form).focus();
  });
  const has = h(
    "div",
    { class: "stack has" },
    notice,
    reference.element,
    login,
    yours?.element,
    again,
  );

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

  function isInLine() {
    return Boolean(room?.isWaiting);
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
      refusalReference = outcome.problem.reference;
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
      turn?.settle(next, !isJoiningWaitlist);
      isJoiningWaitlist = isUnattended = false;
      if (turn?.isArmed) salePoll.insist();
      else salePoll.hurry();
    }
    renderAll();
    // The form says it then, and knows when it stops being true.
    if (!form.element.hidden) refusal = "";
    if (isFinished && (form.element.hidden || next.kind === "done")) yours?.focus();
  }

  function onStanding() {
    const current = standing?.orders.map(({ id, state }) => id + state).join() ?? "";
    if (states && current !== states) {
      salePoll.hurry();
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

  function onRoom() {
    const state = room?.status?.state ?? "";
    if (state !== roomState) form.forgetTurn();
    roomState = state;
    // A hidden tab would not hear that the pause is over, or that there are enough units again.
    if (turn?.hasCome && (sale.status === "paused" || basket.fault)) salePoll.insist();
    render();
  }

  /** @param {boolean} isShopping Whether the form is on show, or about to be. */
  function followRoom(isShopping) {
    const { login } = session;
    const isShutOut = login && accessOf(sale) === "invited" && isOutsider(sale, login);
    const isWanted = isShopping && allowsMore && !isOver(sale) && !isShutOut;
    const skus = basket.lines.map(({ sku }) => sku);
    room?.follow(sale, skus, isWanted, Boolean(turn?.isArmed));
    if (!roomCard) return;
    roomCard.element.hidden = !isWanted || form.element.hidden;
    roomCard.render();
  }

  /** Buys what the shopper has asked for, if their turn has come. */
  function takeTurn() {
    if (!turn) return;
    // Another tab has called it off.
    if (isUnattended && !turn.isArmed) asker.givenUp = true;
    if (!turn.hasCome || form.isWorking() || form.isLoggedOut() || isOver(sale)) return;
    if (sale.status === "paused" || basket.fault) return;
    isUnattended = true;
    buy(basket.lines);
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
    if (wasOver !== isOver(sale) || turn?.follow()) return renderAll();
    const isLate = performance.now() - madeMs > FIRST_READ_MS;
    const isAwaited = standing?.status === "loading" && !isLate;
    // A click that is under way must stay in view, whatever else the shopper has.
    const goesOn = browsingPast === yours?.newest || Boolean(turn?.isArmed);
    const isBrowsing = form.isWorking() || (goesOn && !isOver(sale));
    const hasCards = Boolean(standing && !standing.isEmpty) && !isBrowsing;

    // A product says that it is in the basket, so the basket must be there to see.
    const showsBasket = shopWindow && basket.choices.length && !sale.draw && !isOver(sale);
    form.element.hidden = isAwaited || (hasCards && !showsBasket);
    followRoom(isAwaited || !form.element.hidden);
    standing?.follow(sale, isInLine());
    form.render();
    yours?.render(sale, isBrowsing);
    setText(
      notice,
      mismatch || (form.element.hidden && refusal) || doubtText(isLate) || placeText(),
    );
    reference.show(!mismatch && form.element.hidden && refusal && refusalReference);
    const needsLogin = hasCards && standing?.status === "logged_out";
    updateLogin(needsLogin, () => [needsLogin && loginButton(session, strings.logInForOrders)]);
    again.hidden = !offersMore();
    const hasOrdered = standing?.orders.length && standing.entry?.state !== "waiting";
    setText(again, hasOrdered ? strings.buyAgain : strings.backToSale);
    has.classList.toggle("filled", hasCards);
    if (!isAwaited) takeTurn();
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
    // The stock on show may be a minute old.
    if (isInLine()) salePoll.hurry();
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
    room: roomCard?.element,
    window: shopWindow?.element,
    render,
    isInLine,
    /** A trip to renew the login must cost neither the joining of the line nor the turn. */
    mayLeave: () => !room || !(form.isWorking() || (room.isWaiting && !room.place)),

    /** @param {Sale} current */
    update(current) {
      basket.update(current);
      form.compare(sale);
      sale = current;
      renderAll();
    },
  };
}
