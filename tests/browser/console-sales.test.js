// Creating, editing and steering a sale from the console.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertAccessible,
  confirm,
  field,
  fillIn,
  newOperator,
  openTab,
  PHONE_AT_NIGHT,
  press,
  sees,
  seesAtField,
  wasTold,
} from "./console-operator.js";
import { admin, createSale, inSeconds, unique } from "./stack.js";

const stored = (sale) => admin("GET", `/admin/sales/${sale.id}`);

test("a sale is created across a change of the clocks, with each error at its field", async (t) => {
  const id = unique("console");
  const page = await newOperator(t, "/new");
  await press(page, "Create the sale");
  await seesAtField(page, "Title", "required");
  assert.ok(await field(page, "Id").evaluate((input) => input === document.activeElement));

  await fillIn(page, {
    Id: "Not an id",
    Title: "Winter boots",
    Starts: "2024-03-31T02:30",
    Ends: "2024-10-27T02:30",
    "Invited group": "members",
  });
  await seesAtField(page, "Starts", "does not exist in Europe/Berlin");
  await seesAtField(page, "Ends", "comes twice");
  await field(page, "Starts").fill("2024-03-31T03:30");
  await field(page, "Ends: which of the two").selectOption({ label: "The second time, UTC+01:00" });
  await field(page, "Open to everyone from").fill("2024-04-01T09:00");
  // A browser gives the forint no decimal places, and ISO 4217 gives it two.
  await field(page, "Currency").selectOption("HUF");
  await field(page, "Show in the shoppers' list").uncheck();
  await field(page, "Ask for a Turnstile check").check();
  await press(page, "Add another item");
  const first = page.getByRole("group", { name: "Item 1" });
  const second = page.getByRole("group", { name: "Item 2" });
  await fillIn(first, { SKU: "boot", Name: "Boot", Price: "19.999", Stock: "50" });
  await fillIn(second, { SKU: "boot", Name: "Laces", Price: "1.1", Stock: "unlimited" });
  await press(page, "Create the sale");
  await sees(first, "HUF has 2 decimal places");
  await assertAccessible(page);

  await field(first, "Price").fill("19.99");
  await press(page, "Create the sale");
  await confirm(page, "End the sale");
  await seesAtField(page, "Id", "a-z, 0-9 and -");
  await field(page, "Id").fill(id);
  await press(page, "Create the sale");
  await confirm(page, "End the sale");
  await sees(second, '"boot" appears twice');
  await field(second, "SKU").fill("laces");
  await page.keyboard.press("Enter");
  await confirm(page, "End the sale");
  await page.getByRole("heading", { name: "Winter boots" }).waitFor();

  const sale = await stored({ id });
  assert.deepEqual(
    [sale.starts_at, sale.ends_at, sale.public_from],
    ["2024-03-31T01:30:00Z", "2024-10-27T01:30:00Z", "2024-04-01T07:00:00Z"],
  );
  assert.deepEqual([sale.listed, sale.turnstile, sale.invited_group], [false, true, "members"]);
  assert.deepEqual(
    sale.items.map(({ sku, price, total }) => [sku, price, total]),
    [
      ["boot", 1999, 50],
      ["laces", 110, null],
    ],
  );
});

test("an edit sends only what changed, whichever zone shows the times", async (t) => {
  const sale = await createSale({
    starts_at: "2024-10-27T01:30:00.250Z",
    description: "Two\r\nlines",
    cooldown_seconds: 5,
  });
  const page = await newOperator(t, `/sales/${sale.id}/settings`, PHONE_AT_NIGHT);
  assert.equal(await field(page, "Starts").inputValue(), "2024-10-27T02:30");
  await field(page, "Time zone").selectOption("Asia/Shanghai");
  assert.equal(await field(page, "Starts").inputValue(), "2024-10-27T09:30");
  await fillIn(page, { Ends: "2020-01-01T08:00", "Cooldown in seconds": "" });
  await press(page, "Save changes");
  await seesAtField(page, "Ends", "after starts_at");
  await assertAccessible(page);

  await field(page, "Ends").fill("2037-01-01T08:00");
  const [patch] = await Promise.all([
    page.waitForRequest((request) => request.method() === "PATCH"),
    press(page, "Save changes"),
  ]);
  assert.deepEqual(patch.postDataJSON(), {
    ends_at: "2037-01-01T00:00:00.000Z",
    cooldown_seconds: null,
  });
  await wasTold(page, "Saved 2 changes.");
  assert.equal((await stored(sale)).ends_at, "2037-01-01T00:00:00Z");
});

