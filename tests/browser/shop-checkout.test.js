// The example checkout says what is true of its order, and takes money only where it may.
import assert from "node:assert/strict";
import { suite, test } from "node:test";
import { decodeJwt, SignJWT } from "jose";
import { inspect } from "./inspect.js";
import { heading, HOODIE, hoodieSale, shopBehindRelay, stored, textOf } from "./shop-fixtures.js";
import { button, link, newVisitor, see } from "./shopper.js";
import {
  admin,
  asBuyer,
  buyerToken,
  eventually,
  inSeconds,
  placeOrder,
  setting,
  sideBySide,
  unique,
  untilState,
} from "./stack.js";

const payButton = (page) => button(page, "Make a test payment of €1,249.50");

const change = (order, action, body) => admin("POST", `/admin/orders/${order.id}/${action}`, body);

/** A browser that shows the checkout of a held order. */
async function atCheckout(t, fields, options) {
  const [sale, token, page] = await Promise.all([
    hoodieSale(fields),
    buyerToken(),
    newVisitor(t, options),
  ]);
  const order = await placeOrder(sale, token);
  await page.goto(order.checkout_url);
  await payButton(page).waitFor();
  return { sale, token, order, page };
}

/** The order's checkout address, as it would be if its time to pay had ended so long ago. */
async function expiredLink(order, seconds) {
  const url = new URL(order.checkout_url);
  const token = await new SignJWT(decodeJwt(url.searchParams.get("doorbuster_order")))
    .setProtectedHeader({ alg: "HS256" })
    .setExpirationTime(`${seconds}s ago`)
    .sign(new TextEncoder().encode(setting("DOORBUSTER_CHECKOUT_SECRET")));
  url.searchParams.set("doorbuster_order", token);
  return url.href;
}

/** A checkout that was opened in time, of an order that has expired since. */
async function atLapsedCheckout(t) {
  const { faults, checkoutUrl } = await shopBehindRelay(t);
  // However slow the machine is, the page opens as it would have in the hold's one second.
  faults.amend = { state: "held" };
  const opened = await atCheckout(t, { pay_within_seconds: 1, checkout_url: checkoutUrl });
  faults.amend = {};
  await untilState(opened.order, "expired");
  return { ...opened, faults };
}

async function assertTakesNothing(page, title, { isUncharged }) {
  await heading(page, title);
  assert.equal(await payButton(page).count(), 0);
  assert.equal((await textOf(page)).includes("Nothing was charged"), isUncharged);
}

