// The form of a sale. Its one button buys, enters the draw or joins the waitlist, or says why it
// cannot.
import { msUntil } from "../base/clock.js";
import { button, h, region, setText } from "../base/dom.js";
import { countdown, dateTime, money } from "../base/format.js";
import { strings } from "../base/strings.js";
import { hasWindow } from "../state/catalogue.js";
import { nextStep } from "../state/next-step.js";
import { hasRoom, isOver, phaseOf } from "../state/phase.js";
import { lapsesSoon, renewalUrl } from "../state/renewal.js";
import { createBasketList } from "./basket-list.js";
import * as words from "./form-words.js";
import { loginButton, loginLink } from "./login.js";
import { createPicker } from "./picker.js";
import { faultText, refusalText, sentences } from "./reasons.js";
import { createReference } from "./reference.js";
import { createRemindMe } from "./remind-me.js";
import { waitlistHint } from "./room-words.js";
import { shippingNote } from "./shipping.js";

/** @import { Line, Sale } from "../types.js" */
/** @import { Asker, Progress } from "../state/asker.js" */
/** @import { Basket, Fault } from "../state/basket.js" */
/** @import { NextStep } from "../state/next-step.js" */

const PAUSE_BETWEEN_CLICKS_MS = 1500;
/** By then the edge's copy of the stock is newer than a refusal. */
const STOCK_LAG_MS = 5000;
/** The waits in which no link is out, so that stopping is safe. */
const STOPPABLE = ["checking", "crowded", "throttled", "unreachable", "unverified"];

/**
 * @param {object} parts
 * @param {Basket} parts.basket
 * @param {import("../state/session.js").Session} parts.session
 * @param {import("../state/standing.js").Standing | null} parts.standing
 * @param {Asker} parts.asker
 * @param {import("../state/turn.js").Turn | null} parts.turn In a waiting room, once logged in.
 * @param {HTMLElement} [parts.brief] How the shopper stands in a waiting room.
 * @param {Partial<Record<NextStep, (lines: Line[]) => void>>} parts.actions
 * @param {() => string} parts.looseEnd A warning about what is picked, and not in the basket.
 */
