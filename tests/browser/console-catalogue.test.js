// Products, options and links in the console, and copying a sale.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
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
import { inspect } from "./inspect.js";
import { admin, createSale, inSeconds, placeOrder, shopUrl, unique } from "./stack.js";

const FRONT = `${shopUrl}/hoodie-black.svg`;
const BACK = `${shopUrl}/hoodie-black-back.svg`;

const hoodie = (size) => ({
  sku: `H-${size}`,
  name: `Hoodei ${size}`,
  price: 8900,
  stock: 3,
  product: "hoodie",
  options: { Size: size, "Colour: outer": "Black" },
  image_url: FRONT,
});

const drop = (fields) =>
  createSale({
    products: [{ id: "hoodie", name: "Harbour", images: [FRONT], limit_per_buyer: 1 }],
    items: [hoodie("M"), hoodie("L")],
    ...fields,
  });

const stored = (sale) => admin("GET", `/admin/sales/${sale.id}`);

/** The body of the PATCH that `act` sends. */
async function patchOf(page, act) {
  const sent = page.waitForRequest((request) => request.method() === "PATCH");
  await act();
  return (await sent).postDataJSON();
}

test("before the start, an edit keeps an item's product, options and picture", async (t) => {
  const sale = await drop({ starts_at: inSeconds(3000) });
  const page = await newOperator(t, `/sales/${sale.id}/items`, PHONE_AT_NIGHT);
  await sees(page, "Harbour · Size: M · Colour: outer: Black");
  await press(page, "Edit Hoodei M");
  await field(page, "Price").fill("80");
  await inspect(page, "console-edit-item");
  await confirm(page, "Save the item");

  await press(page, "Add an item");
  await fillIn(page, { SKU: "H-S", Name: "Hoodie S", Price: "89", Stock: "2", Options: "Size S" });
  await field(page, "Product").selectOption("hoodie");
  await press(page, "Save the item");
  await seesAtField(page, "Options", "Line 1");
  await field(page, "Options").fill("Size: S\nSize: M");
  await press(page, "Save the item");
  await seesAtField(page, "Options", "appears twice");
  await field(page, "Options").fill(" Size:S \n\nFit: 2:1 ");
  await confirm(page, "Save the item");

  const [edited, , added] = (await stored(sale)).items;
  assert.partialDeepStrictEqual(edited, { price: 8000, product: "hoodie", image_url: FRONT });
  assert.deepEqual(Object.entries(edited.options), Object.entries(hoodie("M").options));
  assert.deepEqual([added.product, added.options], ["hoodie", { Size: "S", Fit: "2:1" }]);
});

test("after the start, an item is corrected, and its orders show it", async (t) => {
  const sale = await drop();
  const order = await placeOrder(sale);
  const page = await newOperator(t, `/sales/${sale.id}/items`);
  await inspect(page, "console-items");
  await press(page, "Edit Hoodei M");
  assert.equal(await field(page, "Price").count(), 0);
  await fillIn(page, { Name: "<i>Hoodie</i>, Black", "Picture address": "front.jpg" });
  await press(page, "Save the item");
  await seesAtField(page, "Picture address", /http/);
  await field(page, "Picture address").fill(BACK);
  assert.deepEqual(await patchOf(page, () => confirm(page, "Save the item")), {
    name: "<i>Hoodie</i>, Black",
    image_url: BACK,
  });
  assert.partialDeepStrictEqual((await stored(sale)).items[0], { image_url: BACK, held: 1 });

  await openTab(page, "Orders");
  await sees(page, "1 × <i>Hoodie</i>, Black, M");
  await page.getByRole("table").getByTitle(order.id).click();
  const lines = page.getByRole("table", { name: "Lines" });
  for (const text of ["<i>Hoodie</i>, Black", "Size: M", "H-M"]) await sees(lines, text);
  await inspect(page, "console-order");
});

test("a product is corrected after the start, and another's edit of it stands", async (t) => {
  const sale = await drop();
  const page = await newOperator(t, `/sales/${sale.id}/items`);
  await press(page, "Edit the product Harbour");
  await admin("PATCH", `/admin/sales/${sale.id}/products/hoodie`, { limit_per_buyer: 2 });
  await fillIn(page, { Name: "Harbour hoodie", Description: "Heavy.", Pictures: `${BACK}\nfront` });
  await press(page, "Save the product");
  await seesAtField(page, "Pictures", "Line 2");
  await inspect(page, "console-edit-product");
  await field(page, "Pictures").fill(`${BACK}\n${FRONT}\n`);
  await confirm(page, "Save the product");
  const corrected = { id: "hoodie", name: "Harbour hoodie", description: "Heavy." };
  assert.deepEqual((await stored(sale)).products, [
    { ...corrected, images: [BACK, FRONT], limit_per_buyer: 2 },
  ]);

  await press(page, "Edit the product Harbour hoodie");
  await fillIn(page, { "Limit for each buyer": "", Pictures: "" });
  await confirm(page, "Save the product");
  assert.deepEqual((await stored(sale)).products, [
    { ...corrected, images: [], limit_per_buyer: null },
  ]);
});

test("links and the price note are edited, and are sent only when they changed", async (t) => {
  const terms = { label: "Terms of sale", url: `${shopUrl}/terms` };
  const sizes = { label: "Size guide", url: `${shopUrl}/size-guide` };
  const sale = await drop({ links: [terms] });
  const page = await newOperator(t, `/sales/${sale.id}/settings`);
  const save = () => patchOf(page, () => press(page, "Save changes"));
  await field(page, "Price note").fill("Incl. VAT");
  assert.deepEqual(await save(), { price_note: "Incl. VAT" });
  await wasTold(page, "Saved 1 change.");

  const listed = await field(page, "Links").inputValue();
  await field(page, "Links").fill(`${listed}\n${sizes.url}`);
  await press(page, "Save changes");
  await seesAtField(page, "Links", "Line 2");
  await inspect(page, "console-settings");
  await fillIn(page, { Links: `${listed}\nSize guide  ${sizes.url}`, "Price note": "" });
  await save();
  await wasTold(page, "Saved 2 changes.");
  assert.partialDeepStrictEqual(await stored(sale), { links: [terms, sizes], price_note: null });
});

test("a sale is copied with its catalogue and its whole stock, and no orders", async (t) => {
  const sale = await drop({ price_note: "Incl. VAT" });
  await placeOrder(sale);
  const page = await newOperator(t, `/sales/${sale.id}`);
  await press(page, "Copy");
  await fillIn(page, { Id: sale.id, Title: "Second drop", Starts: "2037-07-01T10:00" });
  await inspect(page, "console-copy");
  await press(page, "Copy the sale");
  await sees(page.getByRole("dialog"), /exists|already/);
  const id = unique("copy");
  await field(page, "Id").fill(id);
  await confirm(page, "Copy the sale");
  await page.getByRole("heading", { name: "Second drop" }).waitFor();

  const [original, copy] = await Promise.all([stored(sale), stored({ id })]);
  assert.partialDeepStrictEqual(copy, {
    starts_at: "2037-07-01T08:00:00Z",
    products: original.products,
    price_note: "Incl. VAT",
    test: true,
    listed: false,
    order_count: 0,
    items: [{ sku: "H-M", available: 3 }],
  });
  const length = ({ starts_at, ends_at }) => Date.parse(ends_at) - Date.parse(starts_at);
  assert.equal(length(copy), length(original));
});
