// A waiting room's line: who is in it, and how far each item has called.
import { admin } from "../lib/api.js";
import { number, optionsText, units } from "../lib/format.js";
import { may } from "../lib/me.js";
import { stockOf } from "../lib/stock.js";
import { el, update } from "../ui/dom.js";
import { filteredTable } from "../ui/filtered-table.js";
import { bar, card, errorBox, facts, itemName, note, stockMeter, time } from "../ui/parts.js";
import { paceCard } from "./pace.js";

/** @import { Item, ItemStatus, RoomStatus, Sale } from "../lib/types.js" */
/** @import { Column } from "../ui/parts.js" */
/** @import { OpenSale } from "./sale.js" */
/** @typedef {Item & ItemStatus} Row */

/** Up to this many tickets, the origin's count of them is exact. */
const COUNTED_EXACTLY = 256;

/** @param {RoomStatus} room @param {number} tickets */
const estimate = (room, tickets) =>
  room.people > COUNTED_EXACTLY && tickets > 0 ? `≈ ${number(tickets)}` : number(tickets);

/** @param {Sale} sale @param {RoomStatus} room */
function stage(sale, room) {
  if (sale.draft) return "The room stays shut until the sale is published.";
  if (room.status === "ended") return "The sale has ended, and nobody more is called.";
  if (sale.paused) return "The sale is paused. Nobody is called, and everyone keeps their place.";
  if (room.status === "upcoming")
    return "Everyone who joins before the shuffle has the same chance. Later arrivals follow them.";
  if (room.status === "sold_out") return "Sold out. The line goes on if units come back.";
  return "The line moves in rounds of about four seconds, while somebody is waiting on the page.";
}

/** @param {Sale} sale @param {RoomStatus} room @returns {Row[]} */
function rowsOf(sale, room) {
  const items = new Map(sale.items.map((item) => [item.sku, item]));
  // The two were read apart, so before the start one may have an item that the other lacks.
  return room.items.flatMap((status) => {
    const item = items.get(status.sku);
    return item ? [{ ...item, ...status }] : [];
  });
}

/** @param {OpenSale} open */
export async function lineTab(open) {
  /** @returns {Promise<RoomStatus>} */
  const read = () => admin("GET", ["sales", open.sale.id, "room"], { signal: open.visit.signal });
  let room = await read();

  /** @type {Column<Row>[]} */
  const columns = [
    { title: "Item", kind: "wide", cell: (row) => itemName(row) },
    {
      title: "Available",
      kind: "number",
      cell: (row) => el("div", {}, units(row.available), stockMeter(row)),
    },
    { title: "Called", kind: "number", cell: (row) => estimate(room, row.called) },
    { title: "Waiting", kind: "number", cell: (row) => estimate(room, row.waiting) },
  ];
  const list = filteredTable({
    label: "The line by item",
    prompt: "Filter by name or SKU",
    columns,
    keyOf: (row) => row.sku,
    nameOf: (row) => `${row.name} ${optionsText(row.options)}`,
  });
  const counters = el("div");
  const schedule = el("div", { class: "stack" });
  const stale = errorBox("The line's figures may be out of date. The console keeps trying.");

  function draw() {
    const { sale } = open;
    const { available, held, sold } = stockOf(sale.items);
    const figures = {
      "People in the room": estimate(room, room.people),
      Available: units(available),
      Held: number(held),
      Sold: number(sold),
    };
    update(counters, facts(figures, "counters"));
    update(
      schedule,
      el("p", {}, stage(sale, room)),
      facts({
        "Room opens": time(room.opens_at),
        Shuffle: time(room.shuffled_at),
        "The public's shuffle": time(room.public_shuffled_at),
      }),
    );
    list.show(rowsOf(sale, room));
  }

  let isReading = false;
  async function refresh() {
    if (isReading) return;
    isReading = true;
    try {
      room = await read();
      stale.show(null);
      draw();
    } catch (error) {
      stale.show(error);
    }
    isReading = false;
  }

  draw();
  // It follows the sale's own poll, and so slows down and stops with that.
  open.watch(refresh);
  return [
    stale.element,
    counters,
    el("div", { class: "pair" }, card("The room", schedule), may("edit_sale") && paceCard(open)),
    card(
      bar(el("h2", {}, "The line by item"), list.filter),
      note(
        "People, called and waiting are estimates of tickets, and include those who have left. " +
          `Above ${COUNTED_EXACTLY} people they are about 6% off. Each item calls along the ` +
          "whole line, so its figures count tickets whichever item they want.",
      ),
      list.element,
    ),
  ];
}
