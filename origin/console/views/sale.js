// One sale: its heading, its actions and its tabs. It is polled on every tab, so that the charts
// run on.
import { admin, ApiError } from "../lib/api.js";
import { period } from "../lib/format.js";
import { may } from "../lib/me.js";
import { poll } from "../lib/poll.js";
import { Timeline } from "../lib/timeline.js";
import { localZone, periodIn, zoneOf } from "../lib/zone.js";
import { el, update } from "../ui/dom.js";
import { banner, bar, code, errorBox, note, title } from "../ui/parts.js";
import { problemFlag } from "./checklist.js";
import { draftBanner, shopperLink, statusBadges } from "./publish.js";
import { saleActions } from "./sale-actions.js";
import { findTab, tabLinks } from "./sale-tabs.js";

/** @import { Visit } from "../main.js" */
/** @import { Sale } from "../lib/types.js" */

/**
 * What a tab gets.
 * @typedef {object} OpenSale
 * @property {Sale} sale The latest that is known.
 * @property {Timeline} timeline
 * @property {Visit} visit Its signal also aborts when the sale is found to be deleted.
 * @property {(draw: (sale: Sale) => void) => void} watch Draws now, and after each poll or change.
 * @property {(sale: Sale) => void} accept Takes the answer to a change.
 */

const POLL_MS = 2000;

let timeline = new Timeline("");

/** Gives null if there is no such sale. @param {Visit} visit @returns {Promise<Sale | null>} */
async function read({ id, signal }) {
  const [sale, figures] = await Promise.all([
    admin("GET", ["sales", id], { signal }).catch((error) => {
      if (error instanceof ApiError && error.code === "not_found") return null;
      throw error;
    }),
    may("get_live_figures") && admin("GET", ["metrics"], { signal }),
  ]);
  if (!sale || !figures) return sale;
  // A deleted sale's id can be used again.
  if (timeline.saleId !== id || timeline.last?.sale.created_at !== sale.created_at) {
    timeline = new Timeline(id);
  }
  timeline.add(Date.now(), sale, figures);
  return sale;
}

/** @param {Sale} sale @param {Visit} visit @returns {OpenSale} */
function follow(sale, visit) {
  /** @type {((sale: Sale) => void)[]} */
  const watchers = [];
  /** @type {OpenSale} */
  const open = {
    sale,
    timeline,
    visit,
    watch(draw) {
      watchers.push(draw);
      draw(open.sale);
    },
    accept(sale) {
      // A poll that left before a change can arrive after it.
      if (sale.version >= open.sale.version) open.sale = sale;
      for (const draw of watchers) draw(open.sale);
    },
  };
  return open;
}

/** @param {Sale} sale */
function heading(sale) {
  const zone = zoneOf(sale);
  return el(
    "div",
    {},
    el("div", { class: "titled" }, title(sale.title), statusBadges(sale)),
    note(code(sale.id), ` · ${period(sale.starts_at, sale.ends_at)}`),
    zone !== localZone && note(periodIn(sale.starts_at, sale.ends_at, zone)),
  );
}

/** @param {string} name @param {string} why */
const nothingHere = (name, why) => [
  title(name),
  banner("warn", `${why} `, el("a", { href: "#/" }, "See all sales")),
];

/** @param {Visit} visit */
export async function salePage(visit) {
  const tab = findTab(visit.tab);
  const first = await read(visit);
  if (!first) {
    return nothingHere("No such sale", `There is no sale ${visit.id}. It may have been deleted.`);
  }
  const deleted = new AbortController();
  const signal = AbortSignal.any([visit.signal, deleted.signal]);
  const open = follow(first, { ...visit, signal });

  const head = el("div");
  const tabs = el("nav", { class: "tabs", "aria-label": "Sale" });
  const draft = el("div", { role: "status" });
  const stale = errorBox("These figures may be out of date. The console keeps trying.");
  const refused = errorBox();
  open.watch((sale) => {
    update(head, bar(heading(sale), ...saleActions(open, refused.show)));
    update(tabs, ...tabLinks(sale, tab));
    update(draft, draftBanner(sale));
  });
  const page = el(
    "div",
    { class: "stack" },
    el("div", {}, head, shopperLink(open)),
    tabs,
    stale.element,
    refused.element,
    draft,
    tab.path !== "checklist" && problemFlag(open),
    ...(await tab.view(open)),
  );

  async function refresh() {
    const sale = await read(open.visit);
    if (sale?.created_at === first?.created_at) return open.accept(/** @type {Sale} */ (sale));
    deleted.abort();
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    page.replaceChildren(...nothingHere(open.sale.title, "This sale has been deleted."));
  }
  poll(refresh, { everyMs: POLL_MS, signal, onOutcome: stale.show });
  return [page];
}
