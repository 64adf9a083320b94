// How a sale has gone: its figures, charts, a table of its items, and all of it as a CSV.
import { admin, chunks } from "../../lib/api.js";
import { moment, number, optionsText, units } from "../../lib/format.js";
import { may } from "../../lib/me.js";
import { money } from "../../lib/money.js";
import { poll } from "../../lib/poll.js";
import { el, update } from "../../ui/dom.js";
import { downloader } from "../../ui/download.js";
import { choiceField } from "../../ui/fields.js";
import { filteredTable } from "../../ui/filtered-table.js";
import { banner, bar, card, errorBox, itemName, note } from "../../ui/parts.js";
import { demandChart } from "./demand-chart.js";
import { duration, estimated, headlines, percent } from "./figures.js";
import { overTime } from "./over-time.js";

/** @import { ItemReport, Sale, SaleReport } from "../../lib/types.js" */
/** @import { Column } from "../../ui/parts.js" */
/** @import { OpenSale } from "../sale.js" */

/** A report reads every order. */
const POLL_MS = 30_000;

/** @type {[string, string][]} A value is its delimiter. */
const FORMATS = [
  [",", "CSV"],
  [";", "CSV with semicolons and decimal commas"],
];

/** @param {OpenSale} open @returns {Promise<SaleReport>} */
async function read({ sale, visit }) {
  const report = await admin("GET", ["sales", sale.id, "report"], { signal: visit.signal });
  // `admin` keeps a number such as `1.0` as it was written, and here it is needed as a number.
  return JSON.parse(JSON.stringify(report));
}

/** @param {ItemReport} item */
function soldOutAfter({ sold_out_at: at, seconds_to_sell_out: seconds }) {
  if (at === null) return "–";
  return seconds === null ? "The draw" : duration(seconds);
}

/** @param {OpenSale} open */
function itemTable(open) {
  /** @type {Column<ItemReport>[]} */
  const columns = [
    { title: "Item", kind: "wide", cell: (item) => itemName(item) },
    { title: "Wanted", kind: "number", cell: (item) => estimated(item.wanted_by) },
    { title: "Made", kind: "number", cell: (item) => units(item.made) },
    { title: "Sold", kind: "number", cell: (item) => number(item.sold) },
    { title: "Refunded", kind: "number", cell: (item) => number(item.refunded) },
    { title: "Sell-through", kind: "number", cell: (item) => percent(item.sell_through) },
    { title: "Sold out in", kind: "number", cell: soldOutAfter },
    { title: "Revenue", kind: "number", cell: (item) => money(item.revenue, open.sale) },
  ];
  return filteredTable({
    label: "The report by item",
    prompt: "Filter by name or SKU",
    columns,
    keyOf: (item) => item.sku,
    nameOf: (item) => `${item.name} ${optionsText(item.options)}`,
  });
}

/** @param {OpenSale} open */
function saving({ sale, visit }) {
  const format = choiceField("format", "Format", FORMATS, ",");
  const download = downloader("Download the report", visit.signal, async (signal) => {
    const query = { decimal_comma: format.read() === ";" };
    const parts = [];
    for await (const chunk of chunks(["sales", sale.id, "report.csv"], { query, signal })) {
      parts.push(chunk);
    }
    return { name: `${sale.id}-report.csv`, parts, summary: "the report" };
  });
  const controls = el("div", { class: "inline report-saving" }, format.element, download.button);
  return { controls, outcome: download.outcome };
}

/** What the figures leave unsaid. @param {SaleReport} report */
const remarks = ({ refund_due: due, refunded_without_item: loose, ...report }) => [
  due > 0 && banner("warn", `${money(due, report)} is owed back to buyers, and is not revenue.`),
  loose > 0 &&
    banner(
      "info",
      `${money(loose, report)} was refunded in Stripe's dashboard for no item in particular, ` +
        "so the items add up to that much more than the revenue.",
    ),
];

/** @param {Sale} sale */
function stage(sale) {
  if (sale.status === "upcoming") return "The sale has not started.";
  return sale.settled_at ? "The sale is over." : "The sale is still going, so these will change.";
}

/** @param {OpenSale} open */
export async function reportTab(open) {
  const first = await read(open);
  const asOf = note();
  const top = el("div", { class: "stack" });
  const demand = demandChart(first.items, open.sale.products);
  const items = itemTable(open);
  const stale = errorBox("The report may be out of date. The console keeps trying.");

  /** @param {SaleReport} report */
  function draw(report) {
    update(asOf, `As of ${moment(report.as_of)}. ${stage(open.sale)}`);
    update(top, headlines(report), ...remarks(report), overTime(report));
    demand.show(report.items);
    items.show(report.items);
    items.filter.hidden = report.items.length === 1 && !items.filter.value;
  }

  draw(first);
  const { signal } = open.visit;
  poll(() => read(open).then(draw), { everyMs: POLL_MS, signal, onOutcome: stale.show });
  const csv = may("export_report") ? saving(open) : null;
  return [
    bar(asOf, csv?.controls),
    csv?.outcome,
    stale.element,
    top,
    demand.element,
    card(
      bar(el("h2", {}, "By item"), items.filter),
      el("div", { class: "by-item" }, items.element),
    ),
    note("A figure with ≈ is an estimate of distinct buyers, made without a record of each visit."),
  ];
}
