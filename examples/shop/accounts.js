// Stands in for the accounts and the login that a real shop already has.
import { randomUUID } from "node:crypto";
import { BoundedMap } from "./bounded-map.js";

/** @typedef {{id: string, name: string, groups: string[]}} Customer */

export const FIRST_PHONE = 5550000001;
export const LAST_PHONE = 5550001000;
export const PASSWORD = "doorbuster";
/** The accounts up to this one are in the group, which a sale can name as its `invited_group`. */
export const LAST_MEMBER_PHONE = 5550000100;
export const GROUP = "members";

// Cookies ignore ports, so on one host this name must differ from the edge's `doorbuster_session`.
const COOKIE = "demo_shop_login";
const ATTRIBUTES = "Path=/; HttpOnly; SameSite=Lax";
const LOGGED_OUT = "logged-out";

/** @type {BoundedMap<Customer>} */
const logins = new BoundedMap(10_000);

/** @param {string | undefined} cookies */
const loginId = (cookies) => cookies?.match(new RegExp(`(?:^|; *)${COOKIE}=([^;]*)`))?.[1] ?? "";

/** @param {string | undefined} cookies */
export const loggedIn = (cookies) => logins.get(loginId(cookies));

/** @param {string} phone @param {string} password */
export function logIn(phone, password) {
  const digits = phone.replace(/[\s().-]/g, "");
  const known =
    /^\d{10}$/.test(digits) && Number(digits) >= FIRST_PHONE && Number(digits) <= LAST_PHONE;
  if (!known || password !== PASSWORD) return null;

  const number = Number(digits) - FIRST_PHONE + 1;
  const customer = {
    id: `shopper-${number}`,
    name: `Demo shopper ${number}`,
    groups: Number(digits) <= LAST_MEMBER_PHONE ? [GROUP] : [],
  };
  const id = randomUUID();
  logins.set(id, customer);
  return { customer, cookie: `${COOKIE}=${id}; ${ATTRIBUTES}` };
}

/** Returns the cookie that replaces the browser's. @param {string | undefined} cookies */
export function logOut(cookies) {
  logins.delete(loginId(cookies));
  return `${COOKIE}=${LOGGED_OUT}; ${ATTRIBUTES}`;
}

/**
 * Whether this browser may open a buyer's checkout. The link alone is enough, as from an e-mail,
 * unless someone else is logged in or someone has logged out: it is still in their history. A shop
 * that shows addresses or saved cards must always ask for the buyer's login.
 * @param {string | undefined} cookies
 * @param {string} buyer
 */
export function mayCheckOut(cookies, buyer) {
  const customer = loggedIn(cookies);
  return customer ? customer.id === buyer : loginId(cookies) !== LOGGED_OUT;
}
