// What the warehouse does in the console.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import {
  buttonsOf,
  download,
  field,
  inspect,
  newMember,
  press,
  sees,
  seesAtField,
} from "./console-operator.js";
import { buyLines, many, paidOrder } from "./console-orders.js";
import { admin, createSale, sizes } from "./stack.js";

const choose = (page, content) =>
  field(page, "File").setInputFiles({
    name: "tracking.csv",
    mimeType: "text/csv",
    buffer: Buffer.from(content),
  });

test("the warehouse picks, packs, and ships 50 orders from a file", async (t) => {
  const sale = await createSale({ limit_per_buyer: 3, items: sizes({ 41: 100, 42: 100 }) });
  await many(49, () => paidOrder(sale, { 41: 1 }));
  await paidOrder(sale, { 42: 3 });
  const unpaid = await buyLines(sale, { 42: 1 });
  const shipped = async () =>
    (await admin("GET", `/admin/sales/${sale.id}/orders?state=shipped&limit=100`)).orders;

  const { page } = await newMember(t, "warehouse", `/sales/${sale.id}/fulfilment`);
  await sees(page, "52 units for 50 paid orders");
  assert.deepEqual(await buttonsOf(page), ["Print", "Save the packing list", "Check the file"]);
  await inspect(page, "fulfilment");
  await page.emulateMedia({ media: "print" });
  const printed = await page.locator("body").innerText();
  assert.match(printed, /^Pick list.*Trail runners, as of.*Size 41.*49\s+49.*Size 42.*1\s+3\s*$/s);
  await page.emulateMedia({ media: "screen" });

  const packing = await readFile(await download(page, "Save the packing list"), "utf8");
  const [head, ...rows] = packing
    .trimEnd()
    .split("\r\n")
    .map((line) => line.split(","));
  const columnOf = (name) => head.findIndex((title) => title.endsWith(name));
  const filledIn = rows.map((row, index) =>
    row.with(columnOf("carrier"), "DHL").with(columnOf("tracking_number"), `0034${index}`),
  );
  const csvOf = (rows) => [head, ...rows].map((row) => row.join(",")).join("\r\n");

  await choose(page, Buffer.alloc(8 * 1024 * 1024 + 1));
  await press(page, "Check the file");
  await seesAtField(page, "File", "over 8 MiB");

  const wrong = filledIn[0].with(columnOf("order_id"), unpaid.id);
  await choose(page, csvOf([...filledIn, wrong]));
  await press(page, "Check the file");
  await sees(page, "1 row cannot be used, so nothing was shipped");
  await sees(page.getByRole("row").filter({ hasText: unpaid.id }), "52");
  await inspect(page, "fulfilment-refused");

  await choose(page, csvOf(filledIn));
  assert.equal(await page.getByText("cannot be used").count(), 0);
  await press(page, "Check the file");
  await sees(page, "50 orders will be shipped.");
  await inspect(page, "fulfilment-checked");
  assert.deepEqual(await shipped(), []);
  await page.getByRole("button", { name: "Ship 50 orders" }).dblclick();
  await sees(page, "50 orders now shipped.");
  await sees(page, "No paid order is waiting");
  assert.deepEqual(
    (await shipped()).map(({ shipment }) => shipment.tracking_number).toSorted(),
    rows.map((_, index) => `0034${index}`).toSorted(),
  );

  await press(page, "Check the file");
  await sees(page, "50 orders had these details already.");
});
