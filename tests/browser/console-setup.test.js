// Setting a sale up in the console: variants, files, drafts and the checklist.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  confirm,
  field,
  fillIn,
  inspect,
  newOperator,
  openTab,
  PHONE_AT_NIGHT,
  press,
  sees,
  seesAtField,
  wasTold,
} from "./console-operator.js";
import { admin, createSale, edgeUrl, inSeconds, unique, untilPublic } from "./stack.js";

const stored = (sale) => admin("GET", `/admin/sales/${sale.id}`);
const offers = ({ items }) => items.map(({ sku, price, total }) => `${sku} ${price} ${total}`);
const follow = (page, name) => page.getByRole("link", { name, exact: true }).click();

/** @param {string | Buffer} contents */
const upload = (page, contents) =>
  field(page, "Export or spreadsheet").setInputFiles({
    name: "drop.csv",
    mimeType: "text/csv",
    buffer: Buffer.from(contents),
  });

/** At the form for a new sale, with all but its currency and its items filled in. */
async function beginSale(t, options) {
  const sale = { id: unique("console") };
  const page = await newOperator(t, "/new", options);
  await fillIn(page, {
    Id: sale.id,
    Title: "Harbour drop",
    Starts: "2036-01-01T10:00",
    Ends: "2036-01-01T12:00",
  });
  await field(page, "Show in the shoppers' list").uncheck();
  return { sale, page };
}

test("a product's options give its items, priced all at once and one by one", async (t) => {
  const { sale, page } = await beginSale(t);
  await field(page, "Currency").selectOption("EUR");
  await press(page, "Add a product with variants");
  await fillIn(page, {
    "Product name": "Hoodie ",
    "Values of option 1": "Black, Sand",
    "Values of option 2": "M, L",
    "Price for all": "120",
  });
  await field(page, "Values of option 2").fill("M, L, XL,");
  await press(page, "Create the sale");
  await sees(page.getByRole("row", { name: "Hoodie, Black, M" }), "Give this item a stock");

  await fillIn(page, { "Stock for all": "5", "Show only": "xl" });
  await field(page, "Price for all").fill("125,50");
  await field(page, "Show only").fill("");
  await fillIn(page, {
    "Stock of Hoodie, Sand, M": "unlimited",
    "SKU of Hoodie, Black, L": "x".repeat(129),
  });
  await page.getByRole("checkbox", { name: "Hoodie, Sand, L" }).uncheck();
  await press(page, "Create the sale");
  await sees(page.getByRole("row", { name: "Hoodie, Black, L" }), "128");
  await inspect(page, "studio-variants");

  await field(page, "SKU of Hoodie, Black, L").fill(" 00123 ");
  await press(page, "Create the sale");
  await page.getByRole("heading", { name: "Harbour drop" }).waitFor();
  const made = await stored(sale);
  assert.deepEqual(offers(made), [
    "HOODIE-BLACK-M 12000 5",
    "00123 12000 5",
    "HOODIE-BLACK-XL 12550 5",
    "HOODIE-SAND-M 12000 null",
    "HOODIE-SAND-XL 12550 5",
  ]);
  assert.partialDeepStrictEqual(made.products, [{ id: "hoodie", name: "Hoodie" }]);
  assert.partialDeepStrictEqual(made.items[0], {
    name: "Hoodie, Black, M",
    product: "hoodie",
    options: { Colour: "Black", Size: "M" },
  });

  await openTab(page, "Items");
  await follow(page, "Add a product with variants");
  await fillIn(page, {
    "Product name": "hoodie",
    "Values of option 1": "Sand",
    "Values of option 2": "M, L",
    "Price for all": "99",
    "Stock for all": "1",
  });
  await sees(page, "these items are added to it");
  await press(page, "Add to the sale");
  await sees(page.getByRole("row", { name: "hoodie, Sand, M" }), "already has this item");
  await page.getByRole("checkbox", { name: "hoodie, Sand, M" }).uncheck();
  await press(page, "Add to the sale");
  await page.getByRole("heading", { name: "Products" }).waitFor();
  const grown = await stored(sale);
  assert.deepEqual(offers(grown).slice(5), ["HOODIE-SAND-L 9900 1"]);
  assert.equal(grown.products.length, 1);
});

