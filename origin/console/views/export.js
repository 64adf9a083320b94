// Saving every order that a search finds. The origin writes the file.
import { fetchExport, fileName } from "../lib/export.js";
import { counted } from "../lib/format.js";
import { el } from "../ui/dom.js";
import { downloader } from "../ui/download.js";
import { choiceField } from "../ui/fields.js";
import { note } from "../ui/parts.js";

/** @import { Query } from "../lib/api.js" */

/** @type {[string, string][]} Each value is the delimiter. */
export const CSV_FORMATS = [
  [",", "CSV"],
  [";", "CSV with semicolons and decimal commas"],
];

/**
 * @param {() => Promise<{query: Query, nameParts: (string | null)[]}>} choose Gives the filters.
 * @param {AbortSignal} viewSignal
 */
export function exportPanel(choose, viewSignal) {
  const choice = choiceField("format", "Format", [...CSV_FORMATS, ["jsonl", "JSON Lines"]], ",");
  const download = downloader("Export", viewSignal, async (signal, progress) => {
    const chosen = choice.read();
    const format = chosen === "jsonl" ? "jsonl" : "csv";
    const { query: filters, nameParts } = await choose();
    const query = { ...filters, format, decimal_comma: chosen === ";" };
    const { file, orderCount } = await fetchExport(["exports", "orders"], query, signal, progress);
    return {
      name: fileName(nameParts, format),
      parts: [file],
      summary: counted(orderCount, "order"),
    };
  });
  const about = note(
    "Every order that matches the form above, oldest first. " +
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
