// Draws and waitlists, in the console.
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
  openTab,
  PHONE_AT_NIGHT,
  press,
  sees,
  seesCounter,
} from "./console-operator.js";
import { doorbuster, sql } from "./console-shell.js";
import {
  admin,
  asBuyer,
  buyerToken,
  createSale,
  eventually,
  inSeconds,
  placeOrder,
  unique,
} from "./stack.js";

/** Fills in a sale of one unit, which is open now. */
async function beginSale(t, options) {
  const sale = { id: unique("console"), items: [{ sku: "lamp" }] };
  const page = await newOperator(t, "/new", options);
  await fillIn(page, {
    Id: sale.id,
    Title: "Lamp",
    Starts: "2024-01-01T10:00",
    Ends: "2037-01-01T10:00",
    SKU: "lamp",
    Name: "Lamp",
    Stock: "1",
    Price: "80",
  });
  await field(page, "Currency").selectOption("EUR");
  await field(page, "Show in the shoppers' list").uncheck();
  return { sale, page };
}

const column = (page, table, label) =>
  page.getByRole("table", { name: table }).locator(`td[data-label=${label}]`).allTextContents();

test("a draw is created and followed, and its proof saved as a file that verifies", async (t) => {
  const { sale, page } = await beginSale(t);
  await field(page, "Keep a waitlist").check();
  await field(page, "Who gets the units").selectOption("draw");
  await press(page, "Create the sale");
  await confirm(page, "Start the sale");
  await openTab(page, "Settings");
  assert.ok(await field(page, "Ends").isDisabled());
  await openTab(page, "Draw");
  await sees(page, (await admin("GET", `/admin/sales/${sale.id}`)).draw.beacon.commitment);
  await sees(page, "guards less against the operator");
  await sees(page, "Not frozen yet");
  assert.equal(await page.getByRole("button", { name: /Close|proof/ }).count(), 0);

  const buyers = ["a", "b", "c"].map(unique);
  await Promise.all(buyers.map(async (id) => placeOrder(sale, await buyerToken({ id }))));
  // The API refuses to move a draw's close, and a fixed window would race the test.
  const now = inSeconds(0);
  await sql(
    `UPDATE sales SET terms = JSON_SET(terms, '$.ends_at', '${now}'), draw = JSON_SET(draw, ` +
      `'$.draws_at', '${now}'), version = version + 1 WHERE id = '${sale.id}'`,
  );
  await page.locator("[aria-current=step]", { hasText: "Decided" }).waitFor();
  const proof = await admin("GET", `/admin/sales/${sale.id}/proof`);
  await sees(page, proof.draw.list_hash);
  for (const [name, value] of [
    ["Entries", 3],
    ["Winners", 1],
    ["Waiting", 2],
  ])
    await seesCounter(page, name, value);
  const queue = (await admin("GET", `/admin/sales/${sale.id}/waitlist`)).entries.map(
    (entry) => entry.buyer,
  );
  await eventually(async () => assert.deepEqual(await column(page, "Queue", "Buyer"), queue));
  await assertAccessible(page);

  await field(page, "Buyer").fill(buyers.find((id) => !queue.includes(id)));
  await press(page, "Look up");
  await eventually(async () => assert.deepEqual(await column(page, "Entries", "State"), ["Won"]));

  await page.route(/proof\?limit=1000/, (route) =>
    route.continue({ url: route.request().url().replace("limit=1000", "limit=2") }),
  );
  const file = await download(page, "Download the proof");
  assert.deepEqual(JSON.parse(await readFile(file, "utf8")), proof);
  assert.match(await doorbuster("verify", file), new RegExp(proof.draw.list_hash));

  await press(page, "End the queue");
  await confirm(page, "End the queue");
  await sees(page, "Nobody is waiting.");
});

test("a drand draw shows its round, and warns of a list that was frozen late", async (t) => {
  const sale = await admin("GET", `/admin/sales/${(await createSale({ mode: "draw" })).id}`);
  const page = await newOperator(t, "/orders?buyer=nobody", PHONE_AT_NIGHT);
  // The tests' origin has no drand relay, so the page is told of one.
  const draw = {
    ...sale.draw,
    phase: "frozen",
    beacon: { type: "drand", chain: "c".repeat(64), round: 1234 },
    list_hash: "f".repeat(64),
    frozen_late: true,
  };
  await page.route(`**/admin/sales/${sale.id}`, (route) =>
    route.fulfill({ json: { ...sale, draw } }),
  );
  await page.goto(`/console/#/sales/${sale.id}/entries`);
  await sees(page, "drand, round 1,234");
  await sees(page, "frozen after the beacon's time");
  await assertAccessible(page);
});

test("a new sale has a waitlist, whose queue moves up when an order is cancelled", async (t) => {
  const { sale, page } = await beginSale(t, PHONE_AT_NIGHT);
  await field(page, "Keep a waitlist").check();
  await field(page, "Waitlist size").fill("25");
  await press(page, "Create the sale");
  await confirm(page, "Start the sale");
  await openTab(page, "Waitlist");
  await seesCounter(page, "Waitlist size", 25);

  const order = await placeOrder(sale);
  const buyers = ["first", "second"].map(unique);
  for (const id of buyers) {
    const token = await buyerToken({ id });
    await eventually(
      () =>
        asBuyer(token, "POST", `/api/sales/${sale.id}/waitlist`, {
          lines: [{ sku: "lamp", quantity: 1 }],
        }),
      1000,
    );
  }
  await eventually(async () => assert.deepEqual(await column(page, "Queue", "Buyer"), buyers));
  await assertAccessible(page);
  await admin("POST", `/admin/orders/${order.id}/cancel`);
  await eventually(async () => assert.deepEqual(await column(page, "Queue", "Buyer"), [buyers[1]]));
  await eventually(async () =>
    assert.deepEqual(await column(page, "Entries", "State"), ["Won", "Waiting"]),
  );
});
