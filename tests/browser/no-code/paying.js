// An order's page around a visit to Stripe, and a sale that takes no payment.
import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "../inspect.js";
import { amend, button, link, newShopper, nudge, record, see, seeNo } from "../shopper.js";
import { admin, createSale, eventually, inSeconds, stripeStandIn } from "../stack.js";
import { booksOf, createStripeSale, goToStripe, newWinner, PAY, payThere } from "./steps.js";

export function payingTests() {
  test("a double tap opens one page, and Back leaves a button that works", async (t) => {
    const { order, page } = await newWinner(t, await createStripeSale());
    const asked = record(page, /\/checkout$/);
    // With no content the browser stays, as the page is when it comes out of the browser's cache.
    const atStripe = `${stripeStandIn().url}/pay/*`;
    await page.route(atStripe, (route) => route.fulfill({ status: 204 }), { times: 1 });
    await Promise.all([page.waitForResponse(atStripe), button(page, PAY).dblclick()]);
    assert.equal(asked.length, 1);
    await page.evaluate(() =>
      dispatchEvent(new PageTransitionEvent("pageshow", { persisted: true })),
    );

    await goToStripe(page);
    await page.goBack();
    await goToStripe(page);
    await link(page, "Back").click();
    await see(page, "Time left to pay");
    await goToStripe(page);
    await payThere(page);
    await see(page, "It is yours");
    assert.equal((await booksOf(order)).sessions.length, 1);
  });

  test("a return with no payment ends in a reason, and in a way back", async (t) => {
    const { order, page } = await newWinner(t, await createStripeSale());
    await goToStripe(page);
    await page.goto(`/orders/${order.id}?from=stripe`);
    await see(page, "Confirming your payment");
    await seeNo(page, /^Pay |Time left|Cancel order/);
    await inspect(page, "stripe-confirming");
    // As if the shopper had come back a minute ago.
    await page.evaluate(
      (id) => sessionStorage.setItem(`returned ${id}`, Date.now() - 60_000),
      order.id,
    );
    await see(page, "No word from Stripe yet");
    await inspect(page, "stripe-unreported");
    await button(page, "Back to the payment page").click();
    await payThere(page);
    await see(page, "It is yours");
  });

  test("refunds show on the order, whether from Stripe's dashboard or the staff", async (t) => {
    const { order, page } = await newWinner(t, await createStripeSale());
    await goToStripe(page);
    await payThere(page);
    await see(page, "It is yours");
    const [payment] = (await booksOf(order)).payments;
    await stripeStandIn().refund(payment.id, 1000);
    await untilShown(page, /^Refunded€10.00$/);
    await see(page, "It is yours");
    await admin("POST", `/admin/orders/${order.id}/refund`, { restock: true });
    await untilShown(page, "The money has been sent back the way you paid.");
    await inspect(page, "stripe-refunded");
  });

  test("each end of a charge is put in words", async (t) => {
    const { order, page } = await newWinner(t, await createStripeSale());
    let shown = {};
    await amend(page, `/api/orders/${order.id}`, () => shown);
    const released = (reason, limit_by) => ({ state: "released", reason, limit_by });
    for (const [state, charge, text] of [
      ["held", { state: "expired" }, "page has closed, and nothing was charged"],
      ["expired", { state: "expired" }, "no longer holds anything. Nothing was charged."],
      ["cancelled", released("limit_reached", "address"), /This address has.*Nothing was charged/],
      ["expired", released("limit_reached", null), /with another order. Nothing was charged/],
      ["expired", released("sold_out"), /had sold out. Nothing was charged/],
      ["expired", released("settled"), /sale was over. Nothing was charged/],
      ["expired", released("forbidden"), /no longer take part.*Nothing was charged/],
      ["cancelled", released("cancelled_by_operator"), /had cancelled.*Nothing was charged/],
      ["refunded", { state: "refunding" }, "Your refund is under way"],
      ["refund_due", { state: "refund_failed" }, "The refund did not go through."],
    ]) {
      shown = { state, charge };
      await page.reload();
      await see(page, text);
    }
  });

  test("with no checkout a win is simply theirs", async (t) => {
    const [sale, draw, page] = await Promise.all([
      createSale({ checkout: "none" }),
      createSale({ checkout: "none", mode: "draw", ends_at: inSeconds(600) }),
      newShopper(t),
    ]);
    const MONEY_TAKEN = /\b(pay|paid|payment|charged)\b/i;
    await page.goto(`/sales/${draw.id}`);
    await button(page, "Enter the draw").waitFor();
    await seeNo(page, MONEY_TAKEN);
    await page.goto(`/sales/${sale.id}`);
    await button(page, "Buy now").waitFor();
    await seeNo(page, MONEY_TAKEN);
    await button(page, "Buy now").click();
    await see(page, "Your order is confirmed.");
    await seeNo(page, MONEY_TAKEN);
    await inspect(page, "no-checkout-won");
    await link(page, "My orders").click();
    await see(page, "Confirmed");
    await seeNo(page, MONEY_TAKEN);
  });
}

/** A paid order's page reads only once a minute. */
const untilShown = (page, text) =>
  eventually(async () => {
    await nudge(page);
    await page.getByText(text).waitFor({ timeout: 1500 });
  });
