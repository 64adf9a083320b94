// One sale: its heading, its actions and its tabs. It is polled on every tab, so that the charts
// run on.
import { admin } from "../lib/api.js";
import { period } from "../lib/format.js";
import { poll } from "../lib/poll.js";
import { Timeline } from "../lib/timeline.js";
import { el, update } from "../ui/dom.js";
import { bar, code, errorBox, note, saleBadges, title } from "../ui/parts.js";
import { auditTab } from "./audit.js";
import { blockedTab } from "./blocked.js";
import { entriesTab } from "./entries.js";
import { itemsTab } from "./items.js";
import { lineTab } from "./line.js";
import { liveTab } from "./live.js";
import { ordersTab } from "./orders.js";
import { saleActions } from "./sale-actions.js";
import { settingsTab } from "./settings.js";

/** @import { Visit } from "../main.js" */
/** @import { Sale } from "../lib/types.js" */
/** @import { Child } from "../ui/dom.js" */

/**
 * What a tab gets.
 * @typedef {object} OpenSale
 * @property {Sale} sale The latest that is known.
 * @property {Timeline} timeline
 * @property {Visit} visit
 * @property {(draw: (sale: Sale) => void) => void} watch Draws now, and after each poll or change.
 * @property {(sale: Sale) => void} accept Takes the answer to a change.
 */

const POLL_MS = 2000;

/**
 * @typedef {object} Tab
 * @property {string} path
 * @property {(sale: Sale) => string | false} name False hides the tab.
 * @property {(open: OpenSale) => Child[] | Promise<Child[]>} view
 */

/** @type {Tab[]} */
const TABS = [
  { path: "", name: () => "Live", view: liveTab },
  { path: "line", name: (sale) => sale.mode === "waiting_room" && "Line", view: lineTab },
  { path: "items", name: () => "Items", view: itemsTab },
  { path: "orders", name: () => "Orders", view: ordersTab },
  {
    path: "entries",
    name: (sale) => (sale.draw ? "Draw" : (sale.waitlist || sale.entries > 0) && "Waitlist"),
    view: entriesTab,
  },
  { path: "blocked", name: () => "Blocked", view: blockedTab },
  { path: "audit", name: () => "Audit", view: auditTab },
  { path: "settings", name: () => "Settings", view: settingsTab },
];

let timeline = new Timeline("");

/** @param {Visit} visit */
export async function salePage(visit) {
  const { id, signal } = visit;
  const tab = TABS.find(({ path }) => path === visit.tab);
  if (!tab) throw new Error(`a sale has no tab "${visit.tab}"`);
  if (timeline.saleId !== id) timeline = new Timeline(id);

  /** @returns {Promise<Sale>} */
  async function read() {
    const [sale, figures] = await Promise.all([
      admin("GET", ["sales", id], { signal }),
      admin("GET", ["metrics"], { signal }),
    ]);
    timeline.add(Date.now(), sale, figures);
    return sale;
  }

  /** @type {((sale: Sale) => void)[]} */
  const watchers = [];
  /** @type {OpenSale} */
  const open = {
    sale: await read(),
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

  const head = el("div");
  const tabs = el("nav", { class: "tabs", "aria-label": "Sale" });
  const stale = errorBox("These figures may be out of date. The console keeps trying.");
  const refused = errorBox();
  open.watch((sale) => {
    const about = note(code(sale.id), ` · ${period(sale.starts_at, sale.ends_at)}`);
    const heading = el(
      "div",
      {},
      el("div", { class: "titled" }, title(sale.title), saleBadges(sale)),
      about,
    );
    update(head, bar(heading, ...saleActions(open, refused.show)));
    const links = TABS.map(({ path, name }) => {
      const text = name(sale);
      return (
        text &&
        el(
          "a",
          {
            href: `#/sales/${id}${path && `/${path}`}`,
            "aria-current": path === tab.path && "page",
          },
          text,
        )
      );
    });
    update(tabs, ...links);
  });
  const content = await tab.view(open);
  poll(() => read().then(open.accept), { everyMs: POLL_MS, signal, onOutcome: stale.show });
  return [head, tabs, stale.element, refused.element, ...content];
}
