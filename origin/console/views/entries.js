// The entries of a draw or a waitlist, and the queue.
import { linesText, number } from "../lib/format.js";
import { may } from "../lib/me.js";
import { keepInAddress } from "../lib/place.js";
import { waitingIn } from "../lib/stock.js";
import { el, update } from "../ui/dom.js";
import { grid, textField } from "../ui/fields.js";
import { form, valuesOf } from "../ui/form.js";
import { pagedList } from "../ui/paged-list.js";
import { badge, buyerLink, card, code, facts, note, orderLink, table, time } from "../ui/parts.js";
import { drawCard } from "./draw.js";

/** @import { Entry } from "../lib/types.js" */
/** @import { Column } from "../ui/parts.js" */
/** @import { OpenSale } from "./sale.js" */

/** @param {number | null} value */
const ordinal = (value) => value !== null && number(value);

/** @satisfies {Record<string, Column<Entry>>} */
const COLUMNS = {
  buyer: { title: "Buyer", cell: (entry) => buyerLink(entry.buyer) },
  state: { title: "State", cell: (entry) => badge(entry.state) },
  entered: { title: "Entered", cell: (entry) => time(entry.created_at) },
  pseudonym: { title: "Pseudonym", cell: (entry) => entry.pseudonym && code(entry.pseudonym) },
  rank: { title: "Rank", kind: "number", cell: (entry) => ordinal(entry.rank) },
  place: { title: "Place", kind: "number", cell: (entry) => ordinal(entry.place) },
  order: { title: "Order", cell: (entry) => entry.order_id && orderLink(entry.order_id) },
};

/** @param {OpenSale} open */
export async function entriesTab(open) {
  const { id, draw } = open.sale;
  /**
   * @param {string} route
   * @param {string} label
   * @param {Column<Entry>[]} columns
   * @param {string} empty
   */
  const list = (route, label, columns, empty) =>
    pagedList({
      path: ["sales", id, route],
      name: "entries",
      draw: (/** @type {Entry[]} */ rows) => table(label, columns, rows, (entry) => entry.id),
      empty,
      signal: open.visit.signal,
    });
  const { buyer, state, entered, pseudonym, rank, place, order } = COLUMNS;
  const itemOf = (/** @type {string} */ sku) => open.sale.items.find((item) => item.sku === sku);
  /** An entry's lines have only skus. @type {Column<Entry>} */
  const items = {
    title: "Items",
    cell: ({ lines }) => linesText(lines.map((line) => ({ ...itemOf(line.sku), ...line }))),
  };
  const entries = list(
    "entries",
    "Entries",
    [buyer, state, items, entered, ...(draw ? [pseudonym, rank] : []), place, order],
    "No entries match.",
  );
  const queue = list(
    "waitlist",
    "Queue",
    [{ ...place, kind: undefined }, buyer, items, entered],
    "Nobody is waiting.",
  );
  const wanted = textField("buyer", "Buyer", open.visit.query.get("buyer"));
  const seesEntries = may("list_entries");
  const seesQueue = may("list_waitlist");
  await Promise.all([seesEntries && entries.load(valuesOf([wanted])), seesQueue && queue.load()]);

  const counters = el("div");
  /** @type {string | undefined} */
  let listed;
  open.watch((sale) => {
    const figures = {
      Entries: number(sale.entries),
      Winners: sale.draw && number(sale.draw.winners),
      Waiting: number(waitingIn(sale)),
    };
    update(
      counters,
      facts(
        { ...figures, "Waitlist size": sale.waitlist && number(sale.waitlist_size) },
        "counters",
      ),
    );
    const now = JSON.stringify([figures, sale.draw?.phase]);
    if (listed !== undefined && listed !== now) {
      if (seesEntries) entries.refresh();
      if (seesQueue) queue.refresh();
    }
    listed = now;
  });

  const search = form({
    content: [grid([wanted])],
    fields: () => [wanted],
    label: "Look up",
    submit(values) {
      keepInAddress(values);
      return entries.load(values);
    },
    look: "search",
  });
  return [
    counters,
    draw && drawCard(open),
    seesEntries && card("Entries", search, entries.element),
    seesQueue &&
      card(
        "Queue",
        note("Lapsed and cancelled units are offered to these buyers, in this order."),
        queue.element,
      ),
  ];
}
