// What every view of the console has to bear: double clicks, stray spaces, Back, and second tries.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import {
  field,
  goTo,
  inspect,
  newOperator,
  press,
  sees,
  seesAtField,
  wasTold,
} from "./console-operator.js";
import { buyLines, many, paidOrder, shownOrder } from "./console-orders.js";
import { admin, createSale, eventually, sizes } from "./stack.js";

const listedIds = (page) =>
  page.locator("tbody a[title]").evaluateAll((links) => links.map((link) => link.title));

/** The halves of a double click, between which the page may change. */
async function clickTwice(page, target, meanwhile) {
  await target.click();
  await meanwhile();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
}

test("the second half of a double click does nothing, whatever it lands on", async (t) => {
  const sale = await createSale();
  const order = await buyLines(sale, { runner: 1 });
  const page = await newOperator(t, `/sales/${sale.id}`);
  const changes = [];
  page.on("request", (request) => {
    if (request.method() !== "GET") changes.push(request.url().split("/").at(-1));
  });
  const named = (name, options) => page.getByRole("button", { name, exact: true, ...options });

  await clickTwice(page, named("Pause"), () => named("Resume", { disabled: false }).hover());
  // A key that is held down repeats.
  await named("Resume").focus();
  await page.keyboard.down("Enter");
  await named("Pause", { disabled: false }).waitFor();
  await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");

  await goTo(page, `/orders/${order.id}`);
  await clickTwice(page, named("Cancel order"), () => named("Cancel the order").hover());
  await press(page, "Go back");
  assert.deepEqual(changes, ["pause", "resume"]);
  assert.equal((await shownOrder(order)).state, "held");
});

test("a button takes no second press while its call is under way", async (t) => {
  const sale = await createSale();
  const page = await newOperator(t, `/sales/${sale.id}`);
  const { promise: released, resolve: release } = Promise.withResolvers();
  let calls = 0;
  await page.route(/\/pause$/, (route) => {
    calls += 1;
    return released.then(() => route.continue());
  });
  await press(page, "Pause");
  await page.keyboard.press("Enter");
  release();
  await wasTold(page, "paused");
  assert.equal(calls, 1);
});

test("the newest order is first, and Back returns to the same page of the same search", async (t) => {
  const sale = await createSale({ items: sizes({ 41: 100 }) });
  const oldest = await buyLines(sale, { 41: 1 });
  await many(50, () => buyLines(sale, { 41: 1 }));
  const newest = await paidOrder(sale, { 41: 1 });
  const page = await newOperator(t, `/sales/${sale.id}/orders`);
  await sees(page, "1 to 50");
  assert.equal((await listedIds(page))[0], newest.id);

  await field(page, "State").selectOption("held");
  await press(page, "Find");
  await page.waitForURL(/state=held/);
  const far = page.locator("tbody a[title]").nth(40);
  await far.scrollIntoViewIfNeeded();
  await far.click();
  await sees(page, "History");
  await page.goBack();
  await sees(page, "1 to 50");
  assert.ok(await far.evaluate((link) => link.getBoundingClientRect().bottom <= innerHeight));

  await press(page, "Next");
  await sees(page, "51 to 51");
  await page.locator("tbody a[title]").click();
  await sees(page, "History");
  await page.goBack();
  await sees(page, "51 to 51");
  assert.deepEqual(await listedIds(page), [oldest.id]);
  assert.equal(await field(page, "State").inputValue(), "held");

  await field(page, "Buyer").fill(`\u200e${oldest.buyer}\u00a0`);
  await press(page, "Find");
  await page.getByText("51 to 51").waitFor({ state: "detached" });
  assert.deepEqual(await listedIds(page), [oldest.id]);
  await field(page, "Order id").fill(`…${newest.id.slice(-12).toUpperCase()}`);
  await press(page, "Find");
  await page.waitForURL(new RegExp(newest.id));
});

test("an export is what the form says, without rehearsals, and is named for it", async (t) => {
  const [real, rehearsal] = await Promise.all([createSale({ test: false }), createSale()]);
  const [paid, held, rehearsed] = await Promise.all([
    paidOrder(real, { runner: 1 }),
    buyLines(real, { runner: 1 }),
    paidOrder(rehearsal, { runner: 1 }),
  ]);
  const page = await newOperator(t, "/orders");
  await page.getByText("Export these orders").click();
  await inspect(page, "orders");

  async function exported() {
    const [saved] = await Promise.all([page.waitForEvent("download"), press(page, "Export")]);
    const text = await readFile(await saved.path(), "utf8");
    const orders = [paid, held, rehearsed].filter(({ id }) => text.includes(id));
    return [saved.suggestedFilename(), orders];
  }
  await field(page, "State").selectOption("paid");
  assert.deepEqual(await exported(), ["real-orders-paid.csv", [paid]]);
  assert.equal((await listedIds(page)).includes(held.id), false);
  await field(page, "From").selectOption("rehearsal");
  await field(page, "Buyer").fill(rehearsed.buyer);
  assert.deepEqual(await exported(), [`rehearsal-orders-paid-${rehearsed.buyer}.csv`, [rehearsed]]);
  await field(page, "Order id").fill(paid.id);
  await press(page, "Export");
  await sees(page, "Clear that field first");
});

test("an error goes when its field is edited, or when something else is tried", async (t) => {
  const sale = await createSale();
  const page = await newOperator(t, `/sales/${sale.id}/orders`);
  await field(page, "Order id").fill("nope");
  await press(page, "Find");
  await seesAtField(page, "Order id", "No order has this id");
  await field(page, "Order id").fill("");
  assert.equal(await page.getByText("No order has this id").count(), 0);

  await page.route(/\/pause$/, (route) => route.abort());
  await press(page, "Pause");
  await sees(page, "did not answer");
  await press(page, "Find");
  await eventually(async () => assert.equal(await page.getByText("did not answer").count(), 0));
  assert.equal((await admin("GET", `/admin/sales/${sale.id}`)).paused, false);
});
