// What the warehouse does with a sale: pick, pack, and say what was shipped.
import { admin } from "../lib/api.js";
import { fetchExport, fileName } from "../lib/export.js";
import { counted, moment, number } from "../lib/format.js";
import { may } from "../lib/me.js";
import { poll } from "../lib/poll.js";
import { button, el, update } from "../ui/dom.js";
import { downloader } from "../ui/download.js";
import { choiceField } from "../ui/fields.js";
import { banner, bar, card, errorBox, itemName, note, table } from "../ui/parts.js";
import { CSV_FORMATS } from "./export.js";
import { trackingCard } from "./tracking-upload.js";

/** @import { PickList, Sale } from "../lib/types.js" */
/** @import { Column } from "../ui/parts.js" */
/** @import { OpenSale } from "./sale.js" */

/** The origin counts every unshipped order for it, so it is not asked often. */
const POLL_MS = 30_000;

/** @type {Column<PickList["items"][number]>[]} */
const COLUMNS = [
  { title: "Item", kind: "wide", cell: (item) => itemName(item) },
  { title: "Orders", kind: "number", cell: (item) => number(item.orders) },
  { title: "Units to pick", kind: "number", cell: (item) => el("b", {}, number(item.units)) },
];

/** @param {Sale} sale @param {PickList} list */
function pickList(sale, { orders, units, items }) {
  if (items.length === 0) return [note("No paid order is waiting to be shipped.")];
  return [
    el("p", { class: "on-paper" }, `${sale.title}, as of ${moment(new Date().toISOString())}`),
    note(`${counted(units, "unit")} for ${counted(orders, "paid order")}, not yet shipped.`),
    table("Pick list", COLUMNS, items, (item) => item.sku),
  ];
}

/** @param {Sale} sale @param {AbortSignal} viewSignal */
function packingCard({ id }, viewSignal) {
  const format = choiceField("format", "Format", CSV_FORMATS, ",");
  const download = downloader("Save the packing list", viewSignal, async (signal, progress) => {
    const query = { decimal_comma: format.read() === ";" };
    const { file, orderCount } = await fetchExport(
      ["sales", id, "packing"],
      query,
      signal,
      progress,
    );
    return {
      name: fileName([id, "packing"], "csv"),
      parts: [file],
      summary: counted(orderCount, "order"),
    };
  });
  return card(
    "Packing list",
    note(
      "A spreadsheet of the orders to ship, with names and addresses where Doorbuster has them. " +
        "Fill in its carrier and tracking_number columns, and upload it as it is.",
    ),
    el("div", { class: "inline" }, format.element, download.button),
    download.outcome,
  );
}

/** Show it to those who may `get_pick_list`. @param {OpenSale} open */
export async function fulfilmentTab({ sale, visit: { signal } }) {
  const body = el("div", { class: "stack" });
  const problem = errorBox("The pick list may be out of date.");
  const reload = () => load().catch(problem.show);

  async function load() {
    const list = await admin("GET", ["sales", sale.id, "pick-list"], { signal });
    update(body, ...pickList(sale, list));
  }

  await load();
  poll(load, { everyMs: POLL_MS, signal, onOutcome: problem.show });
  const heading = bar(
    el("h2", {}, "Pick list"),
    button("Print", () => reload().then(() => print())),
  );
  const rehearsal =
    sale.test && banner("warn", "This sale is a rehearsal. Do not send real parcels.");
  const picking = card(heading, rehearsal, problem.element, body);
  picking.classList.add("printed");
  const tasks = [
    may("export_packing") && packingCard(sale, signal),
    may("upload_shipments") && trackingCard(reload),
  ];
  if (!tasks.some(Boolean)) return [picking];
  return [el("div", { class: "pair ragged" }, picking, el("div", { class: "stack" }, ...tasks))];
}
