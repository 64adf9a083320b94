// Saving every order that a search finds.
import { admin, pages } from "../lib/api.js";
import { csvHead, csvRows } from "../lib/csv.js";
import { counted } from "../lib/format.js";
import { el } from "../ui/dom.js";
import { downloader } from "../ui/download.js";
import { choiceField } from "../ui/fields.js";
import { note } from "../ui/parts.js";

/** @import { Query } from "../lib/api.js" */
/** @import { Order, Sale } from "../lib/types.js" */

/** @type {[string, string][]} A CSV's value is its delimiter. */
const FORMATS = [
  [",", "CSV"],
  [";", "CSV with semicolons and decimal commas"],
  ["jsonl", "JSON Lines"],
];

/** @param {string[]} path @param {() => Query} filter @param {string} fileName @param {AbortSignal} viewSignal */
export function exportPanel(path, filter, fileName, viewSignal) {
  const format = choiceField("format", "Format", FORMATS, ",");
  const download = downloader("Export", viewSignal, async (signal, progress) => {
    /** @type {"," | ";" | "jsonl"} */
    const chosen = format.read();
    /** @type {Map<string, Map<string, string>>} By sale, then by sku. */
    const itemNames = new Map();
    /** @param {Order} order */
    async function textOf(order) {
      if (chosen === "jsonl") return `${JSON.stringify(order)}\n`;
      let names = itemNames.get(order.sale);
      if (!names) {
        /** @type {Sale} */
        const { items } = await admin("GET", ["sales", order.sale], { signal });
        names = new Map(items.map(({ sku, name }) => [sku, name]));
        itemNames.set(order.sale, names);
      }
      return csvRows(order, names, chosen);
    }

    // The browser can move a Blob to disk, which it cannot do with a string.
    const parts = [new Blob([chosen === "jsonl" ? "" : csvHead(chosen)])];
    let count = 0;
    for await (const { orders } of pages(path, { query: filter(), signal })) {
      let text = "";
      for (const order of orders) text += await textOf(order);
      parts.push(new Blob([text]));
      count += orders.length;
      progress(`Read ${counted(count, "order")}…`);
    }
    return {
      name: `${fileName}.${chosen === "jsonl" ? "jsonl" : "csv"}`,
      parts,
      summary: counted(count, "order"),
    };
  });
  const about = note(
    "Every order that the search above finds, on all of its pages. A CSV has a row for each line of an order.",
  );
  const body = el(
    "div",
    { class: "stack" },
    about,
    el("div", { class: "inline" }, format.element, download.button),
    download.outcome,
  );
  return el("details", { class: "export" }, el("summary", {}, "Export these orders"), body);
}
