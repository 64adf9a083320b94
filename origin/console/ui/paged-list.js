import { admin, queryString } from "../lib/api.js";
import { number } from "../lib/format.js";
import { recall, remember } from "../lib/place.js";
import { button, el, update } from "./dom.js";
import { errorBox, note } from "./parts.js";

/** @import { Query } from "../lib/api.js" */
/** @import { Child } from "./dom.js" */

const PAGE_SIZE = 50;

/**
 * One of the API's lists, a page at a time. Nothing is shown until the first `load`, which
 * after Back or a reload opens the page that the reader was on.
 * @template Row
 * @param {object} options
 * @param {string[]} options.path
 * @param {string} options.name The field of a page that holds its rows.
 * @param {(rows: Row[]) => Child} options.draw
 * @param {string} options.empty
 * @param {AbortSignal} options.signal
 */
export function pagedList({ path, name, draw, empty, signal }) {
  const body = el("div");
  const problem = errorBox();
  /** @type {{query: Query, cursors: string[]}} The cursors lead from the first page to this one. */
  let shown = { query: {}, cursors: [] };
  /** A refresh reads what was asked for last, so that it cannot undo a search that is under way. */
  let wanted = shown;
  let lastAsked = 0;
  let lastShown = 0;
  let rowCount = 0;

  const placeOf = (/** @type {Query} */ query) => `${path.join("/")}?${queryString(query)}`;

  /** @param {Query} query @param {string[]} cursors @returns {Promise<void>} */
  async function show(query, cursors) {
    const turn = ++lastAsked;
    wanted = { query, cursors };
    const page = await admin("GET", path, {
      query: { ...query, limit: PAGE_SIZE, cursor: cursors.at(-1) },
      signal,
    }).catch((error) => {
      if (turn === lastAsked) wanted = shown;
      throw error;
    });
    if (turn < lastShown) return;
    lastShown = turn;
    /** @type {Row[]} */
    const rows = page[name];
    if (rows.length === 0 && cursors.length > 0) return show(query, cursors.slice(0, -1));
    shown = { query, cursors };
    rowCount = rows.length;
    remember(placeOf(query), cursors.length > 0 ? cursors : undefined);
    const turnTo = (/** @type {string[] | false} */ to) => {
      if (to) show(query, to).catch(problem.show);
    };
    const step = (/** @type {string} */ label, /** @type {string[] | false} */ to) =>
      button(label, () => turnTo(to), { "aria-disabled": String(!to), "data-repeats": true });
    const first = cursors.length * PAGE_SIZE;
    const pager = el(
      "div",
      { class: "actions pager" },
      el(
        "span",
        { class: "note", role: "status" },
        `${number(first + 1)} to ${number(first + rows.length)}`,
      ),
      step("Previous", cursors.length > 0 && cursors.slice(0, -1)),
      step("Next", !!page.next_cursor && [...cursors, page.next_cursor]),
    );
    problem.show(null);
    update(
      body,
      rows.length > 0 ? draw(rows) : note(empty),
      (cursors.length > 0 || !!page.next_cursor) && pager,
    );
  }

  return {
    element: el("div", {}, problem.element, body),
    load: (/** @type {Query} */ query = {}) =>
      show(query, (lastAsked === 0 && recall(placeOf(query))) || []),
    isEmpty: () => rowCount === 0,
    refresh: () => show(wanted.query, wanted.cursors).catch(problem.show),
  };
}
