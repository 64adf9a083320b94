// Who is logged in. Nothing of one shopper stays in the browser for the next.
import { call } from "../base/api.js";
import { msUntil } from "../base/clock.js";
import { read, whenShownAgain } from "../base/pace.js";
import { hasLoginPage } from "../base/shop.js";
import { forgetAll, recall, remember } from "../base/storage.js";
import { forgetLinks } from "./link-store.js";

/** @import { Login } from "../types.js" */

/**
 * @typedef {object} Session
 * @property {Login | null} login
 * @property {string | null} loginUrl Where Log in leads, with the way back to this page.
 * @property {string | null} shopLoginUrl The same for the shop's own login, if it has one.
 */

/** @param {Login} login */
export const accountName = ({ name, email, buyer }) => name ?? email ?? buyer;

/**
 * Whether the shop's own login made it. The shop does not know a buyer who came by e-mail or
 * through a provider, and would log somebody else in.
 * @param {Login} login
 */
export const isFromShop = ({ buyer }) => !/^(email|oidc)_[\w-]{16,}$/.test(buyer);

/** Its cookie can go a moment before its time. @param {{expires_at: string}} login */
const hasRunOut = ({ expires_at }) => msUntil(expires_at) < 5000;

/** An address at the shop, with the way back. @param {string} address @param {string} path */
export function returningTo(address, path) {
  const url = new URL(address, location.href);
  url.searchParams.set("return_to", path);
  return url.href;
}

/**
 * @param {Promise<void>} [shopLoaded] For the first call, which runs beside the one for the shop.
 * @returns {Promise<Session>}
 */
export async function loadSession(shopLoaded) {
  const [answer] = await Promise.all([read("/api/me"), shopLoaded]);
  const { login_url } = answer.kind === "ok" ? answer.body : answer.problem;
  // An error's page is nothing to come back to.
  const path = /^\/(sales\/|orders)/.test(location.pathname) ? location.pathname : "/";
  const shopLoginUrl = login_url ? returningTo(login_url, path) : null;
  return {
    login: answer.kind === "ok" ? answer.body : null,
    loginUrl: hasLoginPage() ? `/login?${new URLSearchParams({ next: path })}` : shopLoginUrl,
    shopLoginUrl,
  };
}

/**
 * Drops what this tab kept for another shopper, or for one who logged out elsewhere. A visitor's
 * choice stays, and so does that of a shopper whose login only ran out.
 * @param {Session} session
 */
export function claimTab({ login }) {
  const owner = recall("sessionStorage", "owner");
  if (owner && (login ? login.buyer !== owner.buyer : !hasRunOut(owner)))
    forgetAll("sessionStorage");
  if (login)
    remember("sessionStorage", "owner", { buyer: login.buyer, expires_at: login.expires_at });
}

/**
 * Ends the login here, and then at the shop. False if the edge did not answer.
 * @param {Login} login
 * @param {string} [next] The path to end on.
 */
export async function logOut({ logout_url }, next) {
  const answer = await call("DELETE", "/session");
  if (answer.kind !== "ok") return false;
  forgetAll("sessionStorage");
  forgetAll("localStorage");
  await forgetLinks();
  // Only a sale's page is of use to whoever comes next.
  const path = next ?? (location.pathname.startsWith("/sales/") ? location.pathname : "/");
  location.replace(logout_url ? returningTo(logout_url, path) : path);
  return true;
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
    if (!login && (!session.login || hasRunOut(session.login))) return;
    if (login?.buyer === session.login?.buyer) session.login = login;
    else location.reload();
  });
}
