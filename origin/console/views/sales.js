// The list of sales: those that are running first, then those to come, then drafts, then the
// past, newest first.
import { pages } from "../lib/api.js";
import { number, units } from "../lib/format.js";
import { may } from "../lib/me.js";
import { poll } from "../lib/poll.js";
import { stockOf } from "../lib/stock.js";
import { el } from "../ui/dom.js";
import { filteredTable } from "../ui/filtered-table.js";
import { bar, code, errorBox, saleLink, stockMeter, time, title } from "../ui/parts.js";
import { statusBadges } from "./publish.js";

/** @import { Visit } from "../main.js" */
/** @import { Sale } from "../lib/types.js" */
/** @import { Column } from "../ui/parts.js" */

const POLL_MS = 10_000;

/** @type {Column<Sale>[]} */
const COLUMNS = [
  {
    title: "Sale",
    kind: "wide",
    cell: (sale) => el("div", { class: "named" }, saleLink(sale.id, sale.title), code(sale.id)),
  },
  { title: "Status", kind: "wide", cell: statusBadges },
  { title: "Starts", cell: (sale) => time(sale.starts_at) },
  { title: "Ends", cell: (sale) => time(sale.ends_at) },
  { title: "Held", kind: "number", cell: (sale) => number(stockOf(sale.items).held) },
  { title: "Sold", kind: "number", cell: (sale) => number(stockOf(sale.items).sold) },
  {
    title: "Available",
    kind: "number",
    cell: (sale) =>
      el("div", {}, units(stockOf(sale.items).available), stockMeter(stockOf(sale.items))),
  },
];

/** @param {Sale} a @param {Sale} b */
function byUrgency(a, b) {
  const group = (/** @type {Sale} */ sale) =>
    sale.settled_at ? 3 : Number(sale.status === "upcoming") + Number(!!sale.draft);
  const later = Date.parse(a.starts_at) - Date.parse(b.starts_at);
  return group(a) - group(b) || (a.status === "upcoming" ? later : -later);
}

/** @param {Visit} visit */
export async function salesPage({ signal }) {
  const problem = errorBox("The list may be out of date.");
  const list = filteredTable({
    label: "Sales",
    prompt: "Filter by title or id",
    columns: COLUMNS,
    keyOf: (sale) => sale.id,
    nameOf: (sale) => sale.title,
    empty: `There are no sales yet.${may("create_sale") ? " Begin with New sale." : ""}`,
  });

  async function load() {
    const sales = [];
    for await (const page of pages(["sales"], { signal })) sales.push(...page.sales);
    list.show(sales.sort(byUrgency));
  }

  await load();
  poll(load, { everyMs: POLL_MS, signal, onOutcome: problem.show });
  const create = el("a", { href: "#/new", class: "button primary" }, "New sale");
  return [
    bar(title("Sales"), list.filter, may("create_sale") && create),
    problem.element,
    el("div", { class: "card" }, list.element),
  ];
}
