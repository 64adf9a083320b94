// Failing webhooks, mail and refunds, as the staff see and mend them.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, test } from "node:test";
import {
  confirm,
  field,
  goTo,
  inspect,
  newMember,
  newOperator,
  press,
  sees,
} from "./console-operator.js";
import { buyLines, paidOrder, shownOrder, tokenWithEmail } from "./console-orders.js";
import { sql } from "./console-shell.js";
import {
  asBuyer,
  buyerToken,
  createSale,
  eventually,
  mailbox,
  sizes,
  stripeStandIn,
  unique,
  untilState,
  useOwnStack,
} from "./stack.js";

let shopStatus = 204;
const shop = createServer((request, response) => {
  request.resume();
  response.writeHead(shopStatus).end();
});
await once(shop.listen(0, "127.0.0.1"), "listening");
after(() => shop.close().closeAllConnections());
await useOwnStack({
  mail: true,
  stripe: true,
  settings: { WEBHOOK_URL: `http://127.0.0.1:${shop.address().port}/` },
});

const warnings = (page) => page.getByRole("complementary", { name: "Warnings" });

/** Has the console ask for its alerts now, as it does when its tab is shown, until `check` holds. */
const untilWarnings = (page, check) =>
  eventually(async () => {
    await page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
    check(await warnings(page).innerText());
  }, 500);

test("failing webhooks and mail show on every page, and one button sends them all", async (t) => {
  const sale = await createSale({ test: false });
  const [refused, delayed] = ["a", "b"].map((name) => `${unique(name)}@example.com`);
  const page = await newOperator(t, "/");
  const { page: viewer } = await newMember(t, "viewer", `/sales/${sale.id}`);
  const mails = (state) => sql(`SELECT COUNT(*) FROM mails WHERE state = '${state}'`);

  shopStatus = 500;
  await mailbox.refuse(550, 100);
  await paidOrder(sale, { runner: 1 }, await tokenWithEmail(refused));
  await eventually(async () => assert.equal(await mails("dead"), "1"));
  await mailbox.refuse(451, 100);
  await paidOrder(sale, { runner: 1 }, await tokenWithEmail(delayed));
  await sees(warnings(page), "Your shop is not hearing about orders.");
  for (const at of [page, viewer]) {
    await untilWarnings(at, (text) =>
      assert.match(text, /not hearing.*not going out.*did not get/s),
    );
  }
  assert.equal(await warnings(viewer).locator("a, button").count(), 0);

  await goTo(page, "/mails");
  await sees(page.getByRole("table", { name: "Failed" }), refused);
  await sees(page.getByRole("table", { name: "Being tried" }), delayed);
  await inspect(page, "mails");
  await goTo(page, "/webhooks");
  await sees(page.getByRole("table", { name: "Being tried" }), "500");
  await inspect(page, "webhooks");

  // As after a long outage, whose next retry is hours away.
  for (const [table, state] of [
    ["events", "delivery"],
    ["mails", "state"],
  ]) {
    await sql(`UPDATE ${table} SET due_at_ms = due_at_ms + 7200000 WHERE ${state} = 'pending'`);
  }
  shopStatus = 204;
  await mailbox.refuse(451, 0);
  await press(page, "Send all again");
  await Promise.all([mailbox.waitFor(refused), mailbox.waitFor(delayed)]);
  await untilWarnings(page, (text) => assert.equal(text, ""));
});

test("a failed mail is listed, and sent again singly", async (t) => {
  const email = `${unique("c")}@example.com`;
  await mailbox.refuse(550, 100);
  const order = await paidOrder(
    await createSale({ test: false }),
    { runner: 1 },
    await tokenWithEmail(email),
  );
  const page = await newOperator(t, "/mails");
  const row = page.getByRole("table", { name: "Failed" }).getByRole("row", { name: email });
  await row.waitFor();
  await mailbox.refuse(550, 0);
  await press(row, "Send again");
  await mailbox.waitFor(email);
  await goTo(page, `/buyer?id=${order.buyer}`);
  await sees(page.getByRole("table", { name: "Mails" }), "Order confirmation");
  await inspect(page, "buyer-mails");
});

test("the console says when the origin stops answering, and when it is back", async (t) => {
  const page = await newOperator(t, "/staff");
  await page.route(/\/admin\//, (route) => route.abort());
  await untilWarnings(page, (text) => assert.match(text, /Doorbuster is not answering/));
  await page.unroute(/\/admin\//);
  await untilWarnings(page, (text) => assert.doesNotMatch(text, /not answering/));
});

test("Stripe sends back the sum that was shown, and a failed refund is tried again", async (t) => {
  const stripe = stripeStandIn();
  const sale = await createSale({
    checkout: "stripe",
    checkout_url: undefined,
    automatic_tax: true,
    shipping: { countries: ["DE"], rates: [{ name: "Standard", price: 500 }] },
    limit_per_buyer: 3,
    items: sizes({ 41: 5 }),
  });
  const token = await buyerToken();
  const order = await buyLines(sale, { 41: 3 }, token);
  const { url } = await eventually(() =>
    asBuyer(token, "POST", `/api/orders/${order.id}/checkout`),
  );
  await stripe.pay(url);
  await untilState(order, "paid");
  const untilRefunded = (amount) =>
    eventually(async () => assert.equal((await shownOrder(order)).charge.refunded, amount));

  const { page } = await newMember(t, "support", `/orders/${order.id}`);
  await stripe.setFaults({
    api: [{ method: "POST", path: "/refunds", fault: "decline", times: 1 }],
  });
  await press(page, "Refund");
  await field(page, "What to refund").selectOption("part");
  await field(page, "Size 41").fill("1");
  await sees(page, "Stripe sends €108.90 back");
  await confirm(page, "Make the refund");
  await sees(page, "The refund failed");
  await untilWarnings(page, (text) => assert.match(text, new RegExp(order.id.slice(-12))));
  await inspect(page, "order-refund-failed");
  await press(page, "Try the refund again");
  await confirm(page, "Try again");
  await untilRefunded(10_890);

  await page.reload();
  await sees(page.locator(".history"), "€108.90 sent back so far");
  await press(page, "Refund");
  await sees(page, "Stripe sends €223.30 back");
  await confirm(page, "Make the refund");
  await untilRefunded(10_890 + 22_330);
  const { payments } = await stripe.books();
  assert.equal(payments[0].refunded, payments[0].captured);
});
