// Picks the view for the address, once there is a key.
import { adminKey, forgetKey, keyEvents } from "./lib/key.js";
import { ask } from "./ui/dialog.js";
import { button, el, update } from "./ui/dom.js";
import { hasUnsavedInput } from "./ui/form.js";
import { errorBox, note, title } from "./ui/parts.js";
import { ignoreRepeatedPresses } from "./ui/presses.js";
import { newSalePage } from "./views/new-sale.js";
import { orderPage } from "./views/order.js";
import { ordersPage } from "./views/orders.js";
import { salePage } from "./views/sale.js";
import { salesPage } from "./views/sales.js";
import { askForNewKey, signInPage } from "./views/sign-in.js";
import { webhooksPage } from "./views/webhooks.js";

/** @import { Child } from "./ui/dom.js" */
/**
 * @typedef {object} Visit
 * @property {string} id
 * @property {string} tab
 * @property {URLSearchParams} query
 * @property {AbortSignal} signal Aborts when the operator leaves.
 */

/** @type {[path: RegExp, section: string, view: (visit: Visit) => Promise<Child[]>][]} */
const ROUTES = [
  [/^\/?$/, "Sales", salesPage],
  [/^\/new$/, "Sales", newSalePage],
  [/^\/sales\/([\w-]+)(?:\/(\w+))?$/, "Sales", salePage],
  [/^\/orders$/, "Orders", ordersPage],
  [/^\/orders\/([\w-]+)$/, "Orders", orderPage],
  [/^\/webhooks$/, "Webhooks", webhooksPage],
];
const SECTIONS = { Sales: "#/", Orders: "#/orders", Webhooks: "#/webhooks" };

const main = /** @type {HTMLElement} */ (document.getElementById("view"));
const nav = /** @type {HTMLElement} */ (document.getElementById("sections"));
let leaving = new AbortController();

async function show() {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  if (adminKey() === null) {
    update(nav);
    return present(signInPage(show));
  }
  const [path, search] = location.hash.slice(1).split("?");
  const [pattern, section, view] = ROUTES.find(([pattern]) => pattern.test(path)) ?? [];
  const links = Object.entries(SECTIONS).map(([name, href]) =>
    el("a", { href, "aria-current": name === section && "true" }, name),
  );
  update(
    nav,
    ...links,
    button("Sign out", () => unlessUnsaved(signOut), { class: "quiet" }),
  );
  if (!pattern || !view)
    return present([title("No such page"), note("The address is not one of the console's.")]);
  const [, id = "", tab = ""] = pattern.exec(path) ?? [];
  main.inert = true;
  const content = await view({ id, tab, query: new URLSearchParams(search), signal }).catch(
    failurePage,
  );
  if (!signal.aborted) present(content);
}

/** @param {unknown} error */
function failurePage(error) {
  const problem = errorBox();
  problem.show(error);
  return [
    title("This could not be shown"),
    problem.element,
    el("p", {}, button("Try again", show)),
  ];
}

/** @param {Child[]} content */
function present(content) {
  main.replaceChildren(el("div", { class: "stack" }, ...content));
  main.inert = false;
  const heading = main.querySelector("h1");
  document.title = `${heading?.textContent} · Doorbuster console`;
  scrollTo(0, 0);
  /** @type {HTMLElement | null} */ (main.querySelector("[data-first-focus]") ?? heading)?.focus({
    preventScroll: true,
  });
}

function signOut() {
  forgetKey();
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
keyEvents.addEventListener("refused", async () => {
  // The view stays behind the question, so that a half-filled form outlives a rotation of the key.
  await askForNewKey();
  if (adminKey() === null || !(hasUnsavedInput() || document.querySelector("dialog"))) show();
});
ignoreRepeatedPresses();
show();
