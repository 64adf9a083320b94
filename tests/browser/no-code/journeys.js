// From a stranger to a paid order.
import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "../inspect.js";
import { button, link, newVisitor, nudge, see, seeNo } from "../shopper.js";
import { admin, eventually, inSeconds, mailbox, ordersOf, sizes, untilPublic } from "../stack.js";
import {
  booksOf,
  createStripeSale,
  goToStripe,
  linkIn,
  logInByEmail,
  PAY,
  payThere,
  SHIPPING,
} from "./steps.js";

const DRAW_SECONDS = 15;

/** A mail about an order, once it has come. @param {string} email @param {RegExp} text */
const mailThatSays = (email, text) =>
  eventually(async () => {
    const mail = (await mailbox.to(email)).find((each) => text.test(each.text));
    assert.ok(mail, `no mail says ${text}`);
    return mail;
  });

export function journeyTests() {
  test("a draw's winner follows the mail on another browser, and pays", async (t) => {
    const [sale, phone, laptop] = await Promise.all([
      createStripeSale({ mode: "draw", starts_at: inSeconds(1800) }),
      newVisitor(t),
      newVisitor(t),
    ]);
    await phone.goto(`/sales/${sale.id}`);
    await link(phone, "Log in to enter").click();
    const email = await logInByEmail(phone);
    const times = { starts_at: inSeconds(0), ends_at: inSeconds(DRAW_SECONDS) };
    await admin("PATCH", `/admin/sales/${sale.id}`, times);
    await untilPublic(sale, { status: "open" });
    await nudge(phone);
    await button(phone, "Enter the draw").click();
    await see(phone, "You are in the draw");
    await phone.close();
    await untilPublic(sale, { draw: { phase: "decided" } });

    const [order] = await ordersOf(sale);
    const won = await mailThatSays(email, new RegExp(`/orders/${order.id}`));
    await laptop.goto(linkIn(won, "/orders/"));
    await laptop.getByRole("main").getByRole("link", { name: "Log in" }).click();
    await logInByEmail(laptop, email);
    assert.equal(new URL(laptop.url()).pathname, `/orders/${order.id}`);
    await goToStripe(laptop);
    await payThere(laptop);
    await see(laptop, "It is yours");
    assert.partialDeepStrictEqual((await booksOf(order)).payments, [{ captured: 9900 }]);
  });

  test("a stranger logs in by e-mail, wins, pays and gets the receipt", async (t) => {
    const [sale, page] = await Promise.all([
      createStripeSale({
        items: sizes({ 41: 5, 42: 5 }),
        shipping: SHIPPING,
        automatic_tax: true,
        limit_by: ["email", "card", "address"],
      }),
      newVisitor(t),
    ]);
    await page.goto(`/sales/${sale.id}`);
    await see(page, "Ships to: Germany and Austria. Shipping from €4.90.");
    await see(page, "The limit also applies per e-mail address, card, and postal address.");
    await page.getByLabel("Size 42").check();
    await link(page, "Log in to buy").click();
    const email = await logInByEmail(page);
    assert.ok(await page.getByLabel("Size 42").isChecked());
    await inspect(page, "stripe-sale");

    await button(page, "Buy now").click();
    await button(page, "Pay €99.00 + shipping").waitFor();
    await inspect(page, "stripe-held");
    await goToStripe(page);
    const name = "<b>Ada</b> Lovelace";
    await payThere(page, {
      Name: name,
      Address: "Torstr. 1",
      City: "Berlin",
      "Postal code": "10119",
    });
    await see(page, "It is yours");
    for (const text of [/^Shipping · Standard€4.90$/, /^Tax€10.39$/, /^Charged€114.29$/, name])
      await see(page, text);
    await inspect(page, "stripe-paid");

    const [order] = await ordersOf(sale);
    assert.partialDeepStrictEqual(order, { state: "paid", charged: 11_429, email });
    assert.partialDeepStrictEqual((await booksOf(order)).payments, [{ captured: 11_429 }]);
    assert.match((await mailThatSays(email, /114\.29/)).text, /Size 42/);
  });

  test("a second account with the same card is not charged, and is told why", async (t) => {
    const sale = await createStripeSale({ limit_by: ["email", "card"] });
    async function newPayer() {
      const page = await newVisitor(t);
      await page.goto(`/login?next=/sales/${sale.id}`);
      await logInByEmail(page);
      await button(page, "Buy now").click();
      await goToStripe(page);
      return page;
    }
    const [first, second] = await Promise.all([newPayer(), newPayer()]);
    const card = { "Card number": "5555555555554444" };
    await payThere(first, card);
    await see(first, "It is yours");
    await payThere(second, card);
    await see(second, "This card has already been used for as much as this sale's limit allows.");
    await see(second, "Nothing was charged");
    await seeNo(second, PAY);
    await inspect(second, "stripe-same-card");

    const orders = await ordersOf(sale);
    assert.deepEqual(orders.map(({ state }) => state).sort(), ["cancelled", "paid"]);
    const refused = orders.find(({ state }) => state === "cancelled");
    await eventually(async () => {
      const { payments } = await booksOf(refused);
      assert.partialDeepStrictEqual(payments, [{ status: "canceled", captured: 0 }]);
      assert.equal(payments.length, 1);
    });
  });
}
