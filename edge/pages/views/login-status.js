// The lines under a login's button, which say how the last request went.
import { h, setText } from "../base/dom.js";
import { countdown } from "../base/format.js";
import { strings } from "../base/strings.js";
import { createReference } from "./reference.js";

/** @import { Outcome } from "../state/email-login.js" */

/** @param {Outcome["kind"]} kind */
function faultText(kind) {
  if (kind === "challengeFailed") return strings.refusals.challenge_failed;
  if (kind === "challengeUnavailable") return strings.refusals.challenge_unavailable;
  if (kind === "unanswered") return strings.noAnswer;
  return kind === "done" ? "" : strings.login.faults[kind];
}

export function createLoginStatus() {
  const message = h("p", { id: "login-status", class: "message", role: "status" });
  // Apart from the message, so that a screen reader does not read out every second.
  const wait = h("p", { class: "muted wait" });
  const reference = createReference();
  let waitUntilMs = 0;

  /** @param {string} text @param {"good" | "bad" | ""} [tone] @param {string} [code] */
  function say(text, tone = "", code) {
    waitUntilMs = 0;
    setText(message, text);
    message.className = `message ${tone}`;
    setText(wait, "");
    reference.show(code);
  }

  return {
    elements: [message, wait, reference.element],
    say,

    /** @param {Outcome} outcome */
    tell({ kind, waitMs, reference: code }) {
      say(faultText(kind) ?? "", "bad", code);
      if (waitMs) waitUntilMs = performance.now() + waitMs;
    },

    /** Call on every tick. */
    render() {
      if (!waitUntilMs) return;
      const leftMs = waitUntilMs - performance.now();
      if (leftMs > 0) setText(wait, strings.login.tryAgainIn(countdown(leftMs)));
      else say("");
    },
  };
}
