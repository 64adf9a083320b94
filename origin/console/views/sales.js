// The list of sales: those that are running first, then those to come, then the past, newest first.
import { pages } from "../lib/api.js";
import { counted, number, units } from "../lib/format.js";
import { poll } from "../lib/poll.js";
import { stockOf } from "../lib/stock.js";
import { el, update } from "../ui/dom.js";
import { input } from "../ui/fields.js";
import { bar, code, errorBox, note, saleBadges, saleLink, stockMeter, table, time, title } from "../ui/parts.js";

/** @import { Visit } from "../main.js" */
/** @import { Sale } from "../lib/types.js" */
/** @import { Column } from "../ui/parts.js" */

const POLL_MS = 10_000;
const MOST_SHOWN = 100;

/** @type {Column<Sale>[]} */
const COLUMNS = [
  { title: "Sale", kind: "wide", cell: (sale) => el("div", { class: "named" }, saleLink(sale.id, sale.title), code(sale.id)) },
  { title: "Status", kind: "wide", cell: saleBadges },
  { title: "Starts", cell: (sale) => time(sale.starts_at) },
  { title: "Ends", cell: (sale) => time(sale.ends_at) },
  { title: "Held", kind: "number", cell: (sale) => number(stockOf(sale.items).held) },
  { title: "Sold", kind: "number", cell: (sale) => number(stockOf(sale.items).sold) },
  { title: "Available", kind: "number", cell: (sale) => el("div", {}, units(stockOf(sale.items).available), stockMeter(stockOf(sale.items))) },
];

/** @param {Sale} a @param {Sale} b */
function byUrgency(a, b) {
  const group = (/** @type {Sale} */ sale) => (sale.settled_at ? 2 : Number(sale.status === "upcoming"));
  const later = Date.parse(a.starts_at) - Date.parse(b.starts_at);
  return group(a) - group(b) || (a.status === "upcoming" ? later : -later);
}

/** @param {Visit} visit */
export async function salesPage({ signal }) {
  const [list, problem] = [el("div"), errorBox("The list may be out of date.")];
  const filter = input("", { type: "search", "aria-label": "Filter by title or id", placeholder: "Filter by title or id" });
  /** @type {Sale[]} */
  let sales = [];

  function draw() {
    const wanted = filter.value.trim().toLowerCase();
    const found = sales.filter((sale) => `${sale.id} ${sale.title}`.toLowerCase().includes(wanted));
    const none = sales.length > 0 ? "No sale matches." : "There are no sales yet. Begin with New sale.";
    update(
      list,
      found.length > 0 ? table("Sales", COLUMNS, found.slice(0, MOST_SHOWN), (sale) => sale.id) : note(none),
      found.length > MOST_SHOWN && note(`And ${counted(found.length - MOST_SHOWN, "more sale")}. Filter to find them.`),
    );
  }

  async function load() {
    const all = [];
    for await (const page of pages(["sales"], { signal })) all.push(...page.sales);
    sales = all.sort(byUrgency);
    draw();
  }

  await load();
  filter.addEventListener("input", draw);
  poll(load, { everyMs: POLL_MS, signal, onOutcome: problem.show });
  return [bar(title("Sales"), filter, el("a", { href: "#/new", class: "button primary" }, "New sale")), problem.element, el("div", { class: "card" }, list)];
}
