import assert from "node:assert/strict";
import { test } from "node:test";
import {
  button,
  link,
  logInAtShop,
  newVisitor,
  nextTick,
  record,
  see,
  useToken,
} from "./shopper.js";
import { buyerToken, createSale, edgeUrl, eventually, inSeconds, shopUrl } from "./stack.js";

/**
 * Logged in at the shop, and at the edge for ten minutes only.
 * @param {import("node:test").TestContext} t
 */
async function shopperWithShortLogin(t) {
  const page = await newVisitor(t);
  await page.goto(`${shopUrl}/login`);
  const account = await logInAtShop(page);
  await useToken(page, await buyerToken({ ...account, seconds: 600 }));
  return page;
}

/** @param {import("playwright-core").Page} page */
const loginEnd = async (page) =>
  Date.parse((await (await page.request.get("/api/me")).json()).expires_at);

test("a login that would lapse in mid-sale is renewed early, with no password", async (t) => {
  const [sale, page] = await Promise.all([
    createSale({ starts_at: inSeconds(300) }),
    shopperWithShortLogin(t),
  ]);
  assert.ok((await loginEnd(page)) < Date.parse(sale.ends_at));
  await page.goto(`/sales/${sale.id}`, { waitUntil: "commit" });
  await eventually(async () => assert.ok((await loginEnd(page)) > Date.parse(sale.ends_at)));
  await button(page, "Not open yet").waitFor();
  assert.equal(page.url(), `${edgeUrl}/sales/${sale.id}`);
});

test("a sale that outlasts every token of the shop causes one trip, not a loop", async (t) => {
  const [sale, page] = await Promise.all([
    createSale({ starts_at: inSeconds(300), ends_at: inSeconds(36_000) }),
    shopperWithShortLogin(t),
  ]);
  const before = await loginEnd(page);
  const trips = record(page, /^\/login$/);
  await page.goto(`/sales/${sale.id}`, { waitUntil: "commit" });
  await eventually(async () => assert.ok((await loginEnd(page)) > before));
  await nextTick(page);
  await page.reload();
  await nextTick(page);
  assert.ok((await loginEnd(page)) < Date.parse(sale.ends_at));
  assert.equal(trips.length, 1);
});

test("a shopper is not sent away from a sale that is under way", async (t) => {
  const [sale, page] = await Promise.all([createSale(), shopperWithShortLogin(t)]);
  const trips = record(page, /^\/login$/);
  await page.goto(`/sales/${sale.id}`);
  await nextTick(page);
  assert.deepEqual(trips, []);
});

test("a wrong password is refused, and the choice outlives a login but no logout", async (t) => {
  const items = ["Small", "Large"].map((name) => ({ sku: name, name, price: 100, stock: 1 }));
  const [sale, page] = await Promise.all([createSale({ items }), newVisitor(t)]);
  await page.goto(`/sales/${sale.id}`);
  await page.getByLabel("Large").check();
  await link(page, "Log in to buy").click();
  await page.getByLabel("Phone number").fill("5550000001");
  await page.getByLabel("Password").fill("wrong");
  await button(page, "Log in").click();
  await see(page, "That phone number or password is wrong.");

  await logInAtShop(page);
  assert.ok(await page.getByLabel("Large").isChecked());
  await button(page, "Log out").click();
  await link(page, "Log in to buy").waitFor();
  assert.equal((await page.request.get("/api/me")).status(), 401);
});
