// Logging in and out at the example shop, and what that leaves in the browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "./inspect.js";
import { heading, hoodieSale, sendLogin, stored, textOf } from "./shop-fixtures.js";
import { button, link, newVisitor, see } from "./shopper.js";
import { buyerToken, createSale, edgeUrl, placeOrder, shopUrl } from "./stack.js";

const EARLIER = `${shopUrl}/terms`;

/** Comes to a sale from another page, and gives the sale's place in history to the login. */
async function atLogin(t, options) {
  const [sale, page] = await Promise.all([createSale(), newVisitor(t, options)]);
  const path = `/sales/${sale.id}`;
  await page.goto(EARLIER);
  await page.goto(path);
  await leaveFor(page, `/login?return_to=${path}`);
  await heading(page, "Log in");
  return { page, path };
}

const leaveFor = (page, path) => page.evaluate((url) => location.replace(url), shopUrl + path);

const backAtSale = (page) => button(page, "Log out").waitFor();

async function assertOneBackLeaves(page) {
  await page.goBack();
  assert.equal(page.url(), EARLIER);
}

test("after a login, even with a wrong password first, one Back leaves the sale", async (t) => {
  const { page, path } = await atLogin(t);
  await sendLogin(page, 701, "wrong");
  await see(page, "That phone number or password is wrong.");
  await inspect(page, "shop-login");
  await sendLogin(page, 701);
  await backAtSale(page);
  assert.equal(page.url(), edgeUrl + path);
  await assertOneBackLeaves(page);

  await page.goForward();
  await backAtSale(page);
  await page.context().clearCookies({ name: "doorbuster_session" });
  await Promise.all([
    page.waitForResponse(`${edgeUrl}/session`),
    leaveFor(page, `/login?return_to=${path}`),
  ]);
  await backAtSale(page);
  await assertOneBackLeaves(page);
});

test("a login that gets no answer says so, and can be sent again", async (t) => {
  const { page } = await atLogin(t);
  await page.route(`${shopUrl}/login`, (route) => route.abort(), { times: 1 });
  await sendLogin(page, 702);
  await see(page, "The shop did not answer.");
  await button(page, "Log in").click();
  await backAtSale(page);
});

test("the login works without scripts", async (t) => {
  const page = await newVisitor(t, { javaScriptEnabled: false });
  await page.goto(`${shopUrl}/login?return_to=/api/me`);
  await sendLogin(page, 703);
  await button(page, "Continue").click();
  await see(page, "shopper-703");
});

test("Log out at the sale ends the shop's login, and Back shows nothing of theirs", async (t) => {
  const { page, path } = await atLogin(t);
  await sendLogin(page, 704);
  await backAtSale(page);
  const order = await placeOrder(await hoodieSale(), await buyerToken({ id: "shopper-704" }));
  const cookies = await page.context().cookies();
  await page.goto(shopUrl);
  await heading(page, "Demo shopper 704");
  await page.goto(order.checkout_url);
  await heading(page, "Checkout");

  await page.goto(path);
  await Promise.all([
    page.waitForRequest((request) =>
      request.redirectedFrom()?.url().startsWith(`${shopUrl}/logout`),
    ),
    button(page, "Log out").click(),
  ]);
  await link(page, /^Log in/)
    .first()
    .waitFor();
  assert.equal(page.url(), edgeUrl + path);

  while (page.url().startsWith(edgeUrl)) await page.goBack();
  await heading(page, "Log in to see this order");
  assert.doesNotMatch(await textOf(page), /hoodie|€/);
  await inspect(page, "shop-not-yours");
  await page.goBack();
  await heading(page, "Welcome");

  // The login is gone from the shop too, and not only from the browser.
  await page.context().addCookies(cookies);
  await page.goto(`${shopUrl}/login`);
  await page.getByLabel("Password").waitFor();
});

test("the next shopper cannot open or pay the last one's checkout", async (t) => {
  const { page } = await atLogin(t);
  const order = await placeOrder(await hoodieSale(), await buyerToken({ id: "shopper-705" }));
  const checkout = await page.context().newPage();
  await checkout.goto(order.checkout_url);
  await sendLogin(page, 706);
  await backAtSale(page);

  await button(checkout, /^Make a test payment/).click();
  await heading(checkout, "Log in to see this order");
  assert.deepEqual((await stored(order)).payments, []);

  await page.goto(shopUrl);
  await button(page, "Log out of the shop").click();
  await page.waitForURL(`${edgeUrl}/`);
  assert.equal((await page.request.get("/api/me")).status(), 401);
  await link(checkout, "Log in").click();
  await sendLogin(checkout, 705);
  await link(checkout, /^Pay/).click();
  await heading(checkout, "Checkout");
});

test("a logout returns to the sale's site only, and ends the login either way", async (t) => {
  const page = await newVisitor(t);
  const form = { phone: "5550000707", password: "doorbuster" };
  for (const [returnTo, expected] of [
    ["/sales/a?b=c", `${edgeUrl}/sales/a?b=c`],
    ["", `${edgeUrl}/`],
    ["//example.invalid/"],
    ["/\\example.invalid/"],
    ["/\t/example.invalid/"],
    ["https://example.invalid/"],
    [`/${"a".repeat(2000)}`],
  ]) {
    await page.request.post(`${shopUrl}/login`, { form });
    const response = await page.request.get(`${shopUrl}/logout`, {
      params: { return_to: returnTo },
      maxRedirects: 0,
    });
    assert.deepEqual(
      [response.status(), response.headers().location],
      [expected ? 303 : 400, expected],
    );
    assert.match(await (await page.request.get(shopUrl)).text(), /not logged in/);
  }
});
