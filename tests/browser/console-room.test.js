// Waiting rooms, in the console.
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
  seesCounter,
  wasTold,
} from "./console-operator.js";
import { doorbuster } from "./console-shell.js";
import { admin, createSale, eventually, inSeconds, sizes, unique } from "./stack.js";

const read = (id) => admin("GET", `/admin/sales/${id}`);

/** The bodies of the changes that the page sends from now on. */
function patchesOf(page) {
  const bodies = [];
  page.on("request", (request) => {
    if (request.method() === "PATCH") bodies.push(request.postDataJSON());
  });
  return bodies;
}

const cellsOf = (page, sku) => page.locator(`tr[data-key="${sku}"] td.number`).allTextContents();

test("a waiting room is created with a waitlist, edited and copied", async (t) => {
  const id = unique("console");
  const page = await newOperator(t, "/new");
  const mode = field(page, "Who gets the units");
  assert.ok(await field(page, "Room opens").isHidden());
  await mode.selectOption("waiting_room");
  assert.ok(await field(page, "Keep a waitlist").isChecked());
  assert.ok(await field(page, "Expected buyers").isHidden());
  await mode.selectOption("first_come");
  assert.ok(!(await field(page, "Keep a waitlist").isChecked()));
  await mode.selectOption("waiting_room");

  await field(page, "Currency").selectOption("EUR");
  await field(page, "Time zone").selectOption("Asia/Tokyo");
  await field(page, "Show in the shoppers' list").uncheck();
  await fillIn(page, {
    Id: id,
    Title: "Lamp",
    Starts: "2036-01-01T10:00",
    Ends: "2036-01-01T12:00",
    "Room opens": "2036-01-01T10:01",
    "Shoppers a minute": "120",
    SKU: "lamp",
    Name: "Lamp",
    Stock: "1",
    Price: "80",
  });
  await press(page, "Create the sale");
  await seesAtField(page, "Room opens", "Must not be after");
  await assertAccessible(page);
  await field(page, "Room opens").fill("2036-01-01T09:50");
  await press(page, "Create the sale");
  await openTab(page, "Line");
  await sees(page, "Everyone who joins before the shuffle");
  assert.partialDeepStrictEqual(await read(id), {
    mode: "waiting_room",
    room_opens_at: "2036-01-01T00:50:00Z",
    admit_per_minute: 120,
    waitlist: true,
  });

  await press(page, "Copy");
  await fillIn(page.getByRole("dialog"), { Id: `${id}-2`, Starts: "2036-02-01T10:00" });
  await confirm(page, "Copy the sale");
  await sees(page, `${id}-2 ·`);
  assert.equal((await read(`${id}-2`)).room_opens_at, "2036-02-01T00:50:00Z");

  await openTab(page, "Settings");
  const patches = patchesOf(page);
  await field(page, "Room opens").fill("");
  await press(page, "Save changes");
  await wasTold(page, "Saved 1 change.");
  await field(page, "Starts").fill("2024-01-01T10:00");
  await press(page, "Save changes");
  await sees(page, "the start cannot move again");
  await confirm(page, "Go back");
  await sees(page, "Nothing was saved.");
  assert.deepEqual(patches, [{ room_opens_at: null }]);
});

test("what decided the places is fixed once the sale starts, and the rest is saved", async (t) => {
  const { id } = await createSale({
    mode: "waiting_room",
    starts_at: inSeconds(600),
    limit_by: ["email"],
  });
  const page = await newOperator(t, `/sales/${id}/settings`);
  assert.ok(await field(page, "Starts").isEnabled());
  await admin("PATCH", `/admin/sales/${id}`, { starts_at: inSeconds(-1) });
  await sees(page, "Fixed, since the sale has started");
  const fixed = [
    "Starts",
    "Count limits by e-mail address",
    "Invited group",
    "Open to everyone from",
  ];
  for (const label of fixed) assert.ok(await field(page, label).isDisabled(), label);
  await assertAccessible(page);

  const patches = patchesOf(page);
  await field(page, "Title").fill("Renamed");
  await press(page, "Save changes");
  await wasTold(page, "Saved 1 change.");
  assert.deepEqual(patches, [{ title: "Renamed" }]);
});

test("the line is followed as a crowd is called, and its pace is set and cleared", async (t) => {
  const { id } = await createSale({ mode: "waiting_room", items: sizes({ 41: 1, 42: 2 }) });
  const page = await newOperator(t, `/sales/${id}/line`);
  await seesCounter(page, "People in the room", 0);
  const patches = patchesOf(page);

  await field(page, "Shoppers a minute").fill("0");
  await press(page, "Set the pace");
  await seesAtField(page, "Shoppers a minute", /1/);
  await field(page, "Shoppers a minute").fill("600");
  await page.getByRole("button", { name: "Set the pace" }).dblclick();
  await sees(page, "Set to about 600 a minute.");
  await page.getByRole("button", { name: "Clear the pace" }).dblclick();
  await sees(page, "Set to as fast as the stock allows.");
  assert.equal((await read(id)).admit_per_minute, null);
  // A double click may send the same change twice, which does no harm.
  assert.deepEqual(
    [...new Set(patches.map((body) => JSON.stringify(body)))],
    [0, 600, null].map((pace) => JSON.stringify({ admit_per_minute: pace })),
  );

  await doorbuster("rush", id, "--buyers", "10");
  await seesCounter(page, "People in the room", 10);
  await sees(page, "Sold out. The line goes on");
  await eventually(async () => {
    for (const { sku, called, waiting } of (await admin("GET", `/admin/sales/${id}/room`)).items)
      assert.deepEqual(await cellsOf(page, sku), ["0", String(called), String(waiting)]);
  });
  await assertAccessible(page);
});

test("a large line is marked as an estimate, and one of 2,000 items is found", async (t) => {
  const stocks = Object.fromEntries(Array.from({ length: 2000 }, (_, at) => [`s${at}`, 5]));
  const { id } = await createSale({ mode: "waiting_room", items: sizes(stocks) });
  t.after(() => admin("DELETE", `/admin/sales/${id}`));
  const room = await admin("GET", `/admin/sales/${id}/room`);
  const page = await newOperator(t, "/orders?buyer=nobody", PHONE_AT_NIGHT);
  // No test can gather such a crowd, so the page is told of one.
  const items = room.items.map((item) => ({ ...item, called: 1200, waiting: 998_800 }));
  const address = `**/admin/sales/${id}/room`;
  await page.route(address, (route) => route.fulfill({ json: { ...room, people: 1e6, items } }));
  await page.goto(`/console/#/sales/${id}/line`);
  await seesCounter(page, "People in the room", "≈ 1,000,000");
  await sees(page, "And 1,900 more.");
  await page.getByLabel("Filter by name or SKU").fill("s1999");
  assert.deepEqual(await cellsOf(page, "s1999"), ["5", "≈ 1,200", "≈ 998,800"]);
  await assertAccessible(page);

  await page.route(address, (route) => route.abort());
  await sees(page, "The line's figures may be out of date.");
});
