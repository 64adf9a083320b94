// A sale's Report tab, and what each role sees of a sale.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import {
  download,
  field,
  goTo,
  inspect,
  newMember,
  newOperator,
  openTab,
  PHONE_AT_NIGHT,
  press,
  sees,
} from "./console-operator.js";
import { admin, buy, buyerToken, createSale, inSeconds, placeOrder, unique } from "./stack.js";

const variant = (colour, size, stock) => ({
  sku: `${colour}-${size}`,
  name: `Hoodie, ${colour}, ${size}`,
  price: 12_000,
  stock,
  product: "hoodie",
  options: { Colour: colour, Size: size },
});
const hoodies = (items) => createSale({ products: [{ id: "hoodie", name: "Hoodie" }], items });

const headline = (page, name) =>
  page.locator(".headlines > div", { hasText: name }).locator("dd").allTextContents();

test("the report shows the ledger's figures, labels its estimates, and is saved", async (t) => {
  const sale = await hoodies([variant("Black", "M", 1), variant("Sand", "M", 3)]);
  const orders = [];
  for (const sku of ["Black-M", "Sand-M", "Sand-M"]) {
    orders.push(await buy(sale, await buyerToken(), sku));
  }
  for (const { id } of orders) {
    await admin("POST", `/admin/orders/${id}/pay`, { payment_id: unique("payment") });
  }
  await admin("POST", `/admin/orders/${orders[2].id}/refund`, { restock: true });

  const page = await newOperator(t, `/sales/${sale.id}/report`);
  await sees(page, "Revenue over time");
  assert.deepEqual(await headline(page, "Revenue"), ["€240.00", "€360.00 less €120.00 refunded"]);
  assert.deepEqual(await headline(page, "Sell-through"), ["50%", "2 of 4 units sold"]);
  assert.deepEqual(await headline(page, "Holds paid"), ["100%", "3 of 3 holds"]);
  await sees(page.locator(".headlines > div", { hasText: "Missed out" }), "Estimate");
  await page.getByRole("img", { name: "Revenue rose to €240.00" }).waitFor();
  const cells = await page.locator('tr[data-key="Sand-M"] td.number').allTextContents();
  assert.deepEqual(cells.slice(1), ["3", "1", "1", "33.3%", "–", "€120.00"]);
  await inspect(page, "studio-report");

  await field(page, "Compare by").selectOption({ label: "Size" });
  assert.match(await page.locator(".demand").textContent(), /^MWanted≈ \dMade4Sold2$/);

  await field(page, "Format").selectOption(";");
  const sheet = await readFile(await download(page, "Download the report"), "utf8");
  assert.match(sheet, /Sand-M;.*120,00/);
});

test("a report of hundreds of items and no orders stays short", async (t) => {
  const items = Array.from({ length: 300 }, (_, size) => variant("Black", String(size), null));
  const sale = await hoodies(items);
  const page = await newOperator(t, `/sales/${sale.id}/report`, PHONE_AT_NIGHT);
  await sees(page, "There are no orders yet");
  assert.doesNotMatch(await page.locator("main").innerText(), /NaN|null|undefined/);
  await sees(page, "12 of 300");
  await press(page, "Show more");
  await sees(page, "60 of 300");
  await page.getByLabel("Filter by name or SKU").fill("black-299");
  assert.deepEqual(await page.locator("tbody code").allTextContents(), ["Black-299"]);
});

const FOR_ALL = ["Live", "Items", "Checklist", "Waitlist", "Fulfilment", "Report", "Audit"];

for (const [role, ownTabs] of Object.entries({
  viewer: [],
  warehouse: ["Orders"],
  support: ["Orders", "Blocked"],
})) {
  test(`the role ${role} is offered nothing of a sale that it would be refused`, async (t) => {
    const sale = await createSale({ waitlist: true });
    const upcoming = await createSale({ mode: "waiting_room", starts_at: inSeconds(3000) });
    const buyer = unique("buyer");
    await placeOrder(sale, await buyerToken({ id: buyer }));
    await admin("POST", `/admin/sales/${sale.id}/block`, { buyers: [buyer] });

    const { page } = await newMember(t, role, "/");
    const refused = [];
    page.on("response", (answer) => answer.status() === 403 && refused.push(answer.url()));
    await goTo(page, `/sales/${sale.id}`);
    const tabs = page.getByRole("navigation", { name: "Sale" }).getByRole("link");
    await tabs.first().waitFor();
    const names = await tabs.allTextContents();
    assert.deepEqual(names.toSorted(), [...FOR_ALL, ...ownTabs].sort());

    const changes =
      /^(Copy|Pause|Close|Delete|Unpublish|Edit|Restock|Remove|Add|Block|Unblock|Set)\b/;
    async function checkView() {
      const offered = await page.locator("main :is(button, .button):visible").allTextContents();
      assert.deepEqual(
        offered.filter((label) => changes.test(label)),
        [],
      );
      if (role === "viewer") assert.ok(!(await page.content()).includes(buyer));
    }
    for (const name of names) {
      await openTab(page, name);
      await checkView();
    }
    await goTo(page, `/sales/${upcoming.id}/line`);
    await sees(page, "The line by item");
    await checkView();
    await openTab(page, "Items");
    await checkView();

    await goTo(page, `/sales/${upcoming.id}/settings`);
    await sees(page, "not for your role");
    assert.deepEqual(refused, []);
  });
}
