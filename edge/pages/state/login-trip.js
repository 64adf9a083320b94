// The trip to a login page and back.
//
// It leaves the sale in the tab's history twice, with the login's pages between. So a page that has
// come back logged in steps back to where the shopper left, and Back then leaves the sale.
import { sleep } from "../base/pace.js";
import { recall, remember } from "../base/storage.js";

const KEY = "login-trip";
/** Browsers keep no more entries than this, and past it the steps cannot be counted. */
const LONGEST_HISTORY = 50;

/** @param {string} loginUrl */
export function leaveForLogin(loginUrl) {
  // This drops any entries ahead, so that the length tells where the page stands.
  history.pushState(null, "");
  remember("sessionStorage", KEY, { path: location.pathname, length: history.length - 1 });
  location.replace(loginUrl);
}

/** Resolves when the page should go on loading. @param {boolean} isLoggedIn */
export async function returnFromLogin(isLoggedIn) {
  const trip = recall("sessionStorage", KEY);
  const forget = () => remember("sessionStorage", KEY, null);
  forget();
  addEventListener("pageshow", ({ persisted }) => persisted && forget());

  const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (
    performance.getEntriesByType("navigation")
  );
  const isReturn = isLoggedIn && trip?.path === location.pathname && arrival?.type === "navigate";
  if (!isReturn || history.length <= trip.length || history.length >= LONGEST_HISTORY) return;
  history.go(trip.length - history.length);
  // In case the browser stays.
  await sleep(3000);
}
