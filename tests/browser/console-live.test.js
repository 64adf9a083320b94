// The console's live view of a sale.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible, newOperator, sees, seesCounter } from "./console-operator.js";
import { endFaults } from "./shopper.js";
import { admin, asBuyer, buyerToken, createSale, eventually, placeOrder } from "./stack.js";

test("counters and charts follow real purchases, and say when the origin is away", async (t) => {
  const sale = await createSale({
    items: [{ sku: "runner", name: "Trail runner", price: 9900, stock: 500 }],
  });
  const page = await newOperator(t, `/sales/${sale.id}`);
  await seesCounter(page, "Available", 500);
  const token = await buyerToken();
  const order = await placeOrder(sale, token);
  await admin("POST", `/admin/orders/${order.id}/pay`, { payment_id: order.id });
  await placeOrder(sale);
  async function buyAgain() {
    const link = await asBuyer(token, "POST", `/api/sales/${sale.id}/links`, {
      lines: [{ sku: "runner", quantity: 1 }],
    });
    await asBuyer(token, "POST", link.url);
  }
  await eventually(() => assert.rejects(buyAgain, /limit_reached/), 1000);

  await seesCounter(page, "Available", 498);
  const aboveZero = "at most (0\\.)?[1-9]";
  for (const name of [
    "^Stock .*Available: 498 now, at most 500. Held: 1 now, at most 1. Sold: 1 now",
    `^Orders per second .*${aboveZero}`,
    `^Refusals .*Limit reached: \\S+ now, ${aboveZero}`,
    `^Latency .*Median: \\S+ now, ${aboveZero}`,
    "^Queue depth .*Queued at the gate: \\d",
  ]) {
    await page.getByRole("img", { name: new RegExp(name) }).waitFor();
  }
  const stock = page.getByRole("region", { name: "Stock" });
  await stock.getByText("Latest readings").click();
  assert.deepEqual(await stock.getByRole("row").nth(1).getByRole("cell").allTextContents(), [
    "498",
    "1",
    "1",
  ]);
  await assertAccessible(page);

  await page.route("**/metrics", (route) => route.abort());
  await sees(page, "may be out of date");
  await endFaults(page);
  await page.getByText("may be out of date").waitFor({ state: "detached" });
  assert.ok(await stock.getByRole("table").isVisible(), "a poll closed the readings");
});

test("a hidden tab asks nothing, and catches up when it is shown", async (t) => {
  const sale = await createSale();
  const page = await newOperator(t, "/orders?buyer=nobody");
  await page.clock.install();
  await page.goto(`/console/#/sales/${sale.id}`);
  await seesCounter(page, "Available", 5);
  const setHidden = (hidden) =>
    page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      const send = (window.plainFetch ??= fetch.bind(window));
      window.calls = 0;
      window.fetch = (...call) => (window.calls++, send(...call));
      document.dispatchEvent(new Event("visibilitychange"));
    }, hidden);

  await setHidden(true);
  await placeOrder(sale);
  await page.clock.runFor(30_000);
  assert.equal(await page.evaluate(() => window.calls), 0);
  await setHidden(false);
  await seesCounter(page, "Available", 4);
  assert.ok((await page.evaluate(() => window.calls)) > 0);
});
