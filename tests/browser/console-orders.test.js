// Orders and their webhooks, in the console.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import {
  assertAccessible,
  confirm,
  download,
  field,
  fillIn,
  newOperator,
  PHONE_AT_NIGHT,
  press,
  sees,
  seesAtField,
} from "./console-operator.js";
import { doorbuster, sql } from "./console-shell.js";
import {
  admin,
  asBuyer,
  buyerToken,
  createSale,
  eventually,
  placeOrder,
  unique,
  untilState,
} from "./stack.js";

test("an order is found in four ways, shown with its history, and cancelled", async (t) => {
  const sale = await createSale();
  const buyer = unique("<i>a&b=c?</i>");
  const payment_id = unique("pi");
  const [held, paid] = await Promise.all([
    placeOrder(sale, await buyerToken({ id: buyer })),
    placeOrder(sale),
  ]);
  await admin("POST", `/admin/orders/${paid.id}/pay`, { payment_id });
  const page = await newOperator(t, `/sales/${sale.id}/orders`, PHONE_AT_NIGHT);
  async function finds(order) {
    await press(page, "Find");
    await eventually(async () =>
      assert.deepEqual(
        await page
          .locator("tbody a[title]")
          .evaluateAll((links) => links.map((link) => link.title)),
        [order.id],
      ),
    );
  }
  await field(page, "State").selectOption("paid");
  await finds(paid);
  await assertAccessible(page);

  await page
    .getByRole("navigation", { name: "Console" })
    .getByRole("link", { name: "Orders" })
    .click();
  await page.getByRole("heading", { name: "Orders", exact: true }).waitFor();
  await fillIn(page, { "Payment id": payment_id });
  await finds(paid);
  await fillIn(page, { "Payment id": "", Buyer: buyer });
  await finds(held);
  await fillIn(page, { "Order id": "no-such-order" });
  await press(page, "Find");
  await seesAtField(page, "Order id", "No order has this id");
  await fillIn(page, { "Order id": ` ${held.id} ` });
  await press(page, "Find");

  await press(page, "Cancel order");
  await confirm(page, "Cancel the order");
  await untilState(held, "cancelled");
  await sees(page.locator(".history"), "Order held");
  await sees(page.locator(".history"), "cancelled by operator");
  await sees(page, buyer);
  await assertAccessible(page);
  await page.goBack();
  assert.equal(await field(page, "Buyer").inputValue(), buyer);
});

test("an export matches the command line's, and a broken one saves nothing", async (t) => {
  const texts = [
    "=1+1",
    "+4915112345678",
    " @SUM(A1)",
    "＝1",
    "'quoted",
    "007",
    "42",
    "13800138000",
    "1e5",
    "MAR-1",
    "1 Sept",
    "May",
    "50%",
    "TRUE",
    '跑鞋 "42"',
    "a;=1,-2",
  ];
  const items = texts.map((text, index) => ({
    sku: text,
    name: texts.at(-index),
    price: index * 1005,
    stock: 100,
  }));
  const sale = await createSale({ currency: "KWD", limit_per_buyer: 100, items });
  const token = await buyerToken({ id: `=cmd\n-${unique("x")}` });
  const request = {
    lines: texts.map((sku) => ({ sku, quantity: 2 })),
    metadata: { id: JSON.rawJSON("18446744073709551615"), note: "é,=1" },
  };
  const link = await eventually(
    () => asBuyer(token, "POST", `/api/sales/${sale.id}/links`, request),
    1000,
  );
  await eventually(
    async () => assert.equal((await asBuyer(token, "POST", link.url)).state, "held"),
    1000,
  );
  const [paid] = await Promise.all([placeOrder(sale), placeOrder(sale)]);
  for (const payment_id of ["0123", "-4"])
    await admin("POST", `/admin/orders/${paid.id}/pay`, { payment_id });

  const page = await newOperator(t, `/sales/${sale.id}/orders`);
  const exportedText = async () => readFile(await download(page, "Export"), "utf8");
  const exported = (...options) => doorbuster("order", "export", sale.id, ...options);
  await page.getByText("Export these orders").click();
  const csv = await exportedText();
  assert.match(csv, /^\ufefforder_id,.*,'=1\+1,/s);
  assert.equal(csv, await exported());
  await sees(page, "Saved 3 orders");

  await page.route(/exports/, (route) => route.abort(), { times: 1 });
  await press(page, "Export");
  await sees(page, "The origin did not answer. No file was saved.");
  // As a proxy would pass it on that hides a broken connection.
  await page.route(/exports/, (route) => route.fulfill({ body: csv.slice(0, -9) }), { times: 1 });
  await press(page, "Export");
  await sees(page, "The export broke off. No file was saved.");
  await field(page, "Format").selectOption(";");
  assert.equal(await exportedText(), await exported("--decimal-comma"));

  await field(page, "State").selectOption("paid");
  await field(page, "Format").selectOption("jsonl");
  assert.equal(await exportedText(), await exported("--format=jsonl", "--state=paid"));
});

test("failed webhooks are listed with their cause, and redelivered singly or all", async (t) => {
  const sale = await createSale();
  const [first, second] = await Promise.all([placeOrder(sale), placeOrder(sale)]);
  const ofSale = `sale_no = (SELECT sale_no FROM sales WHERE id = '${sale.id}')`;
  const untilDelivered = (count) =>
    eventually(async () =>
      assert.equal(
        await sql(`SELECT COUNT(*) FROM events WHERE ${ofSale} AND delivery = 'delivered'`),
        String(count),
      ),
    );
  await untilDelivered(2);
  // This origin would retry for three days, so the ledger is put as those would leave it.
  await sql(
    "UPDATE events SET delivery = 'dead', attempts = 31, " +
      `last_error = 'the shop answered <500>' WHERE ${ofSale}`,
  );

  const page = await newOperator(t, "/webhooks");
  const row = (order) =>
    page
      .getByRole("table", { name: "Failed" })
      .getByRole("row")
      .filter({ hasText: order.id.slice(-12) });
  await sees(row(first), "the shop answered <500>");
  await assertAccessible(page);
  await press(row(first), "Redeliver");
  await row(first).waitFor({ state: "detached" });
  await untilDelivered(1);
  await row(second).waitFor();
  await press(page, "Redeliver all");
  await confirm(page, "Redeliver all");
  await sees(page, "No webhook has failed for good.");
  await untilDelivered(2);
});
