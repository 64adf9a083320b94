// What the page says of a choice is true of that choice, and names its cause.
import assert from "node:assert/strict";
import { suite, test } from "node:test";
import { inspect } from "./inspect.js";
import {
  amend,
  button,
  described,
  endFaults,
  newShopper,
  openAndBuy,
  radio,
  refuse,
  see,
  seeNo,
  seePlace,
  withholdStanding,
} from "./shopper.js";
import {
  buy,
  buyerToken,
  createSale,
  inSeconds,
  joinWaitlist,
  ordersOf,
  sideBySide,
  sizes,
  untilPublic,
} from "./stack.js";

const LINKS = /\/links$/;

async function atSale(t, fields, options) {
  const [sale, page] = await Promise.all([createSale(fields), newShopper(t, options)]);
  await page.goto(`/sales/${sale.id}`);
  return { sale, page };
}

suite("reasons", sideBySide(3), () => {
  test("the refusal of one size goes when another is chosen", async (t) => {
    const { sale, page } = await atSale(t, { waitlist: true, items: sizes({ 41: 1, 42: 5 }) });
    await radio(page, /^Size 41/).check();
    await amend(page, `/api/sales/${sale.id}`, ({ items }) => ({
      items: [{ ...items[0], available: 1 }, items[1]],
    }));
    await buy(sale, await buyerToken(), "41");
    await button(page, "Buy now").click();
    await see(page, "Sorry, there are not enough left of Size 41.");
    await button(page, "Join the waitlist").waitFor();
    await inspect(page, "lost-size");

    await radio(page, /^Size 42/).check();
    await seeNo(page, "not enough left");
    await button(page, "Buy now").click();
    await see(page, "1 × Size 42");
  });

  test("a refusal goes when the stock goes on saying otherwise", async (t) => {
    const { page } = await atSale(t);
    await page.route(LINKS, (route) => refuse(route, 409, "sold_out"), { times: 1 });
    await button(page, "Buy now").click();
    await see(page, "not enough left");
    await page.getByText("not enough left").waitFor({ state: "hidden" });
  });

  test("a cooldown is named, with the time that is left of it", async (t) => {
    const { sale, page } = await atSale(t, { cooldown_seconds: 600, limit_per_buyer: 2 });
    await button(page, "Buy now").click();
    await button(page, "Buy again").click();
    await button(page, "Buy now").click();
    await see(page, /asks for a pause between tries\. You can try again in (09:\d\d|10:00)\./);
    assert.ok(await button(page, "Buy now").isDisabled());
    await inspect(page, "cooldown");
    assert.equal((await ordersOf(sale)).length, 1);
  });

  test("a throttle and a site that is down are not called a crowd", async (t) => {
    const { page } = await atSale(t);
    await page.route(LINKS, (route) => refuse(route, 429, "rate_limited"));
    await button(page, "Buy now").click();
    await see(page, "too many tries from this account or network");
    await page.route(LINKS, (route) => route.abort());
    await see(page, "The site is not answering");
    await endFaults(page);
    await see(page, "You got it!");
  });

  test("an item's own limit and its stock are named, before the tap", async (t) => {
    const [boot, sock] = sizes({ 41: 9, 42: 2 });
    const { page } = await atSale(t, {
      limit_per_buyer: 5,
      items: [{ ...boot, limit_per_buyer: 1 }, sock],
    });
    await page.getByLabel("Quantity: Size 42").fill("4");
    await see(page, "Only 2 left of Size 42.");
    await page.getByLabel("Quantity: Size 42").fill("0");
    await button(page, "One more: Size 41").click();
    await button(page, "Buy now").click();
    await button(page, "Buy again").click();
    await button(page, "One more: Size 41").click();
    await see(page, "Limit 1 per shopper for Size 41. You have already ordered 1.");
    await see(page, "Choose up to 4");
    await inspect(page, "item-limit");
  });

  test("a limit that only the server knows to be reached is named beside the order", async (t) => {
    const token = await buyerToken();
    const [sale, page] = await Promise.all([
      createSale({ items: sizes({ 41: 5, 42: 5 }) }),
      newShopper(t, { token }),
    ]);
    await withholdStanding(page);
    await buy(sale, token, "41");
    await page.goto(`/sales/${sale.id}`);
    await radio(page, /^Size 42/).check();
    await button(page, "Buy now").click();
    await see(page, "did not go through: Size 42. Limit 1 per shopper in this sale.");
    await see(page, "1 × Size 41");
  });

  test("a place counts only those who wait for the same size", async (t) => {
    const { sale, page } = await atSale(t, { waitlist: true, items: sizes({ 41: 0, 42: 0 }) });
    for (let count = 0; count < 3; count++) await joinWaitlist(sale, await buyerToken(), "42");
    await radio(page, /^Size 41/).check();
    await button(page, "Join the waitlist").click();
    await seePlace(page, 1);
  });

  test("a waiter is warned before buying what would cost their place", async (t) => {
    const { page } = await atSale(t, { waitlist: true, items: sizes({ 40: 0, 41: 0, 42: 5 }) });
    await radio(page, /^Size 41/).check();
    await button(page, "Join the waitlist").click();
    await button(page, "Back to the sale").click();
    await radio(page, /^Size 40/).check();
    assert.ok(await button(page, "Already on the waitlist").isDisabled());
    await radio(page, /^Size 42/).check();
    await see(page, "you would lose your place for Size 41");
    await inspect(page, "place-at-stake");
    await button(page, "Buy now").click();
    await see(page, "While they stand, your place in the queue brings you nothing.");
    await inspect(page, "place-void");
  });

  test("a reload while the link is on its way is owned up to", async (t) => {
    const { sale, page } = await atSale(t, { items: sizes({ 41: 5, 42: 5 }) });
    await radio(page, /^Size 42/).check();
    await page.route(LINKS, () => {}, { times: 1 });
    await Promise.all([page.waitForRequest(LINKS), button(page, "Buy now").click()]);
    await page.reload();
    await see(page, "The page was reloaded before that went through.");
    assert.deepEqual(await ordersOf(sale), []);
    await button(page, "Buy now").click();
    await see(page, "1 × Size 42");
  });

  test("every choice is in view on a phone, and the button names the one made", async (t) => {
    const stocks = Object.fromEntries(Array.from({ length: 36 }, (_, at) => [at + 10, at % 7]));
    for (const limit of [1, 2]) {
      const fields = { waitlist: true, limit_per_buyer: limit, items: sizes(stocks) };
      const { page } = await atSale(t, fields);
      await (limit === 1 ? radio(page, /^Size 30/) : button(page, "One more: Size 30")).click();
      const scrollers = await page
        .locator("main *")
        .evaluateAll((elements) =>
          elements
            .filter((element) => /auto|scroll/.test(getComputedStyle(element).overflowY))
            .map((element) => element.className),
        );
      assert.deepEqual(scrollers, []);
      assert.equal(await described(button(page, "Buy now")), "Size 30");
      const { y, height } = await button(page, "Buy now").boundingBox();
      assert.ok(y + height <= page.viewportSize().height);
      assert.equal(await page.getByText("Sold out · Waitlist open").count(), 6);
      await inspect(page, `many-sizes-${limit}`);
    }
  });

  test("an outsider is not promised a sale that members have sold out", async (t) => {
    const { sale, page } = await atSale(t, {
      invited_group: "members",
      public_from: inSeconds(1800),
      waitlist: true,
      items: sizes({ 42: 1 }),
    });
    await see(page, "It opens to you");
    await buy(sale, await buyerToken({ groups: ["members"] }), "42");
    await untilPublic(sale, { status: "sold_out" });
    await see(page, "Early access has taken everything.");
    await seeNo(page, "It opens to you");
    assert.ok(await button(page, "Sold out for now").isDisabled());
    await inspect(page, "early-sold-out");
  });

  test("a long price does not break within its number", async (t) => {
    const items = [{ sku: "a", name: "Car", price: 98_765_432_100, list_price: 1e11, stock: 5 }];
    const [sale, page] = await Promise.all([
      createSale({ currency: "IDR", limit_per_buyer: 2, items }),
      newShopper(t, { viewport: { width: 320, height: 640 } }),
    ]);
    const brokenAmounts = () =>
      page.evaluate(() => {
        const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
        const found = [];
        while (texts.nextNode()) {
          const amount = /\d[\d,.]{10,}/.exec(texts.currentNode.data);
          if (!amount) continue;
          const range = new Range();
          range.setStart(texts.currentNode, amount.index);
          range.setEnd(texts.currentNode, amount.index + amount[0].length);
          found.push(range.getClientRects().length > 1);
        }
        return [...new Set(found)];
      });
    await page.goto(`/sales/${sale.id}`);
    await button(page, "Buy now").waitFor();
    assert.deepEqual(await brokenAmounts(), [false]);
    await inspect(page, "long-price");
    await openAndBuy(page, sale);
    await see(page, "You got it!");
    assert.deepEqual(await brokenAmounts(), [false]);
    await inspect(page, "long-price-won");
  });
});
