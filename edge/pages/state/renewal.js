// Renews a login that would lapse before the start, by a trip through the shop's login page. One
// that outlasts the start is left alone, since a shop that is down would strand the shopper.
import { msUntil } from "../base/clock.js";
import { hasLoginPage } from "../base/shop.js";
import { opensAt } from "./phase.js";
import { isFromShop } from "./session.js";

/** @import { Sale } from "../types.js" */
/** @import { Session } from "./session.js" */

// The first trip leaves time to type a password. The second is for shops whose tokens last only
// minutes.
const LEADS_MS = [15 * 60_000, 60_000];
// Any later, and the trip itself could cost the shopper the start.
const LATEST_MS = 3000;
// Spreads the crowd's trips, which the shop has to serve.
const share = 0.5 + Math.random() / 2;

/** A shopper is warned of a login that leaves less time than this to buy. */
const ENOUGH_MS = 10 * 60_000;

/** Where this very login can be renewed. @param {Session} session */
export function renewalUrl({ login, loginUrl, shopLoginUrl }) {
  if (login && isFromShop(login)) return shopLoginUrl;
  return hasLoginPage() ? loginUrl : null;
}

/**
 * Whether to offer the trip, and leave the choice to the shopper.
 * @param {Session} session
 * @param {Sale} sale
 */
export function lapsesSoon(session, sale) {
  const { login } = session;
  if (!login || !renewalUrl(session)) return false;
  const startMs = Math.max(0, msUntil(opensAt(sale, login)));
  const neededMs = Math.min(startMs + ENOUGH_MS, msUntil(sale.ends_at));
  const leftMs = msUntil(login.expires_at);
  return startMs < LEADS_MS[0] && leftMs > 0 && leftMs < neededMs;
}

/** @param {Session} session @param {Sale} sale */
export function renewIfDue({ login, shopLoginUrl }, sale) {
  if (!login || !shopLoginUrl || !isFromShop(login)) return;
  const start = opensAt(sale, login);
  if (Date.parse(login.expires_at) > Date.parse(start) + LATEST_MS) return;
  const leftMs = msUntil(start);
  if (leftMs < LATEST_MS) return;

  // Trips are counted, because the new token may be too short as well.
  const key = `renewed ${sale.id} ${start} ${login.buyer}`;
  try {
    if (
      LEADS_MS.filter((lead) => leftMs <= lead * share).length <=
      Number(sessionStorage.getItem(key))
    )
      return;
    sessionStorage.setItem(key, String(LEADS_MS.filter((lead) => leftMs <= lead).length));
  } catch {
    // With nowhere to count trips, making one could start a loop.
    return;
  }
  location.replace(shopLoginUrl);
}
