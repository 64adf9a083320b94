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

/** Returns the cookie that clears the browser's. @param {string | undefined} cookies */
export function logOut(cookies) {
  logins.delete(loginId(cookies));
  return `${COOKIE}=; Max-Age=0; ${ATTRIBUTES}`;
}
