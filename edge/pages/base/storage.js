// Notes that the page can do without, where the browser refuses storage.

/** @typedef {"localStorage" | "sessionStorage"} Area */

/** @param {Area} area @param {string} key @returns {any} */
export function recall(area, key) {
  try {
    return JSON.parse(window[area].getItem(key) ?? "null");
  } catch {
    return null;
  }
}

/**
 * Says whether it was stored. Null removes it.
 * @param {Area} area
 * @param {string} key
 * @param {unknown} value
 */
export function remember(area, key, value) {
  try {
    if (value === null) window[area].removeItem(key);
    else window[area].setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/** @param {Area} area */
export function forgetAll(area) {
  try {
    window[area].clear();
  } catch {
    // Then nothing was stored.
  }
}

/**
 * Drops this tab's basket and its count of renewals, if they were a deleted sale's.
 * @param {import("../types.js").Sale} sale
 */
export function forgetDeletedSale({ id, created_at }) {
  if (!created_at) return;
  const known = recall("sessionStorage", `created ${id}`);
  if (known && known !== created_at) {
    // Each key is a word, and then the sale's id.
    for (const key of Object.keys(sessionStorage))
      if (key.split(" ")[1] === id) sessionStorage.removeItem(key);
  }
  remember("sessionStorage", `created ${id}`, created_at);
}
