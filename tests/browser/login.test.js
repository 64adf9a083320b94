import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "./inspect.js";
import {
  amend,
  button,
  link,
  logInAtShop,
  newShopper,
  newVisitor,
  nextTick,
  record,
  see,
  seeNo,
  storedLinks,
  useToken,
} from "./shopper.js";
import { buyerToken, createSale, edgeUrl, eventually, inSeconds, shopUrl, sizes } from "./stack.js";

/**
 * Logged in at the shop, and at the edge for a few minutes only.
 * @param {import("node:test").TestContext} t
 */
async function shopperWithShortLogin(t, seconds = 240) {
  const page = await newVisitor(t);
  await page.goto(`${shopUrl}/login`);
  const account = await logInAtShop(page);
  await useToken(page, await buyerToken({ ...account, seconds }));
  return page;
}

/** @param {import("playwright-core").Page} page */
const loginEnd = async (page) =>
  Date.parse((await (await page.request.get("/api/me")).json()).expires_at);

test("a login that would lapse before the start is renewed early, with no password", async (t) => {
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

test("a shop whose tokens are all too short gets one trip, not a loop", async (t) => {
  const [sale, page] = await Promise.all([
    createSale({ starts_at: inSeconds(300) }),
    shopperWithShortLogin(t),
  ]);
  const expires_at = inSeconds(200);
  await amend(page, "/api/me", () => ({ expires_at }));
  const trips = record(page, /^\/login$/);
  const back = page.waitForResponse(`${edgeUrl}/session`);
  await page.goto(`/sales/${sale.id}`, { waitUntil: "commit" });
  await back;
  await nextTick(page);
  await page.reload();
  await nextTick(page);
  assert.equal(trips.length, 1);
});

test("a login that outlasts the start stays, and a short one is offered renewal", async (t) => {
  const page = await shopperWithShortLogin(t, 7200);
  const sale = await createSale({ starts_at: inSeconds(25), ends_at: inSeconds(36_000) });
  const trips = record(page, /^\/login$/);
  await page.goto(`/sales/${sale.id}`);
  await nextTick(page);
  await seeNo(page, "Your login runs out");

  await useToken(page, await buyerToken({ seconds: 300 }));
  await page.reload();
  await nextTick(page);
  assert.deepEqual(trips, []);
  await link(page, "Renew it now").waitFor();
  await inspect(page, "login-short");
  await link(page, "Renew it now").click();
  await eventually(async () => assert.ok((await loginEnd(page)) > Date.now() + 600_000));
});

test("a shopper is not sent away from a sale that is under way", async (t) => {
  const [sale, page] = await Promise.all([createSale(), shopperWithShortLogin(t)]);
  const trips = record(page, /^\/login$/);
  await page.goto(`/sales/${sale.id}`);
  await nextTick(page);
  assert.deepEqual(trips, []);
});

test("a wrong password is refused, and the choice outlives a login", async (t) => {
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
});

test("logging out ends the shop's login too, and leaves nothing for the next", async (t) => {
  const [sale, page] = await Promise.all([
    createSale({ limit_per_buyer: 3, items: sizes({ 41: 5, 42: 5 }) }),
    newVisitor(t),
  ]);
  await page.goto(`/sales/${sale.id}`);
  await link(page, "Log in to buy").click();
  const { name } = await logInAtShop(page);
  await see(page, `Logged in as ${name}`);
  const otherTab = await page.context().newPage();
  await otherTab.goto(`/sales/${sale.id}`);
  await button(otherTab, "One more: Size 41").click();
  await button(page, "One more: Size 42").click();
  await button(page, "Buy now").click();
  await button(page, "Buy again").click();
  await button(page, "One more: Size 41").click();

  await button(page, "Log out").click();
  await link(page, "Log in to buy").waitFor();
  await otherTab.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
  for (const tab of [page, otherTab]) {
    await link(tab, "Log in to buy").waitFor();
    assert.equal(await tab.getByLabel("Quantity: Size 41").inputValue(), "0");
  }
  assert.equal(await storedLinks(page), 0);
  assert.equal(await page.evaluate(() => localStorage.length), 0);
  await link(page, "Log in to buy").click();
  await page.getByLabel("Password").waitFor();
});

test("a link to /logout that is not from the shop asks first", async (t) => {
  const page = await newShopper(t);
  await page.goto("/logout");
  const confirm = page.getByRole("main").getByRole("button", { name: "Log out" });
  await confirm.waitFor();
  assert.equal((await page.request.get("/api/me")).status(), 200);
  await inspect(page, "logout");
  await confirm.click();
  await link(page, "Log in").waitFor();
});

test("Back returns from the login form, and after a login it leaves the sale", async (t) => {
  const [sale, page] = await Promise.all([createSale(), newVisitor(t)]);
  await page.goto("/");
  await page.goto(`/sales/${sale.id}`);
  await link(page, "Log in to buy").click();
  await page.getByLabel("Password").waitFor();
  await page.goBack();
  await link(page, "Log in to buy").click();
  await logInAtShop(page);
  await button(page, "Buy now").waitFor();
  await page.goBack();
  assert.equal(page.url(), `${edgeUrl}/`);
});