test("items are added, edited and removed before the start", async (t) => {
  const items = [
    { sku: "a/b ?#", name: "Runner", price: 9900, stock: 5, metadata: { variant: 7 } },
    { sku: "sock", name: "Sock", price: 500, stock: 9 },
  ];
  const sale = await createSale({ starts_at: inSeconds(3000), items });
  const page = await newOperator(t, `/sales/${sale.id}/items`, PHONE_AT_NIGHT);
  await press(page, "Edit Runner");
  await field(page, "Price").fill("80,10");
  await assertAccessible(page);
  await confirm(page, "Save the item");
  await press(page, "Add an item");
  await fillIn(page, { SKU: "sock", Name: "Cap", Price: "12", Stock: "3" });
  await press(page, "Save the item");
  await seesAtField(page, "SKU", "already has this item");
  await field(page, "SKU").fill("cap");
  await confirm(page, "Save the item");
  await page.getByRole("searchbox").fill("SOCK");
  assert.deepEqual(await page.locator("tbody code").allTextContents(), ["sock"]);
  await press(page, "Remove Sock");
  await confirm(page, "Remove the item");
  await assertAccessible(page);
  const now = (await stored(sale)).items.map(({ sku, price, total, metadata }) => [
    sku,
    price,
    total,
    metadata,
  ]);
  assert.deepEqual(now, [
    ["a/b ?#", 8010, 5, { variant: 7 }],
    ["cap", 1200, 3, null],
  ]);
});

test("a restock whose answer was lost applies once, even after a reload", async (t) => {
  const sale = await createSale();
  const total = async () => (await stored(sale)).items[0].total;
  const page = await newOperator(t, `/sales/${sale.id}/items`);
  await page.route("**/stock", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await press(page, "Restock Trail runner");
  await field(page, "Units to add").fill("10");
  await press(page, "Change the stock");
  await sees(page, "may have been made");
  assert.equal(await total(), 15);

  await page.reload();
  await press(page, "Restock Trail runner");
  await sees(page, "A change of 10 got no answer");
  await confirm(page, "Change the stock");
  assert.equal(await total(), 15);

  await press(page, "Restock Trail runner");
  await field(page, "Units to add").fill("-16");
  await press(page, "Change the stock");
  await sees(page, "Only 15 of runner are free");
  await field(page, "Units to add").fill("10");
  await confirm(page, "Change the stock");
  assert.equal(await total(), 25);
});

test("a sale is paused, resumed, audited, closed and deleted, also by keyboard", async (t) => {
  const sale = await createSale();
  const page = await newOperator(t, `/sales/${sale.id}`);
  await press(page, "Pause");
  await wasTold(page, "The sale is paused");
  assert.equal((await stored(sale)).status, "paused");
  await page.getByRole("button", { name: "Resume", disabled: false }).waitFor();
  await page.keyboard.press("Enter");
  await wasTold(page, "The sale is resumed");

  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await sees(page, "Close Trail runners?");
  await page.keyboard.press("Enter");
  await page.locator("dialog").waitFor({ state: "detached" });
  assert.equal((await stored(sale)).status, "open");

  await openTab(page, "Audit");
  await press(page, "Run the audit");
  await sees(page, "is clean");
  await page.route("**/audit", (route) =>
    route.fulfill({
      json: { ok: false, problems: ["runner holds 2, and its orders 1"], warnings: [] },
    }),
  );
  await press(page, "Run the audit");
  await sees(page, "found 1 problem");
  await sees(page, "runner holds 2");
  await assertAccessible(page);

  await press(page, "Close");
  await confirm(page, "Close the sale");
  assert.equal((await stored(sale)).status, "ended");
  await press(page, "Delete");
  await confirm(page, "Delete the sale");
  await page.getByRole("heading", { name: "Sales" }).waitFor();
  await assert.rejects(stored(sale), /404/);
});

test("buyers are blocked by the thousand, and unblocked", async (t) => {
  const sale = await createSale();
  const page = await newOperator(t, `/sales/${sale.id}/blocked`);
  const ids = Array.from({ length: 1001 }, (_, index) => `<b>bot</b>${index}`);
  await field(page, "Buyer ids").fill(`${ids[0]}\n${"x".repeat(129)}`);
  await press(page, "Block");
  await sees(page, /row 2.*128/);
  // Chromium takes seconds to type so many lines.
  await field(page, "Buyer ids").evaluate(
    (box, text) => (box.value = text),
    `${ids.join("\n")}\n\n${ids[0]}`,
  );
  await press(page, "Block");
  await sees(page, "1,001 blocked buyers");
  await press(page, "Next");
  await sees(page, "51 to 100");
  await assertAccessible(page);
  await page.getByRole("button", { name: "Unblock <b>bot</b>" }).first().click();
  await confirm(page, "Unblock");
  await sees(page, "1,000 blocked buyers");
  assert.equal((await stored(sale)).blocked_count, 1000);
});
