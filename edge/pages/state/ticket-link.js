// The link that carries a place in a waiting room to another device. The ticket is in the fragment,
// which no server is sent.
import { salePath } from "../base/api.js";
import { recall, remember } from "../base/storage.js";

/**
 * A ticket is opaque, so the time of joining goes with it. Of two tickets of one buyer, the older
 * never has the worse place.
 * @typedef {{ticket: string, joinedMs: number}} Place
 */

/** Stands in where the browser refuses storage. @type {Place | null} */
let memory = null;

/** In localStorage, since a login by a mail's link goes on in another tab. */
const key = () => `brought ${location.pathname}`;

/** @param {string} saleId @param {Place} place */
export const ticketLink = (saleId, { ticket, joinedMs }) =>
  `${location.origin}${salePath(saleId)}#place=${joinedMs.toString(36)}.${ticket}`;

/** Takes the ticket out of the address, which the shopper may share, and keeps it for the login. */
export function takeTicketLink() {
  const [, joined, ticket] = /^#place=([\da-z]{1,9})\.([\w.~-]{1,500})$/.exec(location.hash) ?? [];
  if (!ticket) return;
  memory = { ticket, joinedMs: parseInt(joined, 36) };
  remember("localStorage", key(), memory);
  history.replaceState(history.state, "", location.pathname + location.search);
}

/** What a link brought, and the edge has yet to look at. @returns {Place | null} */
export const broughtPlace = () => memory ?? recall("localStorage", key());

export function forgetBroughtPlace() {
  memory = null;
  remember("localStorage", key(), null);
}
