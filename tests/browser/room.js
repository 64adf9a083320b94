// A waiting room, and a crowd in it with no browser.
//
// Those who join after the start stand in the order that they came, and a pause holds the line. So
// a test puts each shopper where it wants them, and then lets the line go.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { button, newShopper, radio, see } from "./shopper.js";
import {
  admin,
  asBuyer,
  buy,
  buyerToken,
  createSale,
  eventually,
  sizes,
  untilPublic,
} from "./stack.js";

/** @import { Page } from "playwright-core" */

export const ROOM = /\/room$/;
export const ARM = "Buy when it is my turn";
export const ARMED = "Set to buy at your turn";

/** @param {object} stocks By size. @param {object} [fields] */
export const createRoom = (stocks, fields) =>
  createSale({ mode: "waiting_room", items: sizes(stocks), ...fields });

/** @param {{id: string}} sale */
export async function pause(sale) {
  await admin("POST", `/admin/sales/${sale.id}/pause`);
  await untilPublic(sale, { status: "paused" });
}

/** @param {{id: string}} sale */
export const resume = (sale) => admin("POST", `/admin/sales/${sale.id}/resume`);

/** A room that has started, and has called nobody. @param {object} stocks @param {object} [fields] */
export async function createHeldRoom(stocks, fields) {
  const sale = await createRoom(stocks, fields);
  await pause(sale);
  return sale;
}

/** @param {{id: string}} sale @param {string} token @param {object} payload */
const askRoom = (sale, token, payload) =>
  asBuyer(token, "POST", `/api/sales/${sale.id}/room`, payload);

/** Joins so many buyers, one after another. @param {{id: string}} sale @param {number} count */
export async function joinCrowd(sale, count) {
  const crowd = [];
  while (crowd.length < count) {
    const token = await buyerToken();
    crowd.push({ token, ticket: (await askRoom(sale, token, {})).ticket });
    // The line cannot tell apart those who join within a moment of each other.
    await sleep(20);
  }
  return crowd;
}

/** Joins many more, in no order, who never buy. @param {{id: string}} sale @param {number} tens */
export async function joinThrong(sale, tens) {
  await Promise.all(Array.from({ length: 10 }, () => joinCrowd(sale, tens)));
}

/**
 * Waits for the buyer's turn, and gives their order.
 * @param {{id: string}} sale
 * @param {{token: string, ticket: string}} buyer
 * @param {string} sku
 */
export async function buyAtTurn(sale, { token, ticket }, sku) {
  await eventually(async () => {
    const { state } = await askRoom(sale, token, { ticket, skus: [sku] });
    assert.equal(state, "called");
  }, 700);
  return buy(sale, token, sku, ticket);
}

/**
 * A shopper who is in the line, and has chosen.
 * @param {import("node:test").TestContext} t
 * @param {{id: string}} sale
 * @param {string} size
 * @param {Parameters<typeof newShopper>[1]} [options]
 */
export async function shopperInLine(t, sale, size, options) {
  const page = await newShopper(t, options);
  await page.goto(`/sales/${sale.id}`);
  await see(page, "You are in line");
  await choose(page, size);
  return page;
}

/** @param {Page} page @param {string} size */
export const choose = (page, size) => radio(page, new RegExp(`^Size ${size}`)).check();

/** @param {Page} page */
export async function arm(page) {
  await button(page, ARM).click();
  await button(page, ARMED).waitFor();
}

/** @param {Page} page @param {number} place */
export const seePlaceInLine = (page, place) => see(page, new RegExp(`^Your placeabout ${place}$`));

/** A list that grows with the body of each request to the room. @param {Page} page */
export function recordRoom(page) {
  const bodies = [];
  page
    .context()
    .on("request", (request) => ROOM.test(request.url()) && bodies.push(request.postDataJSON()));
  return bodies;
}

/** Playwright's tabs are all visible. @param {Page} page @param {boolean} isHidden */
export const setHidden = (page, isHidden) =>
  page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, isHidden);
