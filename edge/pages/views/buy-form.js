// The form of a sale. Its one button buys, enters the draw or joins the waitlist, or says why it
// cannot.
import { msUntil } from "../base/clock.js";
import { button, h, region, setText } from "../base/dom.js";
import { count, dateTime, duration } from "../base/format.js";
import { isDurable } from "../state/link-store.js";
import { refusalText } from "./parts.js";
import { accessOf, isOutsider, isOver, phaseOf } from "../state/phase.js";
import { createPicker } from "./picker.js";
import { loginButton } from "../state/session.js";
import { strings } from "../base/strings.js";

/** @import { Line, Sale } from "../types.js" */
/** @import { Asker, Progress } from "../state/asker.js" */

const PAUSE_BETWEEN_CLICKS_MS = 1500;

/**
 * @param {Sale} sale The sale as it is at first.
 * @param {import("../state/session.js").Session} session
 * @param {Asker} asker
 * @param {Record<string, ((lines: Line[]) => void) | undefined>} actions By the button's state.
 */
export function createBuyForm(sale, session, asker, actions) {
  /** @type {Progress} */
  let progress = { kind: "idle" };
  let mistake = "";
  let restUntilMs = 0;

  const picker = createPicker(sale, () => {
    mistake = "";
    render();
  });
  // `aria-disabled` leaves the button focusable, so that a keyboard can wait on it for the start.
  const submit = h("button", { type: "submit" });
  const action = h("div");
  const updateAction = region(action);
  const message = h("p", { class: "message", role: "status" });
  const stop = button(strings.stopTrying, "plain", () => (asker.givenUp = true));
  const access = h("p", { class: "note" });
  const terms = h("p", { class: "terms" });
  const others = h("a", { class: "plain", href: "/" }, strings.allSales);
  const element = h(
    "form",
    { novalidate: "" },
    picker.element,
    h("div", { class: "dock" }, picker.total, asker.challenge.element, action, message, stop),
    access,
    terms,
    others,
  );

  const loggedOut = () =>
    !session.login || progress.kind === "logged_out" || msUntil(session.login.expires_at) <= 0;
  const canAct = () =>
    state() in actions && progress.kind !== "working" && performance.now() >= restUntilMs;

  /** @returns {keyof typeof strings.buttons} */
  function state() {
    const phase = phaseOf(sale, session.login);
    if (
      !isOver(sale) &&
      session.login &&
      accessOf(sale) === "invited" &&
      isOutsider(sale, session.login)
    )
      return "not_invited";
    if (phase !== "open" && phase !== "sold_out" && phase !== "all_held") return phase;
    if (sale.draw) return "enter";
    if (progress.kind === "refused" && progress.problem.waitlist) return "join";
    const gone = picker.chosen().filter((item) => item.available === 0);
    if (phase === "open" && !gone.length) return "buy";
    if (sale.waitlist_open) return "join";
    if (sale.waitlist && sale.waiting >= sale.waitlist_size) return "queue_full";
    if (gone.length < picker.chosen().length) return "partly_gone";
    return (gone.length ? gone.every((item) => item.may_return) : phase === "all_held")
      ? "all_held"
      : "sold_out";
  }

  function messageText() {
    if (mistake) return mistake;
    if (progress.kind === "logged_out")
      return progress.linkKept ? strings.logInForResult : strings.loginLapsed;
    if (progress.kind === "working") {
      const text = navigator.onLine ? strings.steps[progress.step] : strings.steps.offline;
      return text && !isDurable() ? `${text} ${strings.noStorage}` : text;
    }
    const hint = strings.hints[state()] ?? "";
    if (progress.kind !== "refused") return hint;
    return progress.problem.code === "sold_out"
      ? `${refusalText(progress.problem)} ${hint}`.trim()
      : refusalText(progress.problem);
  }

  function accessText() {
    const kind = accessOf(sale);
    if (!kind || isOver(sale)) return "";
    const who = !session.login
      ? "visitor"
      : isOutsider(sale, session.login)
        ? "outsider"
        : "member";
    return strings.access[kind][who](dateTime(sale.public_from ?? sale.ends_at));
  }

  /** @param {string} current */
  function loginLabel(current) {
    if (sale.draw) return isOver(sale) ? strings.logInForEntry : strings.logInToEnter;
    return current === "join" ? strings.logInToJoin : strings.logInToBuy;
  }

  function render() {
    const current = state();
    const step = progress.kind === "working" && progress.step;
    const linkKept = progress.kind === "logged_out" && progress.linkKept;
    const needsLogin = !step && loggedOut() && (linkKept || current !== "ended");
    const label = linkKept ? strings.logIn : loginLabel(current);
    updateAction(needsLogin && label, () => [needsLogin ? loginButton(session, label) : submit]);

    const working = sale.draw || current === "join" ? strings.sending : strings.buying;
    setText(submit, step ? working : strings.buttons[current]);
    submit.setAttribute("aria-disabled", String(!canAct()));
    submit.classList.toggle("working", Boolean(step));
    picker.element.disabled = Boolean(step);
    setText(message, messageText());
    message.classList.toggle("bad", Boolean(mistake) || progress.kind === "refused");
    stop.hidden = step !== "crowded" && step !== "checking";
    others.hidden = !["sold_out", "not_invited", "drawn", "ended"].includes(current);
    setText(access, accessText());
    const words = sale.draw ? strings.draw.terms : strings.terms;
    const limit = count(sale.limit_per_buyer);
    setText(terms, isOver(sale) ? "" : words(limit, duration(sale.pay_within_seconds)));

    // The token should be ready before the click.
    if (isOver(sale)) asker.challenge.element.hidden = true;
    else if (
      sale.turnstile &&
      !element.hidden &&
      !step &&
      !loggedOut() &&
      current !== "not_invited"
    )
      asker.challenge.prepare();
  }

  element.addEventListener("submit", (event) => {
    event.preventDefault();
    if (!canAct() || loggedOut()) return;
    const lines = picker.lines();
    mistake = typeof lines === "string" ? lines : "";
    if (typeof lines !== "string") actions[state()]?.(lines);
    render();
  });

  return {
    element,
    render,
    focus: () => submit.focus(),

    /** Says whether this ends the work of a click. @param {Progress} next */
    show(next) {
      const finished = progress.kind === "working" && next.kind !== "working";
      if (finished) restUntilMs = performance.now() + PAUSE_BETWEEN_CLICKS_MS;
      progress = next;
      return finished;
    },

    /** @param {Sale} current */
    update(current) {
      const returned = current.items.some(
        (item, index) => item.available && !sale.items[index]?.available,
      );
      // A refusal that has stopped being true would keep the shopper from trying again.
      if (progress.kind === "refused") {
        const { code } = progress.problem;
        const stockChanged = returned || current.waitlist_open !== sale.waitlist_open;
        if (code === "sold_out" ? stockChanged : code === sale.status && code !== current.status)
          progress = { kind: "idle" };
      }
      sale = current;
      picker.update(current);
    },
  };
}
