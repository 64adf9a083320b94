import assert from "node:assert/strict";
import { suite, test } from "node:test";
import { inspect } from "./inspect.js";
import {
  button,
  link,
  logInAtShop,
  newShopper,
  newVisitor,
  openAndBuy,
  refuse,
  see,
} from "./shopper.js";
import {
  admin,
  buyerToken,
  createSale,
  eventually,
  inSeconds,
  ordersOf,
  placeOrder,
  shopUrl,
  sideBySide,
  unique,
  untilState,
  whileHeld,
} from "./stack.js";

suite("an order", sideBySide(2), () => {
  test("a lapsed hold goes to another shopper, and its late payment is refund_due", async (t) => {
    const sale = await createSale({
      items: [{ sku: "runner", name: "Trail runner", price: 9900, stock: 2 }],
    });
    const [payer, idler, third] = await Promise.all([newVisitor(t), newShopper(t), newShopper(t)]);
    await Promise.all([idler, third].map((page) => page.goto(`/sales/${sale.id}`)));
    await payer.goto(`/sales/${sale.id}`);
    await link(payer, "Log in to buy").click();
    const account = await logInAtShop(payer);

    await button(payer, "Buy now").click();
    await link(payer, "Pay €99.00").click();
    await see(payer, "This is a test payment");
    await button(payer, "Make a test payment of €99.00").click();
    await link(payer, "Back to your order").click();
    await see(payer, "It is yours");

    await admin("PATCH", `/admin/sales/${sale.id}`, { pay_within_seconds: 10 });
    await button(idler, "Buy now").click();
    const [paid, lapsing] = await eventually(async () => {
      const orders = await ordersOf(sale);
      assert.equal(orders.length, 2);
      return orders;
    });
    assert.equal(paid.buyer, account.id);
    await admin("PATCH", `/admin/sales/${sale.id}`, { pay_within_seconds: 900 });
    await whileHeld(lapsing, async () => {
      await link(idler, "Pay €99.00").click();
      await see(idler, "This is a test payment");
      await button(third, "Sold out for now").waitFor();
    });

    await untilState(lapsing, "expired");
    await button(third, "Buy now").click();
    await see(third, "You got it!");

    await button(idler, "Make a test payment of €99.00").click();
    await see(idler, "A refund is due");
    await link(idler, "Back to your order").click();
    await see(idler, "the rest had sold out");
    await inspect(idler, "refund-due");

    assert.deepEqual((await ordersOf(sale)).map((order) => order.state).sort(), [
      "held",
      "paid",
      "refund_due",
    ]);
    assert.deepEqual((await admin("GET", `/admin/sales/${sale.id}/audit`)).problems, []);

    // The shop's own page knows of orders only through webhooks that passed the verifier.
    await eventually(async () => {
      await payer.goto(shopUrl);
      assert.match(
        await payer.getByRole("row").filter({ hasText: paid.id }).innerText({ timeout: 500 }),
        /paid$/,
      );
    });
  });

  test("a hold that lapses in view loses its Pay button", async (t) => {
    const [sale, page] = await Promise.all([createSale({ pay_within_seconds: 1 }), newShopper(t)]);
    await openAndBuy(page, sale);
    await see(page, "The time to pay ran out");
    assert.equal(await link(page, /^Pay/).count(), 0);
    await button(page, "Buy again").waitFor();
    await inspect(page, "expired");
  });

  test("cancelling asks first, then frees the unit and the limit", async (t) => {
    const [sale, page] = await Promise.all([
      createSale({ items: [{ sku: "one", name: "One", price: 100, stock: 1 }] }),
      newShopper(t),
    ]);
    await openAndBuy(page, sale);
    await button(page, "Cancel order").click();
    await inspect(page, "cancelling");
    await button(page, "Keep it").click();
    assert.equal((await ordersOf(sale))[0].state, "held");

    await button(page, "Cancel order").click();
    await button(page, "Yes, cancel it").click();
    await see(page, "You cancelled it.");
    await button(page, "Buy again").click();
    // The edge may offer the unit a moment before the gate does.
    await eventually(async () => {
      if (await button(page, "Buy now").isVisible())
        await button(page, "Buy now").click({ timeout: 2000 });
      await page.getByText("You got it!").waitFor({ timeout: 1000 });
    });
    assert.equal((await ordersOf(sale)).filter((order) => order.state === "held").length, 1);
  });

  test("the order's page follows what the shop does to it", async (t) => {
    const [sale, token] = await Promise.all([createSale(), buyerToken()]);
    const [order, page] = await Promise.all([placeOrder(sale, token), newShopper(t, { token })]);
    await page.goto(`/orders/${order.id}`);
    await see(page, "Time left to pay");
    await admin("POST", `/admin/orders/${order.id}/extend`, { pay_by: inSeconds(1800) });
    await see(page, /^2\d:\d\d$/);

    for (const [change, payload, text] of [
      ["pay", { payment_id: unique("payment") }, "It is yours"],
      ["ship", undefined, "On its way"],
      ["refund", { restock: true }, "Order refunded"],
    ]) {
      await admin("POST", `/admin/orders/${order.id}/${change}`, payload);
      await page.reload();
      await see(page, text);
      await inspect(page, `order-${change}`);
      assert.equal(await link(page, /^Pay/).or(button(page, "Cancel order")).count(), 0);
    }
  });

  test("an order shows without its sale or a checkout, and to its buyer only", async (t) => {
    const [sale, token] = await Promise.all([
      createSale({ currency: "JPY", checkout_url: undefined }),
      buyerToken(),
    ]);
    const [order, page, other] = await Promise.all([
      placeOrder(sale, token),
      newShopper(t, { token }),
      newShopper(t),
    ]);
    await page.route(/\/api\/sales\//, (route) => refuse(route, 404, "not_found"));
    await page.goto("/orders");
    await link(page, sale.id).click();
    await see(page, "The shop will tell you how to pay.");
    await see(page, "1 × Trail runner");
    await see(page, "¥9,900");

    await other.goto(`/orders/${order.id}`);
    await see(other, "This order is not here");
    await link(other, "My orders").last().click();
    await see(other, "No orders yet");
    await inspect(other, "no-orders");
  });

  test("my orders come a page at a time, newest first", async (t) => {
    const [sale, token] = await Promise.all([createSale({ limit_per_buyer: 3 }), buyerToken()]);
    const paths = [];
    for (let count = 0; count < 3; count++)
      paths.unshift(`/orders/${(await placeOrder(sale, token)).id}`);
    const page = await newShopper(t, { token });
    // A full page of orders would take longer to buy than the buyer's throttle allows.
    await page.route(/\/api\/orders\?/, (route) =>
      route.continue({
        url: route
          .request()
          .url()
          .replace(/limit=\d+/, "limit=2"),
      }),
    );
    const shown = () =>
      page.locator(".orders a").evaluateAll((links) => links.map((each) => each.pathname));

    await page.goto("/orders");
    await button(page, "Show older orders").waitFor();
    assert.deepEqual(await shown(), paths.slice(0, 2));
    await button(page, "Show older orders").click();
    await button(page, "Show older orders").waitFor({ state: "hidden" });
    assert.deepEqual(await shown(), paths);
  });
});
