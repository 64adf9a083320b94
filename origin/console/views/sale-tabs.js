// A sale's tabs, and who sees each.
import { ApiError } from "../lib/api.js";
import { may } from "../lib/me.js";
import { el } from "../ui/dom.js";
import { auditTab } from "./audit.js";
import { blockedTab } from "./blocked.js";
import { addItemsPage, pricesPage } from "./catalogue/pages.js";
import { checklistTab } from "./checklist.js";
import { entriesTab } from "./entries.js";
import { fulfilmentTab } from "./fulfilment.js";
import { itemsTab } from "./items.js";
import { lineTab } from "./line.js";
import { liveTab } from "./live.js";
import { ordersTab } from "./orders.js";
import { reportTab } from "./report/tab.js";
import { settingsTab } from "./settings.js";

/** @import { Sale } from "../lib/types.js" */
/** @import { Child } from "../ui/dom.js" */
/** @import { OpenSale } from "./sale.js" */

/**
 * @typedef {object} Tab
 * @property {string} path
 * @property {string} needs The operation that it is of no use without.
 * @property {(open: OpenSale) => Child[] | Promise<Child[]>} view
 * @property {(sale: Sale) => string | false} [name] With none, it has no link among the tabs.
 * @property {string} [under] The path of the tab that stands for it.
 */

/** @param {Sale} sale */
const entriesName = (sale) =>
  sale.draw ? "Draw" : (sale.waitlist || sale.entries > 0) && "Waitlist";

/** @param {Sale} sale */
const lineName = (sale) => sale.mode === "waiting_room" && "Line";

/** @type {Tab[]} */
const TABS = [
  { path: "", name: () => "Live", needs: "get_live_figures", view: liveTab },
  { path: "line", name: lineName, needs: "get_room", view: lineTab },
  { path: "items", name: () => "Items", needs: "get_sale", view: itemsTab },
  { path: "add", under: "items", needs: "revise_items", view: addItemsPage },
  { path: "prices", under: "items", needs: "revise_items", view: pricesPage },
  { path: "checklist", name: () => "Checklist", needs: "get_checklist", view: checklistTab },
  { path: "orders", name: () => "Orders", needs: "list_sale_orders", view: ordersTab },
  { path: "entries", name: entriesName, needs: "get_sale", view: entriesTab },
  { path: "fulfilment", name: () => "Fulfilment", needs: "get_pick_list", view: fulfilmentTab },
  { path: "report", name: () => "Report", needs: "get_report", view: reportTab },
  { path: "blocked", name: () => "Blocked", needs: "list_blocked_buyers", view: blockedTab },
  { path: "audit", name: () => "Audit", needs: "audit_sale", view: auditTab },
  { path: "settings", name: () => "Settings", needs: "edit_sale", view: settingsTab },
];

/** @param {string} path */
export function findTab(path) {
  const tab = TABS.find((tab) => tab.path === path);
  if (!tab) throw new Error(`a sale has no tab "${path}"`);
  if (!may(tab.needs)) throw new ApiError("forbidden", "your role does not include this tab");
  return tab;
}

/** @param {Sale} sale @param {Tab} current */
export const tabLinks = (sale, current) =>
  TABS.map(({ path, name, needs }) => {
    const text = may(needs) && name?.(sale);
    const href = `#/sales/${sale.id}${path && `/${path}`}`;
    const isCurrent = path === (current.under ?? current.path);
    return text && el("a", { href, "aria-current": isCurrent && "page" }, text);
  });
