// The code in docs/integration.md is the text of files, and these tests run those files.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { confirmPayment } from "../../examples/shop/doorbuster/confirm-payment.js";
import { readOrder } from "../../examples/shop/doorbuster/read-order.js";
import { signBuyer } from "../../examples/shop/doorbuster/sign-buyer.js";
import { takeHandOff } from "../../examples/shop/doorbuster/take-hand-off.js";
import { extendHold } from "../../examples/snippets/extend-hold.js";
import { admin, asBuyer, createSale, inSeconds, placeOrder, unique } from "./stack.js";

const guide = new URL("../../docs/integration.md", import.meta.url);

test("each block of code in the guide equals the file that is linked above it", () => {
  const text = readFileSync(guide, "utf8");
  const blocks = [
    ...text.matchAll(/\]\((\.\.\/examples\/[^)]+)\):\n\n```(?:js|python)\n(.*?)^```$/gms),
  ];
  assert.equal(blocks.length, 7);
  assert.equal(text.match(/^```(js|python)$/gm).length, blocks.length);
  for (const [, path, code] of blocks)
    assert.equal(code, readFileSync(new URL(path, guide), "utf8"), path);
});

test("the touch points take an order from login to paid", async () => {
  const sale = await createSale();
  const customer = { id: unique("customer"), name: "Test buyer" };
  const held = await placeOrder(sale, await signBuyer(customer));

  const { buyer, order } = await takeHandOff(
    new URL(held.checkout_url).searchParams.get("doorbuster_order"),
  );
  assert.equal(buyer, customer.id);
  const lines = [{ sku: "runner", quantity: 1, price: 9900 }];
  assert.partialDeepStrictEqual(order, {
    id: held.id,
    sale: sale.id,
    lines,
    total: 9900,
    currency: "EUR",
    currency_exponent: 2,
    test: true,
  });

  await assert.rejects(
    confirmPayment(order.id, { payment_id: unique("payment"), amount: 1 }),
    /amount_mismatch/,
  );
  assert.equal(
    (await confirmPayment(order.id, { payment_id: unique("payment"), amount: order.total })).state,
    "paid",
  );
});

test("an order is read as it is now, with what the shop needs to fill it", async () => {
  const item = {
    sku: "H-B-M",
    name: "Hoodie, Black, M",
    product: "hoodie",
    options: { Colour: "Black", Size: "M" },
  };
  const sale = await createSale({
    products: [{ id: "hoodie", name: "Hoodie" }],
    items: [{ ...item, price: 8900, stock: 1, metadata: { variant: 8842 } }],
  });
  const held = await placeOrder(sale);
  const handOff = await takeHandOff(
    new URL(held.checkout_url).searchParams.get("doorbuster_order"),
  );
  assert.partialDeepStrictEqual(handOff.order.lines, [item]);
  assert.equal(handOff.order.lines[0].metadata, undefined);

  await admin("POST", `/admin/orders/${held.id}/cancel`);
  assert.partialDeepStrictEqual(await readOrder(held.id), {
    state: "cancelled",
    lines: [{ ...item, metadata: { variant: 8842 } }],
  });
  await admin("DELETE", `/admin/sales/${sale.id}`);
  assert.equal(await readOrder(held.id), null);
});

test("confirming a payment outlives a lost reply, and records it once", async (t) => {
  const order = await placeOrder(await createSale());
  const realFetch = fetch;
  const mocked = t.mock.method(globalThis, "fetch");
  mocked.mock.mockImplementationOnce(async (...request) => {
    await realFetch(...request);
    throw new TypeError("fetch failed");
  });
  assert.equal(
    (await confirmPayment(order.id, { payment_id: unique("payment"), amount: order.total })).state,
    "paid",
  );
  assert.ok(mocked.mock.callCount() > 1);
  assert.equal((await admin("GET", `/admin/orders/${order.id}`)).payments.length, 1);
});

test("the edge accepts a buyer signed in Python", async () => {
  const buyer = unique("customer");
  const name = "Test buyer 测试";
  const program = "import sys; from sign_buyer import sign_buyer; print(sign_buyer(*sys.argv[1:]))";
  const token = execFileSync("python3", ["-B", "-X", "utf8", "-c", program, buyer, name], {
    cwd: new URL("../../examples/snippets/", import.meta.url),
    encoding: "utf8",
  });
  assert.partialDeepStrictEqual(await asBuyer(token.trim(), "GET", "/api/me"), { buyer, name });
});

test("a hold can be extended while it lasts, and not afterwards", async () => {
  const order = await placeOrder(await createSale());
  const payBy = new Date(inSeconds(35 * 60));
  assert.equal(await extendHold(order.id, payBy), true);
  assert.equal(
    Date.parse((await admin("GET", `/admin/orders/${order.id}`)).pay_by),
    payBy.getTime(),
  );

  await admin("POST", `/admin/orders/${order.id}/cancel`);
  assert.equal(await extendHold(order.id, new Date(inSeconds(40 * 60))), false);
});

test("paying an order that an operator cancelled makes it refund_due until refunded", async () => {
  const order = await placeOrder(await createSale());
  await admin("POST", `/admin/orders/${order.id}/cancel`);
  const payment = { payment_id: unique("payment"), amount: order.total };
  assert.partialDeepStrictEqual(await confirmPayment(order.id, payment), {
    state: "refund_due",
    reason: "cancelled_by_operator",
  });
  await admin("POST", `/admin/orders/${order.id}/refund`, { restock: false });
  assert.equal((await confirmPayment(order.id, payment)).state, "refunded");
});
