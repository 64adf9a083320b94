// What the link in a code's mail shows. Mail scanners open links and run their scripts, so only a
// tap spends it. And anyone can pass their own link on, so it says whose account it opens.
import { onTick } from "../base/clock.js";
import { button, h } from "../base/dom.js";
import { strings } from "../base/strings.js";
import { logInWithCode } from "../state/email-login.js";
import { accountName } from "../state/session.js";
import { createLoginStatus } from "./login-status.js";

/**
 * @param {import("../state/mail-link.js").MailLink} link
 * @param {object} page
 * @param {import("../types.js").Login | null} page.login
 * @param {() => void} page.onLogin
 * @param {(isSpent: boolean) => void} page.onLeave The shopper wants another way in.
 */
export function mailLinkCard({ email, code }, { login, onLogin, onLeave }) {
  const words = strings.login;
  const status = createLoginStatus();
  const label = h("span", {}, strings.logIn);
  const confirm = h("button", { type: "button" }, label);
  const renew = button(words.newCode, "", () => onLeave(true));
  renew.hidden = true;

  confirm.addEventListener("click", async ({ isTrusted }) => {
    if (!isTrusted || label.classList.contains("working")) return;
    label.classList.add("working");
    status.say("");
    const outcome = await logInWithCode(email, code);
    if (outcome.kind === "done") return onLogin();
    label.classList.remove("working");
    if (outcome.kind !== "wrongCode" && outcome.kind !== "badAddress") return status.tell(outcome);
    status.say(words.spentLink, "bad", outcome.reference);
    confirm.hidden = true;
    renew.hidden = false;
    renew.focus();
  });
  onTick(status.render);

  const replaced = login && login.email !== email && words.replaces(accountName(login));
  return h(
    "div",
    { class: "stack" },
    h("p", {}, words.linkFor, h("strong", { class: "address" }, email)),
    replaced && h("p", { class: "note bad" }, replaced),
    confirm,
    ...status.elements,
    renew,
    button(words.notMine, "plain", () => onLeave(false)),
  );
}
