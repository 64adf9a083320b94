// What a winner sees while Stripe is down, slow or refusing.
import assert from "node:assert/strict";
import { afterEach, test } from "node:test";
import { inspect } from "../inspect.js";
import { amend, button, endFaults, nudge, see, seeNo } from "../shopper.js";
import { inSeconds, stripeStandIn } from "../stack.js";
import { booksOf, createStripeSale, goToStripe, newWinner, PAY, payThere } from "./steps.js";

/** @param {object[]} api */
const strike = (...api) => stripeStandIn().setFaults({ api });

export function stripeFaultTests() {
  afterEach(() => strike());

  test("Pay keeps trying, then offers Try again, and works once Stripe is back", async (t) => {
    const { order, page } = await newWinner(t, await createStripeSale());
    await strike({ fault: "drop" });
    await button(page, PAY).click();
    await see(page, "Stripe, which takes the payment, is not answering. This page keeps trying");
    await inspect(page, "stripe-down");

    // A wait that is longer than the page's patience ends the retries at once.
    const outage = { code: "busy", payment_unavailable: true };
    await page.route(/\/checkout$/, (route) =>
      route.fulfill({ status: 503, headers: { "retry-after": "60" }, json: outage }),
    );
    await see(page, "Your order is held for the time shown.");
    await endFaults(page);
    await button(page, "Try again").click();
    await see(page, "This page keeps trying");
    await strike();
    await payThere(page);
    await see(page, "It is yours");
    assert.equal((await booksOf(order)).payments.length, 1);
  });

  test("a pinned order has no countdown or Pay, and a declined one is paid anew", async (t) => {
    const { order, page } = await newWinner(t, await createStripeSale());
    await goToStripe(page);
    await strike({ fault: "429", path: "/capture" });
    await payThere(page);
    await see(page, "Confirming your payment");

    // On another device, and past the time to pay.
    await page.evaluate(() => sessionStorage.clear());
    await amend(page, `/api/orders/${order.id}`, () => ({ pay_by: inSeconds(-5) }));
    await page.reload();
    await see(page, "Your payment is approved");
    await seeNo(page, /^Pay |Time left|time to pay|Cancel order/);
    await inspect(page, "stripe-pinned");
    await endFaults(page);

    await strike({ fault: "decline", path: "/capture", times: 1 });
    await nudge(page);
    await see(page, "The payment did not go through, and nothing was charged.");
    await inspect(page, "stripe-declined");
    await goToStripe(page);
    await payThere(page);
    await see(page, "It is yours");
    const { payments } = await booksOf(order);
    assert.deepEqual(
      payments.map(({ captured }) => captured),
      [0, 9900],
    );
  });
}
