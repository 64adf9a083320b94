// Picks the view for the address, once someone is signed in.
import { admin, ApiError } from "./lib/api.js";
import { adminKey, keepKey, keyEvents } from "./lib/key.js";
import { isKnown, may, me, setMe } from "./lib/me.js";
import { recall, remember } from "./lib/place.js";
import { ask } from "./ui/dialog.js";
import { el } from "./ui/dom.js";
import { hasUnsavedInput } from "./ui/form.js";
import { ignoreRepeatedPresses } from "./ui/presses.js";
import { activityPage } from "./views/activity.js";
import { buyerPage } from "./views/buyer.js";
import { failurePage, noSuchPage, outsideRolePage } from "./views/dead-ends.js";
import { clearFrame, showFrame } from "./views/frame.js";
import { mailsPage } from "./views/mails.js";
import { newSalePage } from "./views/new-sale.js";
import { orderPage } from "./views/order.js";
import { ordersPage } from "./views/orders.js";
import { salePage } from "./views/sale.js";
import { salesPage } from "./views/sales.js";
import { searchPage } from "./views/search.js";
import { askForNewKey, signInPage } from "./views/sign-in.js";
import { staffPage } from "./views/staff.js";
import { webhooksPage } from "./views/webhooks.js";

/** @import { Child } from "./ui/dom.js" */
/**
 * @typedef {object} Visit
 * @property {string} id
 * @property {string} tab
 * @property {URLSearchParams} query
 * @property {AbortSignal} signal Aborts when the operator leaves.
 */

/**
 * `needs` is the operation without which the view is of no use.
 * @type {[path: RegExp, section: string, needs: string, view: (visit: Visit) => Promise<Child[]>][]}
 */
const ROUTES = [
  [/^\/?$/, "Sales", "list_sales", salesPage],
  [/^\/new$/, "Sales", "create_sale", newSalePage],
  [/^\/sales\/([\w-]+)(?:\/(\w+))?$/, "Sales", "get_sale", salePage],
  [/^\/orders$/, "Orders", "list_orders", ordersPage],
  [/^\/orders\/([\w-]+)$/, "Orders", "get_order", orderPage],
  [/^\/search$/, "", "search", searchPage],
  [/^\/buyer$/, "", "get_buyer", buyerPage],
  [/^\/mails$/, "Mails", "list_mails", mailsPage],
  [/^\/webhooks$/, "Webhooks", "list_webhooks", webhooksPage],
  [/^\/activity$/, "Activity", "list_activity", activityPage],
  [/^\/staff$/, "Staff", "list_staff", staffPage],
];

const KEY_REFUSED =
  "Your key no longer works, so you were signed out. Ask the owner for a new one.";

const main = /** @type {HTMLElement} */ (document.getElementById("view"));
let leaving = new AbortController();

/** Ends the view that is shown, and gives the next one's signal. */
function leaveView() {
  leaving.abort();
  leaving = new AbortController();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  return leaving.signal;
}

async function show() {
  const signal = leaveView();
  if (adminKey() === null) return present(signInPage(show));
  main.inert = true;
  const content = await viewForAddress(signal).catch((error) =>
    error instanceof ApiError && error.code === "forbidden"
      ? outsideRolePage()
      : failurePage(error, show),
  );
  if (!signal.aborted) present(content);
}

/** @param {AbortSignal} signal */
async function viewForAddress(signal) {
  if (!isKnown()) setMe(await admin("GET", ["me"], { signal }));
  const [path, ...search] = location.hash.slice(1).split("?");
  const query = new URLSearchParams(search.join("?"));
  const [pattern, section = "", needs = "", view] = ROUTES.find(([it]) => it.test(path)) ?? [];
  showFrame({
    section,
    searched: query.get("q") ?? "",
    go,
    signOut: () => unlessUnsaved(signOut),
  });
  if (!pattern || !view) return noSuchPage();
  if (!may(needs)) return outsideRolePage();
  const [, id = "", tab = ""] = pattern.exec(path) ?? [];
  return view({ id, tab, query, signal });
}

/** Draws the view afresh even if the address is the present one. @param {string} hash */
function go(hash) {
  if (new URL(hash, location.href).href === location.href) show();
  else location.hash = hash;
}

/** @param {Child[]} content */
function present(content) {
  main.replaceChildren(el("div", { class: "stack" }, ...content));
  main.inert = false;
  const heading = main.querySelector("h1");
  document.title = `${heading?.textContent} · Doorbuster console`;
  scrollTo(0, recall("scroll") ?? 0);
  /** @type {HTMLElement | null} */ (main.querySelector("[data-first-focus]") ?? heading)?.focus({
    preventScroll: true,
  });
}

/** Leaves nothing of the last person: not their work, nor their search, which is in the address. */
function forgetPerson() {
  leaveView();
  sessionStorage.clear();
  setMe(null);
  clearFrame();
  main.replaceChildren();
  history.replaceState(null, "", "#/");
}

/** @param {string} [why] */
function signOut(why) {
  forgetPerson();
  present(signInPage(show, why));
}

/** The owner's key may only have been rotated, so the owner's half-filled form waits for the new one. */
async function onKeyRefused() {
  const hasWork = hasUnsavedInput() || document.querySelector("dialog") !== null;
  if (me().role !== "owner" || !hasWork) return signOut(KEY_REFUSED);
  const person = await askForNewKey();
  if (!person) return signOut();
  if (person.role === "owner") return keepKey(person.key);
  forgetPerson();
  keepKey(person.key);
  show();
}

/** @param {() => void} leave */
async function unlessUnsaved(leave) {
  const question = {
    title: "Leave without saving?",
    text: "What you typed here will be lost.",
    label: "Leave",
    back: "Stay",
    danger: true,
  };
  if (!hasUnsavedInput() || (await ask({ ...question, submit() {} }))) leave();
}

addEventListener("hashchange", ({ oldURL, newURL }) => {
  const place = history.state;
  if (hasUnsavedInput()) history.replaceState(null, "", oldURL);
  unlessUnsaved(() => {
    history.replaceState(place, "", newURL);
    show();
  });
});
addEventListener("beforeunload", (event) => {
  if (hasUnsavedInput()) event.preventDefault();
});
// The browser would restore the position before the view has its rows.
history.scrollRestoration = "manual";
main.addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.closest("a")) remember("scroll", scrollY);
});
keyEvents.addEventListener("refused", onKeyRefused);
ignoreRepeatedPresses();
show();
