// Where the reader is within a view. It is kept with the browser's history entry, so that Back and
// a reload return to it.
import { queryString } from "./api.js";

/** @import { Query } from "./api.js" */

/** @param {string} name @returns {any} */
export const recall = (name) => history.state?.[name];

/** @param {string} name @param {unknown} value */
export function remember(name, value) {
  // Browsers limit how often the history may be written.
  if (JSON.stringify(value) === JSON.stringify(recall(name))) return;
  history.replaceState({ ...history.state, [name]: value }, "");
}

/** Puts a view's filters in its address, whence they come back as `visit.query`. @param {Query} filters */
export function keepInAddress(filters) {
  const [path] = location.hash.split("?");
  const search = queryString(filters);
  history.replaceState(history.state, "", search ? `${path}?${search}` : path);
}
