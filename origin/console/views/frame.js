// What is on every page: the sections, the search box, who is signed in, and the alerts.
import { trimmed, words } from "../lib/format.js";
import { may, me } from "../lib/me.js";
import { button, el, update } from "../ui/dom.js";
import { input } from "../ui/fields.js";
import { clearToast } from "../ui/toast.js";
import { watchAlerts } from "./alerts.js";

const SECTIONS = [
  { name: "Sales", href: "#/", needs: "list_sales" },
  { name: "Orders", href: "#/orders", needs: "list_orders" },
  { name: "Mails", href: "#/mails", needs: "list_mails" },
  { name: "Webhooks", href: "#/webhooks", needs: "list_webhooks" },
  { name: "Activity", href: "#/activity", needs: "list_activity" },
  { name: "Staff", href: "#/staff", needs: "list_staff" },
];

const [nav, finder, person, alerts] = ["sections", "finder", "person", "alerts"].map(
  (id) => /** @type {HTMLElement} */ (document.getElementById(id)),
);

/** @type {AbortController | null} It aborts on signing out. */
let signedIn = null;

/** @param {(hash: string) => void} go */
function searchForm(go) {
  const box = input("", {
    "aria-label": "Search for an order or a buyer",
    placeholder: "Order, e-mail or reference",
    enterkeyhint: "search",
    autocapitalize: "none",
  });
  const form = el("form", { role: "search" }, box, el("button", { type: "submit" }, "Search"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const q = trimmed(box.value);
    if (q === "") box.focus();
    else go(`#/search?${new URLSearchParams({ q })}`);
  });
  return form;
}

function signedInAs() {
  const { name, role } = me();
  if (role === "owner") return el("p", {}, el("b", {}, "Owner"));
  return el("p", { title: name }, el("b", {}, el("bdi", {}, name)), el("small", {}, words(role)));
}

/**
 * @param {object} options
 * @param {string} options.section
 * @param {string} options.searched What the search box shows.
 * @param {(hash: string) => void} options.go
 * @param {() => void} options.signOut
 */
export function showFrame({ section, searched, go, signOut }) {
  if (!signedIn) {
    signedIn = new AbortController();
    update(person, signedInAs(), button("Sign out", signOut, { class: "quiet" }));
    update(finder, may("search") && searchForm(go));
    if (may("list_alerts")) watchAlerts(alerts, signedIn.signal);
  }
  const links = SECTIONS.filter(({ needs }) => may(needs)).map(({ name, href }) =>
    el("a", { href, "aria-current": name === section && "true" }, name),
  );
  update(nav, ...links);
  const box = finder.querySelector("input");
  if (box) box.value = searched;
}

export function clearFrame() {
  signedIn?.abort();
  signedIn = null;
  for (const part of [nav, finder, person, alerts]) part.replaceChildren();
  clearToast();
}
