// Stripe's terms and payments in the console.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  field,
  fillIn,
  newOperator,
  openTab,
  press,
  sees,
  seesAtField,
  wasTold,
} from "../console-operator.js";
import { inspect } from "../inspect.js";
import {
  admin,
  asBuyer,
  buyerToken,
  eventually,
  placeOrder,
  stripeStandIn,
  unique,
  untilState,
} from "../stack.js";
import { booksOf, createStripeSale, SHIPPING } from "./steps.js";

export function consoleTests() {
  test("the console makes a sale that is paid at Stripe, and changes its checkout", async (t) => {
    const id = unique("console");
    const stored = () => admin("GET", `/admin/sales/${id}`);
    const page = await newOperator(t, "/new");
    await field(page, "Currency").selectOption("EUR");
    await field(page, "This is a rehearsal").check();
    await field(page, "Checkout").selectOption("stripe");
    await fillIn(page, {
      Id: id,
      Title: "Bowls",
      Starts: "2040-01-01T10:00",
      Ends: "2040-01-02T10:00",
    });
    await fillIn(page, { SKU: "bowl", Name: "Bowl", Price: "40", Stock: "5" });
    await fillIn(page, { "Ships to": "de, UK", "Shipping rates": "Standard 4.999" });
    await press(page, "Create the sale");
    await seesAtField(page, "Ships to", "UK is not a country's code");
    await seesAtField(page, "Shipping rates", "EUR has 2 decimal places");
    await fillIn(page, { "Ships to": "de, AT ", "Shipping rates": "Standard 4,90\nExpress: 12" });
    for (const label of [
      "Let Stripe work out the tax",
      "Count limits by e-mail address",
      "Count limits by card",
    ])
      await field(page, label).check();
    await press(page, "Create the sale");
    await openTab(page, "Settings");
    const terms = { shipping: SHIPPING, automatic_tax: true, limit_by: ["email", "card"] };
    assert.partialDeepStrictEqual(await stored(), { checkout: "stripe", ...terms });
    await inspect(page, "console-stripe-settings");

    await press(page, "Save changes");
    await wasTold(page, "Nothing was changed.");
    await field(page, "Checkout").selectOption("none");
    await press(page, "Save changes");
    await wasTold(page, "Saved 4 changes.");
    const { checkout, shipping, automatic_tax, limit_by } = await stored();
    assert.deepEqual(
      [checkout, shipping, automatic_tax, limit_by],
      ["none", null, false, ["email"]],
    );
  });

  test("the console shows a charge, its address, an unchecked card and a failed refund", async (t) => {
    const [sale, token] = await Promise.all([
      createStripeSale({ shipping: SHIPPING, automatic_tax: true, limit_by: ["card"] }),
      buyerToken(),
    ]);
    const order = await placeOrder(sale, token);
    const { url } = await eventually(
      () => asBuyer(token, "POST", `/api/orders/${order.id}/checkout`),
      1000,
    );
    const payer = {
      wallet: true,
      name: "<i>Ada</i>",
      email: "ada@example.com",
      shipping_option: 1,
    };
    await stripeStandIn().pay(url, payer);
    await untilState(order, "paid");
    await admin("POST", `/admin/orders/${order.id}/refund`, { restock: false });
    const refund = await eventually(async () => {
      const [{ refunds }] = (await booksOf(order)).payments;
      assert.equal(refunds.length, 1);
      return refunds[0];
    });
    await stripeStandIn().failRefund(refund.id);
    await untilState(order, "refund_due");

    const page = await newOperator(t, `/sales/${sale.id}/orders`);
    await sees(page.getByRole("table"), "Refund failed");
    await page.getByRole("table").getByTitle(order.id).click();
    for (const text of [
      "The refund failed, and the buyer is still owed the money.",
      "This order had no card to count",
      /^Charged€122.10$/,
      /^Shipping€12.00 · Express$/,
      /^Tax€11.10$/,
      /^Failure./,
      payer.name,
      payer.email,
    ])
      await sees(page, text);
    await inspect(page, "console-stripe-order");
  });
}
