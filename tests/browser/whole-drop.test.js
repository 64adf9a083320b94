// One drop from its catalogue to its report, by staff who use nothing but the console.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import {
  confirm,
  download,
  field,
  fillIn,
  goTo,
  inspect,
  newOperator,
  newStranger,
  openTab,
  press,
  search,
  sees,
  signIn,
} from "./console-operator.js";
import { buyLines, many, tokenWithEmail } from "./console-orders.js";
import { sql } from "./console-shell.js";
import { newShopper } from "./shopper.js";
import {
  admin,
  asBuyer,
  buyerToken,
  eventually,
  mailbox,
  stripeStandIn,
  untilPublic,
  untilState,
  useOwnStack,
} from "./stack.js";

await useOwnStack({ mail: true, stripe: true, shop: false, settings: { SHOP_NAME: "Kiln & Co" } });

const SALE = { id: "winter-drop" };
const EMAIL = "regular@example.com";
const CATALOGUE = [
  "Handle,Title,Option1 Name,Option1 Value,Variant SKU,Variant Inventory Qty,Variant Price",
  "hoodie,Hoodie,Size,M,H-M,30,120.00",
  "hoodie,,,L,H-L,20,120.00",
  "cap,Cap,Size,One,CAP,4,35.00",
].join("\n");
const ADDRESS = { line1: "Am Markt 1", city: "Dresden", postal_code: "01067", country: "DE" };

const csvFile = (text) => ({ name: "file.csv", mimeType: "text/csv", buffer: Buffer.from(text) });

/** The owner makes a key, and its holder signs in with it on another device. */
async function hire(t, owner, name, role) {
  await press(owner, "Add staff");
  await field(owner, "Name").fill(name);
  await field(owner, "Role").selectOption(role);
  await press(owner, "Add and show the key");
  await press(owner, "Copy");
  await sees(owner, "Copied.");
  const key = await owner.evaluate(() => navigator.clipboard.readText());
  await confirm(owner, "Done");
  const page = await newStranger(t, "/console/");
  await signIn(page, key);
  await sees(page.getByRole("banner"), name);
  return { page, key };
}

async function setUpAndPublish(page) {
  await goTo(page, "/new");
  await field(page, "Currency").selectOption("EUR");
  await field(page, "Checkout").selectOption("stripe");
  await fillIn(page, {
    Id: SALE.id,
    Title: "Winter drop",
    Starts: "2020-01-01T10:00",
    Ends: "2060-01-01T10:00",
    "Units for each buyer": "2",
    "Ships to": "DE",
    "Shipping rates": "Standard 4.90",
  });
  await press(page, "Upload a file");
  await field(page, "Export or spreadsheet").setInputFiles(csvFile(CATALOGUE));
  await sees(page, "2 products and 3 items");
  await press(page, "Save as a draft");
  await sees(page, "This is a draft");
  await openTab(page, "Checklist");
  await sees(page, "test key");
  await inspect(page, "drop-checklist");
  await press(page, "Publish");
  await confirm(page, "Publish the sale");
  await untilPublic(SALE, { title: "Winter drop" });
}

async function buyAndPay(quantities, token) {
  const buyer = token ?? (await buyerToken());
  const order = await buyLines(SALE, quantities, buyer);
  const { url } = await eventually(() =>
    asBuyer(buyer, "POST", `/api/orders/${order.id}/checkout`),
  );
  await stripeStandIn().pay(url, { name: "Test buyer", address: ADDRESS });
  await untilState(order, "paid");
  return order;
}

async function refundTheCap(page, order) {
  await search(page, EMAIL);
  await page.locator(`a[title="${order.id}"]`).click();
  await press(page, "Refund");
  await field(page, "What to refund").selectOption("part");
  await page.getByRole("dialog").getByLabel(/^Cap/).fill("1");
  await field(page, "Put the units back in stock").check();
  await inspect(page, "drop-refund");
  await confirm(page, "Make the refund");
  await sees(page.locator(".history li", { hasText: "partly refunded" }), "Help desk");
  await inspect(page, "drop-order");
}

async function shipFromThePackingList(page) {
  await goTo(page, `/sales/${SALE.id}/fulfilment`);
  await sees(page, "50 units for 50 paid orders");
  const packing = await readFile(await download(page, "Save the packing list"), "utf8");
  const [head, ...rows] = packing.trimEnd().split("\r\n");
  assert.ok(rows.every((row) => row.includes("Am Markt 1") && row.includes("01067")));
  const filledIn = rows.map((row, index) => row.replace(",,", `,DHL,0034${index}`));
  await field(page, "File").setInputFiles(csvFile([head, ...filledIn].join("\r\n")));
  await press(page, "Check the file");
  await press(page, "Ship 50 orders");
  await sees(page, "50 orders now shipped.");
}

test("a drop runs from the console, and its report agrees with the ledger", async (t) => {
  const permissions = ["clipboard-read", "clipboard-write"];
  const owner = await newOperator(t, "/staff", { permissions });
  const manager = await hire(t, owner, "Shop floor", "manager");
  const support = await hire(t, owner, "Help desk", "support");
  const warehouse = await hire(t, owner, "Packing table", "warehouse");
  await setUpAndPublish(manager.page);

  // Fifty buy every hoodie, and seven more come too late for an M.
  const token = await tokenWithEmail(EMAIL);
  const order = await buyAndPay({ "H-M": 1, CAP: 1 }, token);
  await many(29, () => buyAndPay({ "H-M": 1 }));
  await many(20, () => buyAndPay({ "H-L": 1 }));
  await many(7, async () => {
    const buyer = await buyerToken();
    const lines = [{ sku: "H-M", quantity: 1 }];
    const ask = () => asBuyer(buyer, "POST", `/api/sales/${SALE.id}/links`, { lines });
    await eventually(() => assert.rejects(ask, /sold_out/), 1000);
  });

  await refundTheCap(support.page, order);
  await eventually(async () => {
    const { payments } = await stripeStandIn().books();
    assert.equal(payments.find((payment) => payment.order === order.id).refunded, 3500);
  });

  await shipFromThePackingList(warehouse.page);
  assert.equal(await warehouse.page.getByRole("button", { name: "Pause" }).count(), 0);
  const pause = await warehouse.page.request.post(`/admin/sales/${SALE.id}/pause`, {
    headers: { authorization: `Bearer ${warehouse.key}` },
  });
  assert.equal(pause.status(), 403);

  const shopper = await newShopper(t, { token });
  await shopper.goto(`/orders/${order.id}`);
  await sees(shopper, "DHL");
  await shopper.locator('a[href$="tracking-id=00340"]').waitFor();
  assert.match((await mailbox.waitFor(EMAIL, /shipped/)).text, /tracking-id=00340\b/);

  const report = await eventually(async () => {
    const found = await admin("GET", `/admin/sales/${SALE.id}/report`);
    assert.equal(found.missed_out, 7);
    return found;
  });
  const figures = report.items.map(({ sku, sold, wanted_by }) => `${sku} ${sold} ${wanted_by}`);
  assert.deepEqual(figures, ["H-M 30 37", "H-L 20 20", "CAP 0 1"]);
  assert.equal(String(report.revenue), await sql("SELECT SUM(price * sold) FROM items"));
  assert.deepEqual((await admin("GET", `/admin/sales/${SALE.id}/audit`)).problems, []);
  await openTab(manager.page, "Report");
  await sees(manager.page, "€6,035.00 less €35.00 refunded");
  await inspect(manager.page, "drop-report");

  await goTo(manager.page, "/activity");
  await sees(manager.page, "Packing table");
  await inspect(manager.page, "drop-activity");
});
