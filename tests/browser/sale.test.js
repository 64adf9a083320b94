import assert from "node:assert/strict";
import { suite, test } from "node:test";
import { inspect } from "./inspect.js";
import {
  amend,
  button,
  endFaults,
  link,
  logInAtShop,
  newShopper,
  newVisitor,
  nextTick,
  nudge,
  openAndBuy,
  record,
  recordForwarded,
  see,
} from "./shopper.js";
import {
  admin,
  buyerToken,
  createSale,
  edgeUrl,
  eventually,
  inSeconds,
  ordersOf,
  placeOrder,
  shopUrl,
  sideBySide,
  unique,
} from "./stack.js";

suite("a sale's page", sideBySide(2), () => {
  test("a shopper logs in, watches the countdown, buys and sees the order", async (t) => {
    const page = await newVisitor(t);
    await page.goto("/");
    await link(page, "Log in").click();
    const account = await logInAtShop(page);

    const sale = await createSale({ starts_at: inSeconds(1800) });
    const links = record(page, /\/links$/);
    await page.goto(`/sales/${sale.id}`);
    await button(page, "Not open yet").click({ force: true });
    await see(page, "Starts in");
    const place = await button(page, "Not open yet").boundingBox();
    await admin("PATCH", `/admin/sales/${sale.id}`, { starts_at: inSeconds(8) });
    await eventually(async () => {
      await nudge(page);
      assert.doesNotMatch(await page.getByRole("timer").innerText(), /^[23]\d:/);
    });
    // With no more news of the sale, only the page's own clock can wake the button.
    await page.route(`**/api/sales/${sale.id}`, (route) => route.abort());
    await nextTick(page);
    assert.deepEqual(await button(page, "Buy now").boundingBox(), place);
    assert.deepEqual(links, []);
    await endFaults(page);

    await button(page, "Buy now").click();
    await see(page, "You got it!");
    await see(page, "Time left to pay");
    const orders = await ordersOf(sale);
    assert.deepEqual(
      orders.map((order) => [order.buyer, order.state]),
      [[account.id, "held"]],
    );

    await link(page, "My orders").click();
    await page.locator(`a[href="/orders/${orders[0].id}"]`).click();
    await see(page, "1 × Trail runner");
    await link(page, "Pay €99.00").waitFor();
  });

  test("a device that is five minutes fast still waits for the server", async (t) => {
    const sale = await createSale({ starts_at: inSeconds(240) });
    const page = await newShopper(t);
    await page.clock.setSystemTime(Date.now() + 300_000);
    await page.goto(`/sales/${sale.id}`);
    await see(page, "Starts in");
    assert.ok((await page.evaluate(() => Date.now())) > Date.parse(sale.starts_at));
    assert.match(await page.getByRole("timer").innerText(), /^0[1-4]:\d\d$/);
    assert.ok(await button(page, "Not open yet").isDisabled());
  });

  test("a device that is five minutes slow can buy as soon as the server allows", async (t) => {
    const sale = await createSale({ starts_at: inSeconds(-1) });
    const page = await newShopper(t);
    await page.clock.setSystemTime(Date.now() - 300_000);
    await openAndBuy(page, sale);
    await see(page, "You got it!");
    assert.ok((await page.evaluate(() => Date.now())) < Date.parse(sale.starts_at));
    assert.match(await page.getByRole("timer").innerText(), /^1[2-5]:\d\d$/);
  });

  test("a size is chosen and bought with the keyboard alone", async (t) => {
    const sale = await createSale({
      items: ["Small", "Medium"].map((name) => ({ sku: name, name, price: 1000, stock: 9 })),
    });
    const page = await newShopper(t);
    await page.goto(`/sales/${sale.id}`);
    await button(page, "Buy now").waitFor();
    const focused = () =>
      page.evaluate(() => document.activeElement.innerText || document.activeElement.value);
    const stops = [];
    while (stops.at(-1) !== "Buy now" && stops.length < 10)
      stops.push(await page.keyboard.press("Tab").then(focused));
    assert.deepEqual(stops.slice(1), ["My orders", "Log out", "Small", "Buy now"]);

    await page.keyboard.press("Enter");
    await see(page, "Choose one of the options first.");
    for (const key of ["ArrowDown", "Tab", "Enter"]) await page.keyboard.press(key);
    await see(page, "1 × Medium");
    assert.match(await focused(), /You got it!/);
    assert.equal(await page.keyboard.press("Tab").then(focused), "Pay €10.00");
  });

  test("one order holds several items within the limits, at localised prices", async (t) => {
    const sale = await createSale({
      limit_per_buyer: 4,
      image_url: `${shopUrl}/coffee.svg`,
      items: [
        { sku: "s", name: "Small", price: 1000, list_price: 1500, stock: 9 },
        { sku: "m", name: "Medium", price: 61_725, stock: null, limit_per_buyer: 2 },
        { sku: "l", name: "Large", price: 2000, stock: 0 },
      ],
    });
    const page = await newShopper(t, { locale: "da-DK" });
    await openAndBuy(page, sale);
    await see(page, "Choose one of the options first.");

    await page.getByLabel("Quantity: Medium").fill("3");
    await page.keyboard.press("Enter");
    await see(page, "Limit 2 per shopper for Medium.");
    await button(page, "One fewer: Medium").press("Enter");
    await page.getByLabel("Quantity: Small").fill("3");
    await page.keyboard.press("Enter");
    await see(page, "Limit 4 per shopper in this sale.");
    await page.getByLabel("Quantity: Small").fill("1");
    await button(page, "One more: Large").click();
    await see(page, "Take out what is sold out");
    await button(page, "One fewer: Large").click();
    await see(page, /^1\.244,50\s€$/);
    await inspect(page, "basket");
    await button(page, "Buy now").press("Enter");

    await see(page, "2 × Medium");
    await link(page, /^Pay 1\.244,50\s€$/).waitFor();
    const [order, ...others] = await ordersOf(sale);
    assert.deepEqual(
      [order.lines.map((line) => `${line.quantity} ${line.sku}`).sort(), others],
      [["1 s", "2 m"], []],
    );
  });

  test("a shopper with no link asks only for what the edge answers by itself", async (t) => {
    const sale = await createSale({
      title: unique("Last one"),
      listed: true,
      show_winners: true,
      items: [{ sku: "one", name: "One", price: 100, stock: 1 }],
    });
    const page = await newShopper(t);
    const calls = record(page, /^\/(api|buy)\//);
    const forwarded = recordForwarded(page);

    await page.goto("/");
    await link(page, sale.title).click();
    await button(page, "Buy now").waitFor();
    await placeOrder(sale);
    await see(page, "units may come back");
    await button(page, "Sold out for now").click({ force: true });
    await page.reload();
    await button(page, "Sold out for now").waitFor();
    await nextTick(page);
    const ofSale = ["", "/mine", "/winners"].map((part) => `sales/${sale.id}${part}`);
    const atEdge = ["me", "sale-summaries", ...ofSale, "shop", "time"];
    assert.deepEqual(
      [...new Set(calls)].sort(),
      atEdge.map((path) => `/api/${path}`),
    );
    assert.deepEqual(forwarded, []);
    await admin("DELETE", `/admin/sales/${sale.id}`);
  });

  test("the list shows a large sale's price and stock without fetching its items", async (t) => {
    const item = (_, number) => ({
      sku: `sku-${number}`,
      name: `Size ${number}`,
      price: number === 7 ? 500 : 1000,
      list_price: 2000,
      stock: 2,
    });
    const items = Array.from({ length: 400 }, item);
    const sale = await createSale({ title: unique("Many sizes"), listed: true, items });
    const page = await newVisitor(t);
    const bodies = [];
    page.on("response", (answer) => answer.url().includes("/api/") && bodies.push(answer.text()));

    await page.goto("/");
    const card = page.getByRole("listitem").filter({ hasText: sale.title });
    await card.waitFor();
    page.removeAllListeners("response");
    assert.match(await card.innerText(), /From €5\.00.*€20\.00.*75%.*800 of 800/s);
    assert.doesNotMatch((await Promise.all(bodies)).join(), /sku-/);
    await admin("DELETE", `/admin/sales/${sale.id}`);
  });

  test("a hidden tab stops polling, and catches up when it is shown", async (t) => {
    const sale = await createSale({
      show_winners: true,
      items: [5, 9].map((stock) => ({ sku: `${stock}`, name: "Shoe", price: 100, stock })),
    });
    const page = await newShopper(t);
    await page.clock.install();
    await page.goto(`/sales/${sale.id}`);
    await see(page, /^5 left$/);
    await see(page, "No winners yet");

    const setHidden = (value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    };
    await page.evaluate(setHidden, true);
    await placeOrder(sale);
    const polls = record(page, /^\/api\/sales\//);
    for (let minute = 0; minute < 3; minute++) await page.clock.runFor(60_000);
    assert.deepEqual(polls, []);

    await page.evaluate(setHidden, false);
    await see(page, /^4 left$/);
  });

  test("markup in titles and names stays text, at the edge and in the shop", async (t) => {
    const markup = (word) => `<i id=planted>${word}</i>"'&amp;`;
    const sale = await createSale({
      title: unique(markup("title")),
      description: markup("description"),
      image_url: `${shopUrl}/runner.svg?"><i/id=planted>`,
      listed: true,
      show_winners: true,
      items: [
        { sku: markup("sku"), name: markup("item"), price: 100, stock: 1 },
        { sku: "plain", name: "Plain", price: 100, stock: 1 },
      ],
    });
    const page = await newShopper(t, {
      token: await buyerToken({ name: markup("buyer") }),
      viewport: { width: 1200, height: 800 },
    });
    const seeAsText = async (...words) => {
      for (const word of words) await see(page, markup(word));
      assert.equal(await page.locator("#planted").count(), 0);
    };

    await amend(page, "/api/shop", () => ({ name: markup("shop"), logo_url: sale.image_url }));
    await page.goto("/");
    await seeAsText("title", "buyer", "shop");
    await link(page, sale.title).click();
    await seeAsText("description", "title", "item");
    await page.getByLabel(markup("item")).check();
    await button(page, "Buy now").click();
    await see(page, "You got it!");
    await see(page, "<***");
    await seeAsText("item");
    await link(page, "My orders").click();
    await page.waitForURL(`${edgeUrl}/orders`);
    await seeAsText("title", "item");
    await link(page, sale.title).click();
    await see(page, "Time left to pay");
    await seeAsText("title", "item");
    await link(page, "Pay €1.00").click();
    await seeAsText("item");
    await admin("DELETE", `/admin/sales/${sale.id}`);
  });

  test("an unknown sale says so", async (t) => {
    const page = await newVisitor(t);
    await page.goto(`/sales/${unique("missing")}`);
    await see(page, "This sale is not here");
    await inspect(page, "no-sale");
  });
});
