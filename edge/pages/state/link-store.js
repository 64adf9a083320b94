// Keeps each buyer's link for each sale. It is in IndexedDB, whose transactions are atomic across
// tabs: with localStorage, two tabs could each store a link and buy twice.
import { predates } from "../base/api.js";
import { within } from "../base/pace.js";

/** @import { Sale } from "../types.js" */

/**
 * @typedef {object} Link
 * @property {string} url
 * @property {string} order_id
 * @property {string} expires_at
 * @property {number} sends How often any tab has sent it.
 * @property {"open" | "won" | "doubted"} state `doubted` is refused,
 *   while another send may still win.
 */

/** @typedef {[sale: string, buyer: string, saleCreatedAt?: string | null]} Key */

const STORE = "links";
/** Some browsers neither open the database nor fail. */
const PATIENCE_MS = 5000;

/** Stands in where the browser refuses storage. @type {Map<string, Link | undefined>} */
const memory = new Map();
/** @type {Promise<IDBDatabase> | undefined} */
let database;
let durable = true;

/** Whether the last change will outlive a reload. */
export const isDurable = () => durable;

/**
 * An order id begins with the time at which it was made.
 * @param {Link | undefined} link
 * @param {string | null} [saleCreatedAt]
 */
function ofSale(link, saleCreatedAt) {
  if (!link) return undefined;
  const madeMs = parseInt(link.order_id.replace("-", "").slice(0, 12), 16);
  return predates(madeMs, saleCreatedAt) ? undefined : link;
}

/** @template Result @param {IDBRequest<Result>} request @returns {Promise<Result>} */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** @param {IDBObjectStore} store */
function committed({ transaction }) {
  return new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = reject;
  });
}

async function openDatabase() {
  const request = indexedDB.open("doorbuster", 1);
  request.onupgradeneeded = () => request.result.createObjectStore(STORE);
  return within(PATIENCE_MS, resultOf(request));
}

/** @param {IDBTransactionMode} mode */
async function openStore(mode) {
  database ??= openDatabase();
  return (await database).transaction(STORE, mode).objectStore(STORE);
}

/**
 * Reads, changes and writes in one step, and returns what is stored afterwards.
 * @template {Link | undefined} Changed
 * @param {Key} owner
 * @param {(stored: Link | undefined) => Changed} change
 * @returns {Promise<Changed>}
 */
export async function changeLink([sale, buyer, saleCreatedAt], change) {
  const key = [sale, buyer];
  const name = JSON.stringify(key);
  try {
    const store = await openStore("readwrite");
    const stored = ofSale(await resultOf(store.get(key)), saleCreatedAt);
    const link = change(durable ? stored : (memory.get(name) ?? stored));
    if (link) store.put(link, key);
    else store.delete(key);
    await committed(store);
    durable = true;
    memory.set(name, link);
    return link;
  } catch {
    // Browsers drop the connection of a tab that was in the background, so the next change opens
    // another.
    database = undefined;
    durable = false;
    const link = change(memory.get(name));
    memory.set(name, link);
    return link;
  }
}

/** @param {Key} key */
export const storedLink = (key) => changeLink(key, (stored) => stored);

/** Whether anyone on this device still waits for an answer in this sale. @param {Sale} sale */
export async function hasOpenLink(sale) {
  try {
    // An array sorts after every string, so this range holds every buyer.
    const range = IDBKeyRange.bound([sale.id], [sale.id, []]);
    const store = await openStore("readonly");
    const links = await resultOf(store.getAll(range));
    return links.some((link) => ofSale(link, sale.created_at)?.state === "open");
  } catch {
    return false;
  }
}

/** For a shopper who logs out. Whatever their links have won is with the server. */
export async function forgetLinks() {
  try {
    const store = await openStore("readwrite");
    store.clear();
    await within(PATIENCE_MS, committed(store));
  } catch {
    // Then nothing was stored.
  }
}
