// Logging in by e-mail: first the address, then the code. Both steps are one form, because
// Turnstile's frame would start afresh if it moved.
import { onTick } from "../base/clock.js";
import { button, h, setText } from "../base/dom.js";
import { shop } from "../base/shop.js";
import { strings } from "../base/strings.js";
import { awaitCode, awaitedCode, forgetAwaitedCode } from "../state/awaited-code.js";
import { Challenge } from "../state/challenge.js";
import { logInWithCode, plainAddress, plainCode, sendCode } from "../state/email-login.js";
import { createLoginStatus } from "./login-status.js";

const SHORTEST_CODE = 6;

/** @param {string} label @param {Record<string, string>} attributes */
function field(label, attributes) {
  const input = h("input", {
    autocapitalize: "none",
    spellcheck: "false",
    "aria-describedby": "login-status",
    ...attributes,
  });
  return { input, element: h("label", { class: "field" }, label, input) };
}

/**
 * @param {object} page
 * @param {string} page.next
 * @param {string} page.knownAddress To start with.
 * @param {(isCodeStep: boolean) => void} page.onStep
 * @param {() => void} page.onLogin
 */
export function createEmailForm({ next, knownAddress, onStep, onLogin }) {
  const words = strings.login;
  const challenge = new Challenge();
  const status = createLoginStatus();
  /** The address whose code is asked for. Empty in the first step. */
  let sentTo = "";
  let isWorking = false;

  const address = field(words.address, { type: "email", name: "email", autocomplete: "email" });
  const code = field(words.code, {
    name: "code",
    inputmode: "numeric",
    autocomplete: "one-time-code",
  });
  const recipient = h("strong", { class: "address" });
  const intro = h("p", {}, words.sentTo, recipient, h("span", { class: "muted" }, words.orLink));
  const label = h("span");
  const submit = h("button", { type: "submit" }, label);
  // Whoever is refused a new code may still have a good one.
  const haveCode = button(words.haveCode, "secondary", () => {
    awaitCode(plainAddress(address.input.value), next);
    showStep(plainAddress(address.input.value));
  });
  const again = button(words.sendAgain, "plain", () => work(() => send(sentTo)));
  const another = button(words.anotherAddress, "plain", () => {
    if (isWorking) return;
    forgetAwaitedCode();
    showStep("");
  });
  const ways = h("div", { class: "ways" }, again, another);
  const element = h("form", { class: "stack", novalidate: "" }, intro, address.element);
  element.append(code.element, challenge.element, submit, ...status.elements, haveCode, ways);

  /** @param {string} email @param {boolean} [takesFocus] */
  function showStep(email, takesFocus = true) {
    sentTo = email;
    const isCodeStep = Boolean(email);
    address.element.hidden = isCodeStep;
    for (const part of [intro, code.element, ways]) part.hidden = !isCodeStep;
    haveCode.hidden = true;
    code.input.value = "";
    setText(recipient, email);
    setText(label, isCodeStep ? strings.logIn : words.send);
    status.say("");
    challenge.element.hidden = isCodeStep || challenge.state !== "started";
    // The token should be ready before the tap.
    if (!isCodeStep && shop.sign_in?.turnstile) challenge.prepare();
    onStep(isCodeStep);
    if (takesFocus) (isCodeStep ? code : address).input.focus();
  }

  /** One request at a time, so that a double tap sends one mail. @param {() => Promise<void>} act */
  async function work(act) {
    if (isWorking) return;
    /** @param {boolean} value */
    const mark = (value) => {
      isWorking = address.input.readOnly = value;
      submit.setAttribute("aria-disabled", String(value));
      label.classList.toggle("working", value);
    };
    mark(true);
    status.say("");
    await act();
    mark(false);
  }

  /** @param {string} email */
  async function send(email) {
    if (!/^\S+@\S+\.\S+$/.test(email)) return refuse(address.input, words.faults.badAddress);
    const outcome = await sendCode(email, next, challenge, (cause) =>
      status.say(cause === "checking" ? strings.steps.checking : words.crowded),
    );
    if (outcome.kind === "done") {
      const isRepeat = Boolean(sentTo);
      showStep(email);
      if (isRepeat) status.say(words.sentAgain, "good");
    } else {
      status.tell(outcome);
      haveCode.hidden = Boolean(sentTo) || outcome.kind === "badAddress";
    }
  }

  async function check() {
    const digits = plainCode(code.input.value);
    if (digits.length < SHORTEST_CODE) return refuse(code.input, words.shortCode);
    const outcome = await logInWithCode(sentTo, digits);
    if (outcome.kind === "done") return onLogin();
    if (outcome.kind === "wrongCode" || outcome.kind === "badAddress")
      return refuse(code.input, words.faults.wrongCode, outcome.reference);
    status.tell(outcome);
  }

  /** @param {HTMLInputElement} input @param {string} reason @param {string} [reference] */
  function refuse(input, reason, reference) {
    status.say(reason, "bad", reference);
    input.focus();
    if (input === code.input) input.select();
  }

  element.addEventListener("submit", (event) => {
    event.preventDefault();
    work(() => (sentTo ? check() : send(plainAddress(address.input.value))));
  });
  // What was said of one address is not true of the next.
  address.input.addEventListener("input", () => {
    haveCode.hidden = true;
    status.say("");
  });
  onTick(status.render);

  return {
    element,

    /**
     * Call once the form is in the page.
     * @param {boolean} isOnlyWay If not, a phone's keyboard must not open over the others.
     */
    start(isOnlyWay) {
      const awaited = awaitedCode()?.email ?? "";
      address.input.value = awaited || knownAddress;
      showStep(awaited, isOnlyWay || Boolean(awaited));
    },
  };
}
