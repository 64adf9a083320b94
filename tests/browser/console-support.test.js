// What support does in the console: finding a buyer or an order, and changing the order.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  buttonsOf,
  confirm,
  field,
  fillIn,
  goTo,
  inspect,
  newMember,
  newOperator,
  press,
  search,
  sees,
  seesAtField,
  wasTold,
} from "./console-operator.js";
import { buyLines, paidOrder, shownOrder, tokenWithEmail } from "./console-orders.js";
import {
  admin,
  buyerToken,
  createSale,
  edgeUrl,
  eventually,
  joinWaitlist,
  newAddress,
  placeOrder,
  sizes,
  unique,
  untilPublic,
} from "./stack.js";

const saleOfSizes = () => createSale({ limit_per_buyer: 5, items: sizes({ 41: 5, 42: 5 }) });
const availableIn = async ({ id }) =>
  (await admin("GET", `/admin/sales/${id}`)).items.map(({ available }) => available);

test("support finds a shopper by e-mail and refunds one line, and then the rest", async (t) => {
  const sale = await saleOfSizes();
  const email = `${unique("shopper")}@example.com`;
  const order = await paidOrder(sale, { 41: 3, 42: 1 }, await tokenWithEmail(email));
  const { page, member } = await newMember(t, "support", "/");
  await search(page, ` ${email.toUpperCase()} `);
  await inspect(page, "search");
  await page.getByRole("table", { name: "Buyers" }).getByRole("link").click();
  await sees(page, "Erase buyer");
  await page.locator(`a[title="${order.id}"]`).first().click();

  await press(page, "Refund");
  const dialog = page.getByRole("dialog");
  await sees(dialog, "Your shop must send €396.00 back itself");
  await field(page, "What to refund").selectOption("part");
  await press(page, "Make the refund");
  await sees(dialog, "Say how many of which item");
  await field(page, "Size 41").fill("4");
  await press(page, "Make the refund");
  await seesAtField(page, "Size 41", "from 0 to 3");
  await field(page, "Size 41").fill("1");
  await field(page, "Put the units back in stock").check();
  await sees(dialog, "Your shop must send €99.00 back itself");
  await inspect(page, "refund");
  await page.getByRole("button", { name: "Make the refund" }).dblclick();
  await sees(page.getByRole("table", { name: "Refunds" }), "1 × Size 41");
  await sees(page.locator(".history li", { hasText: "partly refunded" }), member.name);
  await inspect(page, "order-partly-refunded");
  assert.deepEqual(await availableIn(sale), [3, 4]);

  await press(page, "Refund");
  await sees(dialog, "€297.00");
  await confirm(page, "Make the refund");
  await eventually(async () => assert.deepEqual(await buttonsOf(page), []));
  assert.equal((await shownOrder(order)).state, "refunded");
  assert.deepEqual(await availableIn(sale), [3, 4]);
});

test("a refund whose answer was lost applies once, even after a reload", async (t) => {
  const order = await paidOrder(await saleOfSizes(), { 41: 3 });
  const page = await newOperator(t, `/orders/${order.id}`);
  const loseAnswer = (route) => route.fetch().then(() => route.abort());
  await page.route(/\/refund$/, loseAnswer, { times: 2 });
  await press(page, "Refund");
  await field(page, "What to refund").selectOption("part");
  await field(page, "Size 41").fill("1");
  await press(page, "Make the refund");
  await sees(page, "The refund may have been made");
  assert.ok(await field(page, "Size 41").isDisabled());
  await press(page, "Make the refund");
  await sees(page, "The refund may have been made");

  await page.reload();
  await sees(page, "Your refund of 1 × Size 41 got no answer");
  await inspect(page, "refund-unanswered");
  await press(page, "Finish refund");
  await confirm(page, "Send it again");
  assert.equal((await shownOrder(order)).lines[0].refunded, 1);

  // The same refund again is now a new one, unless a colleague has got there first.
  const colleague = await newOperator(t, `/orders/${order.id}`);
  for (const at of [page, colleague]) {
    await press(at, "Refund");
    await field(at, "What to refund").selectOption("part");
    await field(at, "Size 41").fill("1");
  }
  await confirm(colleague, "Make the refund");
  await press(page, "Make the refund");
  await sees(page, "Someone has just refunded this order");
  assert.equal((await shownOrder(order)).lines[0].refunded, 2);
});

