import { call } from "../base/api.js";
import { msUntil } from "../base/clock.js";
import { h } from "../base/dom.js";
import { read, whenShownAgain } from "../base/pace.js";
import { strings } from "../base/strings.js";

/** @typedef {{buyer: string, name: string | null, groups: string[], expires_at: string}} Login */
/** @typedef {{login: Login | null, loginUrl: string | null}} Session */

/** @returns {Promise<Session>} */
export async function loadSession() {
  const answer = await read("/api/me");
  const base = (answer.kind === "ok" ? answer.body : answer.problem).login_url;
  let loginUrl = null;
  if (base) {
    const url = new URL(base, location.href);
    url.searchParams.set("return_to", location.pathname);
    loginUrl = url.href;
  }
  return { login: answer.kind === "ok" ? answer.body : null, loginUrl };
}

/**
 * Tabs share one cookie, so another tab can log in, log out or renew for this one.
 * @param {Session} session
 */
export function followOtherTabs(session) {
  whenShownAgain(async () => {
    const answer = await call("GET", "/api/me");
    if (answer.kind === "undecided") return;
    const login = answer.kind === "ok" ? answer.body : null;
    // A login that only ran out is left as it is, since the sale page may still renew it.
    if (!login && (!session.login || msUntil(session.login.expires_at) < 5000)) return;
    if (login?.buyer === session.login?.buyer) session.login = login;
    else location.reload();
  });
}

/** @param {Session} session @param {string} label */
export function loginButton({ loginUrl }, label) {
  return loginUrl
    ? h("a", { class: "button", href: loginUrl }, label)
    : h("p", { class: "note" }, strings.noLogin);
}