test("an export is previewed, and its products are chosen on the page", async (t) => {
  const { sale, page } = await beginSale(t);
  await press(page, "Upload a file");
  await upload(
    page,
    [
      "Handle,Title,Status,Option1 Name,Option1 Value,Variant SKU,Variant Inventory Qty,Variant Price",
      "tee,<b>Tee</b>,active,Size,M,T-M,4,45.00",
      "tee,,,,L,T-L,6,45.00",
      "sock,Sock,active,Size,One,S-1,9,5.00",
      "cap,Cap,draft,Size,One,C-1,2,35.00",
    ].join("\n"),
  );
  await sees(page, "Choose the sale's currency");
  await field(page, "Currency").selectOption("EUR");
  await sees(page, "Shopify export: 2 products and 3 items at €5.00 to €45.00, with 19 units.");
  await sees(page.getByRole("table", { name: "Skipped rows" }), "Cap");
  await page.getByRole("checkbox", { name: "Sock 1 item" }).uncheck();
  await field(page, "Stock of <b>Tee</b>, L").fill("7");
  await inspect(page, "studio-upload");
  assert.doesNotMatch(await page.locator("main").innerText(), /--[a-z]/);

  await press(page, "Include Cap");
  await sees(page, "3 products and 4 items");
  await press(page, "Create the sale");
  await page.getByRole("heading", { name: "Harbour drop" }).waitFor();
  const made = await stored(sale);
  assert.deepEqual(offers(made), ["T-M 4500 4", "T-L 4500 7", "C-1 3500 2"]);
  assert.deepEqual(
    made.products.map(({ id }) => id),
    ["tee", "cap"],
  );
});

test("each choice that a sheet needs is offered, and it is added to a sale", async (t) => {
  const sale = await createSale({ starts_at: inSeconds(3000) });
  const page = await newOperator(t, `/sales/${sale.id}/items`, PHONE_AT_NIGHT);
  const asks = async (text) => {
    await sees(page.getByRole("alert"), text);
    assert.doesNotMatch(await page.locator("main").innerText(), /--[a-z]/);
  };
  await follow(page, "Upload a file");
  const sheet = "sku;name;price;supplier\nrunner;Runner;80;A\ncafe;Café;1.250;B\n";
  await upload(page, Buffer.from(sheet, "latin1"));
  await asks("Choose its “Encoding”");
  await press(page, "Add to the sale");
  await seesAtField(page, "Export or spreadsheet", "not been understood");
  await field(page, "Encoding").selectOption("windows-1252");
  await asks("“Default stock”");
  await inspect(page, "studio-upload-choices");
  await field(page, "Default stock").fill("8");
  await press(page, "Skip this column");
  await asks("choose the “Decimal mark”");
  await field(page, "Decimal mark").selectOption("comma");
  await sees(page, "The sale has 1 of these items already");
  await field(page, "Give them the file's price and stock").check();
  await press(page, "Add to the sale");
  await page.getByRole("heading", { name: "Items", exact: true }).waitFor();
  const { items } = await stored(sale);
  assert.deepEqual(offers({ items }), ["runner 8000 8", "cafe 125000 8"]);
  assert.deepEqual([items[0].name, items[1].name], ["Trail runner", "Café"]);
});

test("a draft is previewed, checked, and published after a question", async (t) => {
  const { sale, page } = await beginSale(t);
  await field(page, "Currency").selectOption("EUR");
  await fillIn(page, { SKU: "lamp", Name: "Lamp", Stock: "0", Price: "80" });
  await press(page, "Save as a draft");
  await sees(page, "This is a draft");
  await sees(page, /would spoil this sale: .*Stock/);
  assert.equal((await fetch(`${edgeUrl}/api/sales/${sale.id}`)).status, 404);
  assert.equal(await page.getByRole("button", { name: /Pause|Close/ }).count(), 0);
  await inspect(page, "studio-draft");

  const [preview] = await Promise.all([
    page.context().waitForEvent("page"),
    follow(page, "Preview the shopper's page"),
  ]);
  await preview.getByRole("heading", { name: "Harbour drop" }).waitFor();
  await preview.close();

  await follow(page, "Sales");
  await page.getByLabel("Filter by title or id").fill(sale.id);
  await sees(page.getByRole("row", { name: sale.id }), /^Draft$/);
  await follow(page, "Harbour drop");
  await follow(page, "See what to do");
  await sees(page.getByRole("listitem").filter({ hasText: /^ProblemStock/ }), "What to do");
  await inspect(page, "studio-checklist");

  await press(page, "Publish");
  await sees(page.getByRole("dialog"), /^Stock$/);
  await inspect(page, "studio-publish");
  assert.equal((await stored(sale)).draft, true);
  await confirm(page, "Publish the sale");
  await untilPublic(sale, { title: "Harbour drop" });
  await sees(page, "only shoppers who have its address can see it");
  const link = page.getByRole("link", { name: "Open the shopper's page" });
  assert.equal(await link.getAttribute("href"), `${edgeUrl}/sales/${sale.id}`);

  await press(page, "Unpublish");
  await confirm(page, "Make it a draft");
  await wasTold(page, "a draft again");
  await admin("PATCH", `/admin/sales/${sale.id}`, { starts_at: inSeconds(-60) });
  await page.reload();
  await press(page, "Publish");
  await sees(page.getByRole("dialog"), "The sale opens at once");
});
