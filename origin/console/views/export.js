// Saving every order that a search finds. The origin writes the file.
import { chunks } from "../lib/api.js";
import { counted, number } from "../lib/format.js";
import { el } from "../ui/dom.js";
import { downloader } from "../ui/download.js";
import { choiceField } from "../ui/fields.js";
import { note } from "../ui/parts.js";

/** @import { Query } from "../lib/api.js" */

/** @type {[string, string][]} A CSV's value is its delimiter. */
const FORMATS = [
  [",", "CSV"],
  [";", "CSV with semicolons and decimal commas"],
  ["jsonl", "JSON Lines"],
];
const END_LINE = /EXPORT COMPLETE (\d+)\r\n$/;
const LONGEST_END_LINE_BYTES = 64;

/**
 * Throws unless the whole export came. A proxy may hide that the origin broke off, so this goes by
 * the origin's end line, which it then takes off.
 * @param {Query} query
 * @param {AbortSignal} signal
 * @param {(text: string) => void} progress
 */
async function fetchExport(query, signal, progress) {
  const options = { query: { ...query, end_line: true }, signal };
  // The browser can move a Blob to disk, which it cannot do with bytes in memory.
  const parts = [];
  let size = 0;
  for await (const chunk of chunks(["exports", "orders"], options)) {
    parts.push(new Blob([chunk]));
    size += chunk.length;
    progress(`Read ${number(Math.ceil(size / 1000))} kB…`);
  }
  const received = new Blob(parts);
  const tail = await received.slice(-LONGEST_END_LINE_BYTES).text();
  const endLine = END_LINE.exec(tail);
  if (!endLine) throw new Error("the export broke off");
  return { file: received.slice(0, -endLine[0].length), orderCount: Number(endLine[1]) };
}

/**
 * @param {string | null} saleId Null for all sales.
 * @param {() => Query} filter
 * @param {AbortSignal} viewSignal
 */
export function exportPanel(saleId, filter, viewSignal) {
  const choice = choiceField("format", "Format", FORMATS, ",");
  const download = downloader("Export", viewSignal, async (signal, progress) => {
    const chosen = choice.read();
    const format = chosen === "jsonl" ? "jsonl" : "csv";
    const query = { ...filter(), sale: saleId, format, decimal_comma: chosen === ";" };
    const { file, orderCount } = await fetchExport(query, signal, progress);
    return {
      name: `${saleId ?? "all"}-orders.${format}`,
      parts: [file],
      summary: counted(orderCount, "order"),
    };
  });
  const about = note(
    "Every order that the search above finds, on all of its pages. " +
      "A CSV has a row for each line of an order.",
  );
  const body = el(
    "div",
    { class: "stack" },
    about,
    el("div", { class: "inline" }, choice.element, download.button),
    download.outcome,
  );
  return el("details", { class: "export" }, el("summary", {}, "Export these orders"), body);
}
