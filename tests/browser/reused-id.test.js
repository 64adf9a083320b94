// A sale is deleted, and another is made with its id. The browser has kept things under that id.
import assert from "node:assert/strict";
import { suite, test } from "node:test";
import { button, endFaults, loseReply, newShopper, nudge, record, see } from "./shopper.js";
import {
  admin,
  createSale,
  entriesOf,
  eventually,
  ordersOf,
  sideBySide,
  untilPublic,
} from "./stack.js";

const BUY = /\/buy\//;
const TITLE = "The real thing";

async function replace(sale) {
  await admin("DELETE", `/admin/sales/${sale.id}`);
  await admin("POST", "/admin/sales", { ...sale, title: TITLE });
  await untilPublic(sale, { title: TITLE });
}

async function enter(page) {
  await button(page, "Enter the draw").click();
  await see(page, "You are in the draw");
}

/** Leaves only what the first release's pages would have stored. */
const storeAsReleased = (page) =>
  page.evaluate(() => {
    for (const key of Object.keys(sessionStorage))
      if (key.startsWith("created ")) sessionStorage.removeItem(key);
  });

suite("an id that is used again", sideBySide(2), () => {
  test("an entry counts in its draw and not the next", async (t) => {
    const [sale, page] = await Promise.all([createSale({ mode: "draw" }), newShopper(t)]);
    await page.goto(`/sales/${sale.id}`);
    await enter(page);
    await page.goto("/");
    await replace(sale);
    await page.goto(`/sales/${sale.id}`);
    await enter(page);
    assert.equal((await entriesOf(sale)).length, 1);
  });

  test("a tab that stayed open starts afresh", async (t) => {
    const [sale, page] = await Promise.all([createSale({ mode: "draw" }), newShopper(t)]);
    await page.goto(`/sales/${sale.id}`);
    await enter(page);
    await replace(sale);
    await nudge(page).catch(() => "It is reloading already.");
    await see(page, TITLE);
    await enter(page);
    assert.equal((await entriesOf(sale)).length, 1);
  });

  test("a link that had no answer is not sent in the new sale", async (t) => {
    const [sale, page] = await Promise.all([createSale(), newShopper(t)]);
    await page.route(BUY, loseReply);
    await page.goto(`/sales/${sale.id}`);
    await button(page, "Buy now").click();
    await eventually(async () => assert.equal((await ordersOf(sale)).length, 1));
    const [old] = await ordersOf(sale);
    const sent = record(page, BUY);
    await eventually(async () => assert.ok(sent.length));
    await page.goto("/");
    await endFaults(page);
    const [oldLink] = sent.splice(0);

    await replace(sale);
    await page.goto(`/sales/${sale.id}`);
    await button(page, "Buy now").click();
    await see(page, "You got it!");
    assert.ok(!sent.includes(oldLink));
    assert.notEqual((await ordersOf(sale))[0].id, old.id);
  });

  test("the basket and the count of renewals last as long as their sale", async (t) => {
    const items = ["41", "42"].map((size) => ({
      sku: size,
      name: `Size ${size}`,
      price: 9900,
      stock: 5,
    }));
    const [sale, page] = await Promise.all([createSale({ items }), newShopper(t)]);
    const size = page.getByRole("radio", { name: "Size 42" });
    const renewals = `renewed ${sale.id} ${sale.starts_at} buyer`;
    await page.goto(`/sales/${sale.id}`);
    await size.check();
    await page.evaluate((key) => sessionStorage.setItem(key, "2"), renewals);
    await storeAsReleased(page);
    await page.reload();
    assert.ok(await size.isChecked());

    await page.goto("/");
    await replace(sale);
    await page.goto(`/sales/${sale.id}`);
    assert.ok(!(await size.isChecked()));
    assert.equal(await page.evaluate((key) => sessionStorage.getItem(key), renewals), null);
  });
});