test("a hold is extended, paid, shipped and corrected, and found by each of its names", async (t) => {
  const order = await buyLines(await saleOfSizes(), { 42: 1 });
  const payment = unique("bank");
  const reference = unique("#1001");
  const page = await newOperator(t, `/orders/${order.id}`);
  await press(page, "Extend");
  await inspect(page, "extend");
  await confirm(page, "Extend the hold");
  const extended = await shownOrder(order);
  assert.equal(Date.parse(extended.pay_by) - Date.parse(order.pay_by), 3_600_000);

  await press(page, "Record payment");
  await fillIn(page, {
    "Payment id": `${payment} `,
    "Amount received": "9,90",
    "Shop's reference": ` ${reference}`,
  });
  await press(page, "Record the payment");
  await seesAtField(page, "Amount received", "€99.00");
  await inspect(page, "payment");
  await field(page, "Amount received").fill("99");
  await confirm(page, "Record the payment");

  await press(page, "Ship");
  await fillIn(page, { Carrier: "DHL", "Tracking number": "00340434161094040000" });
  await inspect(page, "ship");
  await confirm(page, "Mark as shipped");
  await press(page, "Correct tracking");
  await field(page, "Tracking number").fill("00340434161094040001");
  await confirm(page, "Save the tracking");
  await sees(page.locator(".history"), "Tracking corrected");
  const link = await page.getByRole("link", { name: "Follow the parcel" }).getAttribute("href");
  assert.match(link, /00340434161094040001/);
  await inspect(page, "order-shipped");

  for (const text of [order.id, `…${order.id.slice(-12)}`, payment, reference, order.buyer]) {
    await search(page, text);
    await page.locator(`a[title="${order.id}"]`).waitFor();
  }
  await search(page, unique("nothing"));
  await sees(page, "Nothing was found");
  await inspect(page, "search-nothing");
});

test("a refused shopper's reference says why, and their page what else happened", async (t) => {
  const email = `${unique("shopper")}@example.com`;
  const token = await tokenWithEmail(email);
  const [bought, queued, barred] = await Promise.all([
    createSale(),
    createSale({ waitlist: true, items: sizes({ 41: 1 }) }),
    createSale(),
  ]);
  const { id, buyer } = await placeOrder(bought, token);
  await admin("POST", `/admin/orders/${id}/cancel`);
  await placeOrder(queued);
  await joinWaitlist(queued, token, "41");
  await admin("POST", `/admin/sales/${barred.id}/block`, { buyers: [buyer] });
  await admin("POST", `/admin/sales/${bought.id}/pause`);
  await untilPublic(bought, { status: "paused" });
  const refused = await fetch(`${edgeUrl}/api/sales/${bought.id}/links`, {
    method: "POST",
    headers: {
      authorization: `Bearer ${token}`,
      "cf-connecting-ip": newAddress(),
      "content-type": "application/json",
    },
    body: JSON.stringify({ lines: [{ sku: "runner", quantity: 1 }] }),
  });
  const { reference } = await refused.json();

  const { page } = await newMember(t, "support", "/");
  await search(page, reference.toLowerCase().replaceAll("-", " "));
  await sees(page, new RegExp(`${bought.id}, but .*paused`));
  await field(page, "Was it this buyer's?").fill(email);
  await press(page, "Check");
  await sees(page, "Yes, almost certainly.");
  await inspect(page, "reference");

  await goTo(page, `/buyer?id=${buyer}`);
  const record = await admin("GET", `/admin/buyer?id=${buyer}`);
  await sees(page.getByRole("table", { name: "Orders" }), /cancelled by the owner on .* GMT\+[12]/);
  await sees(page.getByRole("table", { name: "Draws and waitlists" }), record.entries[0].why);
  await sees(page, record.blocks[0].why);
  await inspect(page, "buyer");
});

test("a buyer is erased once their sale is over, and not before", async (t) => {
  const sale = await createSale();
  const buyer = unique("a/b?c&d #e");
  const order = await paidOrder(sale, { runner: 1 }, await buyerToken({ id: buyer }));
  const { page } = await newMember(t, "support", `/orders/${order.id}`);
  await page.getByRole("link", { name: buyer }).click();
  await press(page, "Erase buyer");
  await press(page, "Erase for good");
  await page.getByRole("dialog").getByRole("alert").locator(".banner").waitFor();
  await inspect(page, "erase");

  await admin("POST", `/admin/sales/${sale.id}/close`);
  await eventually(async () =>
    assert.ok((await admin("GET", `/admin/sales/${sale.id}`)).settled_at),
  );
  await confirm(page, "Erase for good");
  await wasTold(page, "The buyer is erased.");
  assert.equal((await shownOrder(order)).buyer, null);
  await page.waitForURL(/#\/$/);
});
