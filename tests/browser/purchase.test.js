// Faults are put between the page and the edge. Every order still comes from the real ledger.
import assert from "node:assert/strict";
import { suite, test } from "node:test";
import { inspect } from "./inspect.js";
import {
  button,
  endFaults,
  link,
  logInAtShop,
  loseReply,
  newShopper,
  newVisitor,
  openAndBuy,
  record,
  refuse,
  see,
  storedLinks,
} from "./shopper.js";
import { createSale, eventually, ordersOf, sideBySide } from "./stack.js";

const BUY = /\/buy\//;
const LINKS = /\/links$/;

// With a limit of one, the ledger would hide a page that buys twice.
const generousSale = () => createSale({ limit_per_buyer: 5 });

/** @param {import("playwright-core").Page} page @param {{id: string}} sale */
async function seeTheOnlyOrder(page, sale) {
  await see(page, "You got it!");
  const orders = await ordersOf(sale);
  assert.deepEqual(
    orders.map((order) => order.state),
    ["held"],
  );
  await see(page, orders[0].id);
}

// These spend most of their time waiting for retries, so they wait side by side.
suite("buying", sideBySide(3), () => {
  test("a lost reply is asked for again with the same link", async (t) => {
    const [sale, page] = await Promise.all([generousSale(), newShopper(t)]);
    const links = record(page, LINKS);
    const sends = record(page, BUY);
    await page.route(BUY, loseReply, { times: 1 });
    await openAndBuy(page, sale);
    await seeTheOnlyOrder(page, sale);
    assert.equal(links.length, 1);
    assert.ok(sends.length > 1);
    assert.equal(new Set(sends).size, 1);
  });

  test("a reload before the reply finds the win, and so does a reload after it", async (t) => {
    const [sale, page] = await Promise.all([generousSale(), newShopper(t)]);
    const links = record(page, LINKS);
    await page.route(BUY, (route) => route.fetch(), { times: 1 });
    await openAndBuy(page, sale);
    await eventually(async () => assert.equal((await ordersOf(sale)).length, 1));

    await page.reload();
    await seeTheOnlyOrder(page, sale);
    await page.reload();
    await seeTheOnlyOrder(page, sale);
    assert.equal(links.length, 1);
  });

  test("a double click buys once, and Buy again buys a second time", async (t) => {
    const [sale, page] = await Promise.all([generousSale(), newShopper(t)]);
    const links = record(page, LINKS);
    await page.goto(`/sales/${sale.id}`);
    await button(page, "Buy now").evaluate((element) => [element.click(), element.click()]);
    await seeTheOnlyOrder(page, sale);
    assert.equal(links.length, 1);

    await button(page, "Buy again").click();
    await button(page, "Buy now").click();
    await see(page, "You got it!");
    assert.equal((await ordersOf(sale)).length, 2);
  });

  test("two tabs that each get a link send only one of them", async (t) => {
    const [sale, first] = await Promise.all([generousSale(), newShopper(t)]);
    const tabs = [first, await first.context().newPage()];
    const sends = record(first, BUY);
    const waiting = [];
    await first.context().route(LINKS, (route) => {
      if (waiting.push(route) === 2) for (const held of waiting) held.continue();
      else if (waiting.length > 2) route.continue();
    });

    for (const tab of tabs) await openAndBuy(tab, sale);
    for (const tab of tabs) await seeTheOnlyOrder(tab, sale);
    assert.equal(new Set(sends).size, 1);
  });

  test("busy and rate_limited are retried without another click", async (t) => {
    const [sale, page] = await Promise.all([generousSale(), newShopper(t)]);
    const sends = record(page, BUY);
    await page.route(LINKS, (route) => refuse(route, 503, "busy"));
    await page.route(BUY, (route) => refuse(route, 429, "rate_limited"), { times: 1 });
    await page.route(BUY, (route) => refuse(route, 503, "busy"), { times: 1 });
    await openAndBuy(page, sale);
    await see(page, "This page keeps trying for you");
    await inspect(page, "trying");
    await page.unroute(LINKS);
    await seeTheOnlyOrder(page, sale);
    assert.ok(sends.length >= 3);
    assert.equal(new Set(sends).size, 1);
  });

  test("a shopper can stop trying while there is no link", async (t) => {
    const [sale, page] = await Promise.all([generousSale(), newShopper(t)]);
    await page.route(LINKS, (route) => refuse(route, 503, "busy"));
    await openAndBuy(page, sale);
    await button(page, "Stop trying").click();
    await button(page, "Buy now").waitFor();
    await endFaults(page);
    await button(page, "Buy now").click({ trial: true });
    assert.deepEqual(await ordersOf(sale), []);
  });

  test("pending promises nothing until the ledger answers", async (t) => {
    const [sale, page] = await Promise.all([generousSale(), newShopper(t)]);
    await page.route(BUY, (route) =>
      route.fulfill({ status: 202, headers: { "retry-after": "1" }, json: { state: "pending" } }),
    );
    await openAndBuy(page, sale);
    await see(page, "Nothing is promised yet");
    await inspect(page, "pending");
    assert.equal(await link(page, /^Pay/).count(), 0);
    await endFaults(page);
    await seeTheOnlyOrder(page, sale);
  });

  test("link_expired is final: after a pause, the next click takes a new link", async (t) => {
    const [sale, page] = await Promise.all([generousSale(), newShopper(t)]);
    const sends = record(page, BUY);
    await page.route(BUY, (route) => refuse(route, 410, "link_expired"), { times: 1 });
    // The pause between clicks is read from this clock, so it lasts until the test lets it run.
    await page.addInitScript(() => {
      const running = performance.now.bind(performance);
      performance.now = () => window.frozenAt ?? running();
    });
    await page.goto(`/sales/${sale.id}`);
    await button(page, "Buy now").waitFor();
    await page.evaluate(() => (window.frozenAt = performance.now()));
    await button(page, "Buy now").click();
    await see(page, "nothing was bought");
    assert.ok(await button(page, "Buy now").isDisabled());

    await page.evaluate(() => delete window.frozenAt);
    await button(page, "Buy now").click();
    await seeTheOnlyOrder(page, sale);
    assert.equal(new Set(sends).size, 2);
  });

  test("a refusal does not hide the win of an earlier send that lands after it", async (t) => {
    const [sale, page] = await Promise.all([generousSale(), newShopper(t)]);
    const sends = record(page, BUY);
    await page.route(BUY, (route) =>
      sends.length === 1 ? route.abort() : refuse(route, 409, "sold_out"),
    );
    await openAndBuy(page, sale);
    await see(page, "there are not enough left");

    assert.ok((await page.request.post(sends[0])).ok());
    await seeTheOnlyOrder(page, sale);
  });

  test("a refused link is not sent again until it expires, and is then forgotten", async (t) => {
    const [sale, page] = await Promise.all([generousSale(), newShopper(t)]);
    const sends = record(page, BUY);
    const reads = record(page, /^\/api\/orders/);
    await page.clock.install();
    await page.route(BUY, (route) =>
      sends.length === 1 ? route.abort() : refuse(route, 409, "sold_out"),
    );
    await openAndBuy(page, sale);
    await eventually(async () => assert.ok(reads.length > 1));
    assert.equal(sends.length, 2);

    await page.route(BUY, (route) => refuse(route, 410, "link_expired"));
    await page.clock.fastForward(70_000);
    await eventually(async () => assert.equal(await storedLinks(page), 0));
    assert.equal(sends.length, 3);
    assert.deepEqual(await ordersOf(sale), []);
  });

  test("a login that lapses between sends does not lose the link", async (t) => {
    const [sale, page] = await Promise.all([generousSale(), newVisitor(t)]);
    const links = record(page, LINKS);
    await page.goto(`/sales/${sale.id}`);
    await link(page, "Log in to buy").click();
    await logInAtShop(page);

    const loseReplyAndLogin = async (route) => {
      await route.fetch();
      await page.context().clearCookies({ name: "doorbuster_session" });
      await route.abort();
    };
    await page.route(BUY, loseReplyAndLogin, { times: 1 });
    await button(page, "Buy now").click();
    await see(page, "Log in again to see how it went");
    await page.reload();
    await see(page, "Log in again to see how it went");

    await page.getByRole("main").getByRole("link", { name: "Log in" }).click();
    await seeTheOnlyOrder(page, sale);
    assert.equal(links.length, 1);
  });

  test("a browser that refuses storage still buys once, and is warned", async (t) => {
    const [sale, page] = await Promise.all([generousSale(), newShopper(t)]);
    await page.addInitScript(() => {
      for (const name of ["indexedDB", "sessionStorage"]) {
        Object.defineProperty(window, name, {
          get() {
            throw new DOMException("Storage is off", "SecurityError");
          },
        });
      }
    });
    await page.route(BUY, loseReply);
    await openAndBuy(page, sale);
    await see(page, "This browser cannot save your place");
    await inspect(page, "unanswered");
    await endFaults(page);
    await seeTheOnlyOrder(page, sale);
  });
});