suite("the example checkout", sideBySide(2), () => {
  test("a double tap pays once, and Reload and Back show that it is paid", async (t) => {
    const { order, page } = await atCheckout(t, {}, { timezoneId: "Asia/Tokyo" });
    assert.match(await textOf(page), /1 × Harbour hoodie\s+Colour: Black · Size: M\s+€1,249.50/);
    const inTokyo = new Date(order.pay_by).toLocaleTimeString("en-US", {
      timeStyle: "short",
      timeZone: "Asia/Tokyo",
    });
    await see(page, inTokyo.slice(0, -3));
    await inspect(page, "shop-checkout");

    await payButton(page).dblclick();
    await assertTakesNothing(page, "Paid", { isUncharged: false });
    await inspect(page, "shop-paid");
    assert.equal((await page.reload()).request().method(), "GET");
    await page.goBack();
    await assertTakesNothing(page, "Paid", { isUncharged: false });
    assert.equal((await stored(order)).payments.length, 1);
  });

  test("a page that the browser kept for Back asks again", async (t) => {
    const { order, page } = await atCheckout(t);
    await change(order, "cancel");
    // Playwright turns the back-forward cache off, so this stands in for a return from it.
    await page.evaluate(() =>
      dispatchEvent(new PageTransitionEvent("pageshow", { persisted: true })),
    );
    await assertTakesNothing(page, "This order was cancelled", { isUncharged: true });
    await see(page, "The shop cancelled the order.");
  });

  test("an open checkout takes nothing for an order that was cancelled", async (t) => {
    const { order, page, token } = await atCheckout(t);
    await asBuyer(token, "POST", `/api/orders/${order.id}/cancel`);
    await payButton(page).click();
    await assertTakesNothing(page, "This order was cancelled", { isUncharged: true });
    await see(page, "You cancelled it.");
    await inspect(page, "shop-cancelled");
    assert.partialDeepStrictEqual(await stored(order), { state: "cancelled", version: 2 });
  });

  test("an order that was paid elsewhere is followed to its end, by an expired link", async (t) => {
    const { sale, order, page } = await atCheckout(t);
    await change(order, "pay", { payment_id: unique("elsewhere") });
    await payButton(page).click();
    await assertTakesNothing(page, "Paid", { isUncharged: false });
    assert.equal((await stored(order)).payments.length, 1);

    await page.goto(await expiredLink(order, 86_400));
    await assertTakesNothing(page, "Paid", { isUncharged: false });
    for (const [action, title, body] of [
      ["ship", "On its way"],
      ["refund", "Refunded", { restock: true }],
    ]) {
      await change(order, action, body);
      await page.reload();
      await assertTakesNothing(page, title, { isUncharged: false });
      assert.doesNotMatch(await textOf(page), /restocked/);
    }

    await admin("DELETE", `/admin/sales/${sale.id}`);
    await page.reload();
    await assertTakesNothing(page, "This order no longer exists", { isUncharged: false });
    await page.goto(await expiredLink(order, 365 * 86_400));
    await assertTakesNothing(page, "This checkout link is too old", { isUncharged: false });
  });

  test("an extended hold is paid by a link whose own time is over", async (t) => {
    const { order, page } = await atCheckout(t);
    const { pay_by } = await change(order, "extend", { pay_by: inSeconds(7200) });
    await page.goto(await expiredLink(order, 3600));
    assert.equal(await page.locator("time").getAttribute("datetime"), pay_by);
    await payButton(page).click();
    await heading(page, "Paid");
  });

  test("a late payment gets units that are still free", async (t) => {
    const { order, page } = await atLapsedCheckout(t);
    const reopened = await page.context().newPage();
    assert.equal((await reopened.goto(order.checkout_url)).status(), 410);
    await assertTakesNothing(reopened, "The time to pay is over", { isUncharged: true });
    await inspect(reopened, "shop-expired");

    await payButton(page).click();
    await heading(page, "Paid");
  });

  test("a late payment for units that have gone is due back, with the reason", async (t) => {
    const { sale, page } = await atLapsedCheckout(t);
    await admin("PATCH", `/admin/sales/${sale.id}`, { pay_within_seconds: 900 });
    await placeOrder(sale);
    await payButton(page).click();
    await assertTakesNothing(page, "A refund is due", { isUncharged: false });
    await see(page, "The items have gone to other shoppers.");
    assert.doesNotMatch(await textOf(page), /sold_out/);
    await inspect(page, "shop-refund-due");
  });

  test("a checkout that was left open for an hour takes nothing", async (t) => {
    const { faults, order, page } = await atLapsedCheckout(t);
    faults.amend = { pay_by: inSeconds(-3600) };
    await payButton(page).click();
    await assertTakesNothing(page, "The time to pay is over", { isUncharged: true });
    assert.deepEqual((await stored(order)).payments, []);
  });

  for (const fault of ["down", "hang"]) {
    test(`with no word of the order (${fault}), it takes nothing and claims nothing`, async (t) => {
      const { faults, checkoutUrl } = await shopBehindRelay(t);
      const { order, page } = await atCheckout(t, { checkout_url: checkoutUrl });
      faults.GET = fault;
      await payButton(page).click();
      await assertTakesNothing(page, "Your order cannot be checked right now", {
        isUncharged: false,
      });
      await inspect(page, "shop-unchecked");

      faults.GET = null;
      await button(page, "Try again").click();
      await payButton(page).waitFor();
      assert.deepEqual((await stored(order)).payments, []);
    });

    test(`a payment that cannot be confirmed (${fault}) is owned up to, and is kept`, async (t) => {
      const { faults, checkoutUrl } = await shopBehindRelay(t);
      const { order, page } = await atCheckout(t, { checkout_url: checkoutUrl });
      faults.POST = fault;
      await payButton(page).click();
      await assertTakesNothing(page, "Not confirmed yet", { isUncharged: false });
      await inspect(page, "shop-unconfirmed");
      await change(order, "cancel");
      await page.reload();
      await assertTakesNothing(page, "Not confirmed yet", { isUncharged: false });

      // The shopper need not come back for it.
      faults.POST = null;
      await untilState(order, "refund_due");
      await button(page, "Try again").click();
      await heading(page, "A refund is due");
      assert.equal((await stored(order)).payments.length, 1);
    });
  }

  test("a tap that met a short outage is said to have paid nothing", async (t) => {
    const { faults, checkoutUrl } = await shopBehindRelay(t);
    const { page } = await atCheckout(t, { checkout_url: checkoutUrl });
    faults.GET = "down";
    await payButton(page).click();
    await heading(page, "Your order cannot be checked right now");
    faults.GET = null;
    await page.reload();
    await see(page, "so it took no payment");
    await payButton(page).click();
    await heading(page, "Paid");
  });

  test("a line from a released origin is shown by its sku", async (t) => {
    const { faults, checkoutUrl } = await shopBehindRelay(t);
    faults.amend = { lines: [{ sku: HOODIE.sku, quantity: 1, price: HOODIE.price }] };
    const { page } = await atCheckout(t, { checkout_url: checkoutUrl });
    assert.match(await textOf(page), /1 × H-B-M\s+€1,249.50/);
  });

  test("names and options stay text", async (t) => {
    const planted = '<i id="planted">{amount}';
    const items = [{ ...HOODIE, name: planted, options: { [planted]: planted } }];
    const { order, page } = await atCheckout(t, { items });
    await see(page, `${planted}: ${planted}`);
    assert.equal(await page.locator("#planted").count(), 0);
    await link(page, "Back to your order").click();
    await eventually(async () => assert.ok(page.url().endsWith(`/orders/${order.id}`)));
  });
});
