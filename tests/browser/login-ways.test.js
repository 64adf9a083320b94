// The login page of a shop that has a login of its own. The shared system sends no mail, so a test
// answers for that part in the edge's place. no-code/login.js has the real thing.
import assert from "node:assert/strict";
import { suite, test } from "node:test";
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
  refuse,
  see,
} from "./shopper.js";
import { buyerToken, createSale, edgeUrl, inSeconds, shopUrl, sideBySide, sizes } from "./stack.js";
import { tokens } from "./turnstile.js";

/** @param {import("playwright-core").Page} page @param {object} [more] */
const offerEmail = (page, more) =>
  amend(page, "/api/shop", ({ sign_in }) => ({ sign_in: { ...sign_in, email: true, ...more } }));

suite("the ways to log in", sideBySide(2), () => {
  test("a shop with only its own login has no page in between", async (t) => {
    const [sale, page] = await Promise.all([createSale(), newVisitor(t)]);
    await page.goto(`/sales/${sale.id}`);
    const href = await link(page, "Log in to buy").getAttribute("href");
    assert.ok(href.startsWith(`${shopUrl}/login?`), href);
    await page.goto(`/login?next=/sales/${sale.id}`, { waitUntil: "commit" });
    await logInAtShop(page);
    assert.equal(page.url(), `${edgeUrl}/sales/${sale.id}`);
  });

  test("beside other ways the shop's login is a choice, and Back then leaves the sale", async (t) => {
    const [sale, page] = await Promise.all([
      createSale({ items: sizes({ 41: 5, 42: 5 }) }),
      newVisitor(t),
    ]);
    await offerEmail(page, { provider: "Fan Club" });
    await page.goto("/");
    await page.goto(`/sales/${sale.id}`);
    await page.getByLabel("Size 42").check();
    await link(page, "Log in to buy").click();
    await page.getByLabel("E-mail address").waitFor();
    await inspect(page, "login-all-ways");
    await link(page, "Use your shop account").click();
    await logInAtShop(page);
    assert.ok(await page.getByLabel("Size 42").isChecked());
    await page.goBack();
    assert.equal(page.url(), `${edgeUrl}/`);
  });

  test("a login by e-mail that would lapse is never sent to the shop", async (t) => {
    const token = await buyerToken({ id: `email_${"0a".repeat(16)}`, seconds: 240 });
    const [sale, page] = await Promise.all([
      createSale({ starts_at: inSeconds(300) }),
      newShopper(t, { token }),
    ]);
    await offerEmail(page);
    const trips = record(page, /^\/login$/);
    await page.goto(`/sales/${sale.id}`);
    await nextTick(page);
    assert.deepEqual(trips, []);
    await link(page, "Renew it now").click();
    await page.getByLabel("E-mail address").waitFor();
  });

  test("a busy site is asked again, and a limit names its wait and locks nobody out", async (t) => {
    const page = await newVisitor(t);
    await offerEmail(page, { turnstile: true });
    const sent = [];
    await page.route("/api/login/email", (route) => {
      if (sent.push(route.request().postDataJSON().turnstile_token) === 1)
        return refuse(route, 503, "busy");
      const headers = { "retry-after": "300" };
      return route.fulfill({
        status: 429,
        headers,
        json: { code: "rate_limited", code_limit: "recipient" },
      });
    });
    await page.goto("/login");
    await page.getByLabel("E-mail address").fill("ada@example.com");
    await button(page, "Send me a code").click();
    await see(page, "This page keeps trying");
    await see(page, "The latest one still works");
    await see(page, /You can try again in 0[45]:\d\d/);
    assert.equal(new Set(sent.filter((token) => tokens.has(token))).size, 2);
    await inspect(page, "login-throttled");
    await button(page, "I already have a code").click();
    await page.getByLabel("Code").waitFor();
  });
});
