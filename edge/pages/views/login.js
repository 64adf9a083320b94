// The controls that log in and out.
import { button, h, onPlainClick } from "../base/dom.js";
import { hasLoginPage } from "../base/shop.js";
import { strings } from "../base/strings.js";
import { leaveForLogin } from "../state/login-trip.js";
import { logOut } from "../state/session.js";

/** @import { Child } from "../base/dom.js" */

/** @param {string} href @param {string} className @param {Child[]} children */
export function loginLink(href, className, ...children) {
  const link = h("a", { class: className, href }, ...children);
  onPlainClick(link, () => leaveForLogin(href));
  return link;
}

/** @param {import("../state/session.js").Session} session @param {Child[]} children */
export function loginButton({ loginUrl }, ...children) {
  return loginUrl
    ? loginLink(loginUrl, "button", ...children)
    : h("p", { class: "note" }, strings.noLogin);
}

/** @param {import("../types.js").Login} login @param {string} className */
export function logOutButton(login, className) {
  return button(strings.logOut, className, async () => {
    if (!(await logOut(login))) alert(strings.logOutFailed);
  });
}

/**
 * Logs out, so that another account can log in and come back to this page.
 * @param {import("../state/session.js").Session} session
 */
export function switchAccountButton({ login, loginUrl }) {
  if (!login || !loginUrl) return null;
  // A shop's logout was only ever asked to return to a plain path.
  const next = hasLoginPage() && !login.logout_url ? loginUrl : location.pathname;
  return button(strings.login.switchAccount, "", async () => {
    if (!(await logOut(login, next))) alert(strings.logOutFailed);
  });
}
