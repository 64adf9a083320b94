// Who is signed in, and what their key may do. The origin enforces it: this only keeps the console
// from offering what would be refused.

/**
 * @typedef {object} Me
 * @property {string} name
 * @property {string} role
 * @property {string[]} may Operation ids of the admin API.
 * @property {string | null} edge_url
 */

/** @type {Me} */
const NOBODY = { name: "", role: "", may: [], edge_url: null };

let current = NOBODY;

/** It is loaded before any view is drawn. */
export const me = () => current;

export const isKnown = () => current !== NOBODY;

/** @param {string} operationId Such as `pause_sale`. */
export const may = (operationId) => current.may.includes(operationId);

/** @param {Me | null} person Null on signing out. */
export function setMe(person) {
  current = person ?? NOBODY;
}