export function createBuyForm({
  basket,
  session,
  standing,
  asker,
  turn,
  brief,
  actions,
  looseEnd,
}) {
  /** @type {Progress} */
  let progress = { kind: "idle" };
  /** What the shopper's last tap could not do. @type {Fault | null} */
  let mistake = null;
  /** When the last click had its answer. */
  let answeredMs = -Infinity;
  let cooldownUntilMs = 0;
  /** @type {string | undefined} */
  let cooldownReference;

  const chooser = (hasWindow(basket.sale) ? createBasketList : createPicker)(basket, (fault) => {
    mistake = fault;
    render();
  });
  const label = h("span");
  // Assistive technology has the choice as the button's description, so that its name stays put.
  const choice = h("small", { id: "choice", "aria-hidden": "true", dir: "auto" });
  // `aria-disabled` leaves the button focusable, so that a keyboard can wait on it for the start.
  const submit = h("button", { type: "submit", "aria-describedby": "choice" });
  const total = h("p", { class: "spread total" });
  const action = h("div", { class: "action" });
  const message = h("p", { class: "message", role: "status" });
  const cooldown = h("p", { class: "message bad cooldown" });
  const reference = createReference();
  const stop = button(strings.stopTrying, "plain", () => (asker.givenUp = true));
  const dock = h("div", { class: "dock" }, brief, total, asker.challenge.element, action);
  const disarm = button(strings.room.disarm, "plain", () => {
    turn?.disarm();
    render();
    submit.focus();
  });
  dock.append(message, cooldown, reference.element, stop, disarm);
  const access = h("p", { class: "note" });
  const renewal = h("p", { class: "note bad" });
  const terms = h("p", { class: "terms" });
  const shipping = h("div", { class: "terms" });
  const remindMe = createRemindMe(basket.sale, session);
  const others = h("a", { class: "plain", href: "/" }, strings.allSales);
  const element = h("form", { novalidate: "" }, chooser.element, dock, remindMe?.element);
  element.append(access, renewal, terms, shipping, others);
  const updateTotal = region(total);
  const updateAction = region(action);
  const updateRenewal = region(renewal);
  const updateShipping = region(shipping);

  const refused = () => (progress.kind === "refused" ? progress.problem : null);
  const next = () => {
    const usual = nextStep(basket, session.login, standing?.entry, refused());
    return turn?.step(usual) ?? usual;
  };
  const loggedOut = () =>
    !session.login ||
    progress.kind === "logged_out" ||
    Boolean(turn?.isLoggedOut) ||
    msUntil(session.login.expires_at) <= 0;
  const coolsDown = () => next() === "buy" && performance.now() < cooldownUntilMs;
  const canAct = () =>
    next() in actions &&
    progress.kind !== "working" &&
    performance.now() - answeredMs >= PAUSE_BETWEEN_CLICKS_MS &&
    !coolsDown();

  function hint() {
    const step = next();
    if (!hasRoom(basket.sale)) return words.hintText(step, basket);
    if (loggedOut()) return "";
    const armed = turn?.isArmed && step !== "ended" && step !== "barred" && strings.room.armed;
    if (step === "join") return sentences(waitlistHint(session.login), armed);
    const isPaused = phaseOf(basket.sale, session.login) === "paused";
    return sentences(isPaused ? strings.hints.paused : words.hintText(step, basket), armed);
  }

  /** What the shopper must mend or weigh first, if anything. */
  function warning() {
    if (isOver(basket.sale)) return "";
    if (mistake) return (mistake.kind === "empty" && looseEnd()) || faultText(mistake);
    if (basket.hasLostItem) return strings.basket.lostItem;
    const { fault } = basket;
    if (fault && fault.kind !== "empty") return faultText(fault);
    if (progress.kind === "interrupted") return strings.interrupted;
    const problem = refused();
    if (problem?.code === "sold_out") return sentences(refusalText(problem, basket.sale), hint());
    if (problem) return refusalText(problem, basket.sale);
    if (fault) return "";
    return sentences(words.placeWarning(next(), basket, standing?.entry), looseEnd());
  }

  function renderMessage() {
    let text;
    let isBad = false;
    if (progress.kind === "working") {
      text = words.stepText(progress.step);
    } else if (progress.kind === "logged_out") {
      text = progress.linkKept ? strings.logInForResult : strings.loginLapsed;
    } else {
      text = warning();
      isBad = Boolean(text);
      text ||= hint();
    }
    setText(message, text);
    message.classList.toggle("bad", isBad);
    // Apart from the message, so that a screen reader does not read out every second.
    const left = countdown(cooldownUntilMs - performance.now());
    setText(cooldown, coolsDown() ? strings.cooldown(left) : "");
    reference.show(coolsDown() ? cooldownReference : refused()?.reference);
  }

  /** @param {NextStep} step */
  function renderButton(step) {
    const { sale } = basket;
    const isWorking = progress.kind === "working";
    const linkKept = progress.kind === "logged_out" && progress.linkKept;
    const isShut = step === "ended" || step === "preview";
    const needsLogin = !isWorking && loggedOut() && (linkKept || !isShut);
    updateAction(needsLogin, () => {
      if (needsLogin) return [loginButton(session, label, choice)];
      submit.append(label, choice);
      return [submit];
    });

    const working = sale.draw || step === "join" ? strings.sending : strings.buying;
    if (needsLogin) setText(label, linkKept ? strings.logIn : words.loginLabel(step, sale));
    else setText(label, isWorking ? working : strings.buttons[step]);
    setText(choice, words.buttonChoice(basket));
    submit.setAttribute("aria-disabled", String(!canAct()));
    submit.classList.toggle("armed", step === "armed");
    label.classList.toggle("working", isWorking);
  }

  function renderRenewal() {
    const { login } = session;
    const loginUrl = renewalUrl(session);
    const isDue = lapsesSoon(session, basket.sale);
    updateRenewal(isDue && login?.expires_at, () =>
      isDue && login && loginUrl
        ? [
            `${strings.loginEnds(dateTime(login.expires_at))} `,
            loginLink(loginUrl, "", strings.renewLogin),
          ]
        : [],
    );
  }

  /** The token should be ready before the click. @param {NextStep} step */
  function prepareChallenge(step) {
    const { sale } = basket;
    // A waiting room makes its own check, once.
    if (hasRoom(sale)) return;
    const mayClick = !element.hidden && progress.kind !== "working" && !loggedOut();
    if (isOver(sale)) asker.challenge.element.hidden = true;
    else if (sale.turnstile && mayClick && step !== "not_invited") asker.challenge.prepare();
  }

  /** What changes with time. */
  function render() {
    const step = next();
    renderButton(step);
    renderMessage();
    renderRenewal();
    prepareChallenge(step);
    const isRoomStep = step === "arm" || step === "armed";
    const phase = isRoomStep ? phaseOf(basket.sale, session.login) : step;
    remindMe?.render(phase === "upcoming");
    disarm.hidden = !turn?.isArmed || progress.kind === "working" || step === "ended";
    chooser.element.disabled = progress.kind === "working";
    stop.hidden = progress.kind !== "working" || !STOPPABLE.includes(progress.step);
    others.hidden = !["sold_out", "not_invited", "drawn", "ended"].includes(step);
    setText(access, words.accessText(basket.sale, session.login));
  }

  /** What changes only with the sale, the basket or the standing. A sale can have many items. */
  function renderChoice() {
    chooser.render();
    setText(terms, words.termsText(basket.sale));
    shipping.hidden = isOver(basket.sale);
    updateShipping(basket.sale.shipping ?? null, () => [shippingNote(basket.sale)]);
    total.hidden = !chooser.showsTotal();
    dock.classList.toggle("chosen", basket.choices.length > 0 && !isOver(basket.sale));
    const sum = money(basket.total, basket.sale);
    updateTotal(sum, () => [h("span", {}, strings.total), h("strong", {}, sum)]);
  }

  // What was said of one choice is not true of the next.
  basket.onChange(() => {
    mistake = null;
    if (progress.kind === "refused" || progress.kind === "interrupted") progress = { kind: "idle" };
  });

  element.addEventListener("submit", (event) => {
    event.preventDefault();
    if (!canAct() || loggedOut()) return;
    const { fault } = basket;
    mistake = fault?.kind === "empty" ? fault : null;
    if (fault) chooser.focus("item" in fault ? fault.item : undefined);
    else actions[next()]?.(basket.lines);
    render();
  });

  return {
    element,
    render,
    renderChoice,
    focus: () => submit.focus(),
    isWorking: () => progress.kind === "working",
    isLoggedOut: loggedOut,

    /** @param {Progress} now */
    show(now) {
      if (progress.kind === "working" && now.kind !== "working") answeredMs = performance.now();
      progress = now;
      if (now.kind === "refused" && now.problem.cooldown) {
        cooldownUntilMs = performance.now() + 1000 * (now.problem.retry_after_seconds ?? 1);
        cooldownReference = now.problem.reference;
        progress = { kind: "idle" };
      }
    },

    /**
     * Drops a refusal that has stopped being true.
     * @param {Sale} before The basket has the sale as it is now.
     */
    compare(before) {
      const { sale, choices } = basket;
      const hasMore = sale.items.some(
        (item, index) => (item.available ?? 0) > (before.items[index]?.available ?? 0),
      );
      if (hasMore) mistake = null;
      // Units can go and come back between two polls.
      const isInStock =
        performance.now() - answeredMs > STOCK_LAG_MS &&
        choices.every(({ item }) => item.available !== 0);
      const hasStockChanged = hasMore || isInStock || sale.waitlist_open !== before.waitlist_open;

      const code = refused()?.code ?? "";
      const isOutdated = ["sold_out", "waitlist_full", "no_waitlist"].includes(code)
        ? hasStockChanged
        : ["paused", "not_started"].includes(code) && sale.status !== before.status;
      if (isOutdated) progress = { kind: "idle" };
    },

    /** The same, after a waiting room's answer has changed. */
    forgetTurn() {
      const isOutdated = ["sold_out", "not_your_turn", "invalid_ticket", "no_waitlist"];
      if (isOutdated.includes(refused()?.code ?? "")) progress = { kind: "idle" };
    },

    /** The same, after the shopper's orders have changed. */
    forgetLimit() {
      mistake = null;
      if (refused()?.code === "limit_reached") progress = { kind: "idle" };
    },
  };
}
