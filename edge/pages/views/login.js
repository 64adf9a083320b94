// The ways to the shop's login page.
import { h, onPlainClick } from "../base/dom.js";
import { strings } from "../base/strings.js";
import { leaveForLogin } from "../state/login-trip.js";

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
