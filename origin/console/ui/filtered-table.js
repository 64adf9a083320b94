import { number, trimmed } from "../lib/format.js";
import { recall, remember } from "../lib/place.js";
import { el, update } from "./dom.js";
import { input } from "./fields.js";
import { note, table } from "./parts.js";

/** @import { Column } from "./parts.js" */

/** Redrawing thousands of rows at every poll would freeze the page. */
const MOST_SHOWN = 100;

/**
 * A table of rows that are all in memory, and a box that narrows them.
 * @template Row
 * @param {object} options
 * @param {string} options.label
 * @param {string} options.prompt
 * @param {Column<Row>[]} options.columns
 * @param {(row: Row) => string} options.keyOf
 * @param {(row: Row) => string} options.nameOf The box matches a part of the key or of this.
 * @param {string} [options.empty]
 */
export function filteredTable({ label, prompt, columns, keyOf, nameOf, empty }) {
  const element = el("div");
  const filter = input(recall(label), {
    type: "search",
    "aria-label": prompt,
    placeholder: prompt,
  });
  /** @type {Row[]} */
  let all = [];

  function show(rows = all) {
    all = rows;
    const wanted = trimmed(filter.value).toLowerCase();
    const found = all.filter((row) =>
      `${keyOf(row)} ${nameOf(row)}`.toLowerCase().includes(wanted),
    );
    update(
      element,
      found.length > 0
        ? table(label, columns, found.slice(0, MOST_SHOWN), keyOf)
        : note(all.length > 0 ? "Nothing matches." : empty),
      found.length > MOST_SHOWN &&
        note(`And ${number(found.length - MOST_SHOWN)} more. Filter to find them.`),
    );
  }

  filter.addEventListener("input", () => show());
  filter.addEventListener("change", () => remember(label, filter.value));
  return { element, filter, show };
}
