// What the console does about an operator's slips, and about two operators at once.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  confirm,
  field,
  fillIn,
  inspect,
  newOperator,
  openTab,
  press,
  sees,
  wasTold,
} from "./console-operator.js";
import { admin, buyerToken, createSale, inSeconds, placeOrder, sizes, unique } from "./stack.js";

const stored = (sale) => admin("GET", `/admin/sales/${sale.id}`);
const question = (page, name) => page.getByRole("dialog", { name });

async function decline(page, name) {
  await press(question(page, name), "Go back");
  await sees(page, "Nothing was saved.");
}

test("a double click on Pause pauses, and a deleted sale keeps no buttons", async (t) => {
  const sale = await createSale();
  const page = await newOperator(t, `/sales/${sale.id}`);
  const posts = [];
  page.on("request", (request) => request.method() === "POST" && posts.push(request.url()));
  // The second click of the two lands once the button has become Resume.
  await press(page, "Pause");
  await page.getByRole("button", { name: "Resume" }).waitFor();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await press(page, "Copy");
  assert.match(posts.join(" "), /^\S+\/pause$/);
  assert.equal((await stored(sale)).status, "paused");

  await admin("DELETE", `/admin/sales/${sale.id}`);
  await sees(page, "This sale has been deleted");
  assert.equal(await page.locator("main button, main .tabs, dialog").count(), 0);
  await inspect(page, "studio-deleted");
  await page.reload();
  await sees(page, "It may have been deleted");
});

test("a time that has passed is asked about, in the zone that the sale remembers", async (t) => {
  const sale = { id: unique("console") };
  const page = await newOperator(t, "/new");
  await field(page, "Currency").selectOption("EUR");
  await field(page, "Time zone").selectOption("Asia/Tokyo");
  await field(page, "Show in the shoppers' list").uncheck();
  await fillIn(page, {
    Id: sale.id,
    Title: "Lamp",
    Starts: "2024-01-01T10:00",
    Ends: "2024-01-01T12:00",
    SKU: "lamp",
    Name: "Lamp",
    Stock: "1",
    Price: "80",
    "Invited group": "members ",
  });
  await press(page, "Create the sale");
  await sees(question(page, "End Lamp now?"), /12:00\sPM in Asia\/Tokyo, has passed/);
  await decline(page, "End Lamp now?");
  await assert.rejects(stored(sale), /404/);
  await field(page, "Ends").fill("2036-01-01T12:00");
  assert.equal(await page.getByText("Nothing was saved.").count(), 0);
  await press(page, "Create the sale");
  await confirm(page, "Start the sale");

  await openTab(page, "Settings");
  assert.equal((await stored(sale)).invited_group, "members");
  await page.reload();
  assert.equal(await field(page, "Time zone").inputValue(), "Asia/Tokyo");
  assert.equal(await field(page, "Ends").inputValue(), "2036-01-01T12:00");

  await press(page, "Copy");
  const copying = question(page, "Copy Lamp");
  assert.equal(await field(copying, "Time zone").inputValue(), "Asia/Tokyo");
  await fillIn(copying, { Id: `${sale.id}-2`, Starts: "2001-01-01T10:00" });
  await press(copying, "Copy the sale");
  await decline(page, "End Lamp now?");
  await field(copying, "Save as a draft").check();
  await confirm(page, "Copy the sale");
  await sees(page, "This is a draft");
  await press(page, "Publish");
  await sees(page, "Its end has passed, so it cannot be published");

  await page.goto(`/console/#/sales/${sale.id}/settings`);
  await field(page, "Ends").fill("2024-01-02T12:00");
  await press(page, "Save changes");
  await inspect(page, "studio-past-end");
  await decline(page, "End Lamp now?");
  assert.equal((await stored(sale)).status, "open");
  await press(page, "Save changes");
  await confirm(page, "End the sale");
  await wasTold(page, "Saved 1 change.");
  assert.equal((await stored(sale)).status, "ended");
});

test("a stale form leaves another's restock, price and limits as they are", async (t) => {
  const sale = await createSale({ starts_at: inSeconds(3000), items: sizes({ 41: 5, 42: 5 }) });
  const path = `/admin/sales/${sale.id}`;
  const change = (edit) => admin("PATCH", `${path}/items`, { change: [edit] });
  const offers = async () => (await stored(sale)).items.map(({ price, total }) => [price, total]);
  const page = await newOperator(t, `/sales/${sale.id}/items`);
  await press(page, "Edit Size 41");
  await change({ sku: "41", stock: 50 });
  await field(page, "Price").fill("80");
  await confirm(page, "Save the item");
  assert.deepEqual((await offers())[0], [8000, 50]);

  await page.getByRole("link", { name: "Edit prices and stock" }).click();
  await field(page, "Price for all").fill("1");
  await field(page, "Price for all").fill("");
  await field(page, "Stock of Size 42").fill("6");
  await field(page, "Price of Size 41").fill("70");
  await change({ sku: "41", stock: 60 });
  await change({ sku: "42", price: 100 });
  await inspect(page, "studio-prices");
  await press(page, "Save changes");
  await wasTold(page, "Changed 2 items.");
  assert.deepEqual(await offers(), [
    [7000, 60],
    [100, 6],
  ]);

  await openTab(page, "Settings");
  await admin("PATCH", path, { limit_by: ["email"], title: "Renamed" });
  await page.getByRole("heading", { name: "Renamed" }).waitFor();
  await field(page, "Price note").fill("Incl. VAT");
  await press(page, "Save changes");
  await wasTold(page, "Saved 1 change.");
  assert.partialDeepStrictEqual(await stored(sale), { limit_by: ["email"], title: "Renamed" });
});

test("blocking reads text and files as the command line does, and finds one of many", async (t) => {
  const sale = await createSale();
  const known = unique("buyer");
  await placeOrder(sale, await buyerToken({ id: known }));
  const blocked = async () => (await admin("GET", `/admin/sales/${sale.id}/blocked`)).buyers.sort();
  const page = await newOperator(t, `/sales/${sale.id}/blocked`);
  await field(page, "Buyer ids").fill("d-4, d-5, d-6");
  await press(page, "Block");
  await sees(page, "Nobody was blocked");
  assert.doesNotMatch(await page.locator("main").innerText(), /--[a-z]/);
  assert.deepEqual(await blocked(), []);

  await field(page, "Buyer ids").fill(`Customer ID\tName\n'0013800138000\tA\n${known} \tB`);
  await sees(page, "Understood as 2 buyers");
  await press(page, "Block");
  await sees(page, "1 id matches no known buyer");
  assert.deepEqual(await blocked(), ["0013800138000", known]);
  await inspect(page, "studio-blocked");

  const ids = Array.from({ length: 1200 }, (_, index) => String(7_000_000 + index));
  await field(page, "Or a file of them").setInputFiles({
    name: "bots.csv",
    mimeType: "text/csv",
    buffer: Buffer.from(["Culprit", ...ids].join("\n")),
  });
  await press(page, "It is a heading");
  await sees(page, "Understood as 1,200 buyers");
  await press(page, "Block");
  await sees(page, "1,200 ids match no known buyer");
  await sees(page, "1,202 blocked buyers");

  await field(page, "Buyer id or e-mail").fill(` ${ids[777]} `);
  await press(page, "Find");
  await page.locator(".rows li:only-child").waitFor();
  await press(page, `Unblock ${ids[777]}`);
  await confirm(page, "Unblock");
  await sees(page, `${ids[777]} is not blocked`);
});
