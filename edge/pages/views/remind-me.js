// "Remind me", under the button of a sale that has not started.
import { msUntil } from "../base/clock.js";
import { h, setText } from "../base/dom.js";
import { shop } from "../base/shop.js";
import { strings } from "../base/strings.js";
import { leaveForLogin } from "../state/login-trip.js";
import { Reminder } from "../state/reminder.js";
import { createReference } from "./reference.js";

/** @param {import("../state/reminder.js").Fault} fault */
function faultText(fault) {
  if (fault === "unanswered") return strings.noAnswer;
  return fault === "loggedOut" ? strings.loginLapsed : strings.reminder.faults[fault];
}

/**
 * Null for a shop that sends no mail.
 * @param {import("../types.js").Sale} sale
 * @param {import("../state/session.js").Session} session
 */
export function createRemindMe(sale, session) {
  if (!shop.sign_in?.email) return null;
  const words = strings.reminder;
  const reminder = new Reminder(sale, session.login);
  const label = h("span");
  const toggle = h("button", { type: "button" }, label);
  const message = h("p", { role: "status" });
  const reference = createReference();
  const element = h(
    "div",
    { class: "actions reminder", hidden: "" },
    message,
    reference.element,
    toggle,
  );

  toggle.addEventListener("click", () => {
    const { login, loginUrl } = session;
    const needsLogin = !login || msUntil(login.expires_at) <= 0 || reminder.fault === "loggedOut";
    if (needsLogin && loginUrl) {
      if (!reminder.isSet) reminder.wish();
      leaveForLogin(loginUrl);
    } else if (reminder.isSet) {
      reminder.unset();
    } else {
      reminder.set();
    }
  });

  return {
    element,

    /** @param {boolean} isUpcoming For this shopper. */
    render(isUpcoming) {
      const { login } = session;
      const { isSet, fault } = reminder;
      toggle.hidden = Boolean(login && !login.email);
      element.hidden = !isUpcoming || (toggle.hidden && !fault);
      toggle.className = isSet ? "plain" : "secondary";
      setText(label, isSet ? words.undo : words.set);
      label.classList.toggle("working", reminder.isWorking);
      reference.show(fault && reminder.reference);
      message.className = fault ? "message bad" : "message good";
      setText(message, fault ? faultText(fault) : isSet ? words.isSet(login?.email ?? "") : "");
    },
  };
}
