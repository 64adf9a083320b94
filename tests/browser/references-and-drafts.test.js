// A refusal's reference, and a draft's preview.
import assert from "node:assert/strict";
import { suite, test } from "node:test";
import { inspect } from "./inspect.js";
import {
  amend,
  button,
  newShopper,
  newVisitor,
  openAndBuy,
  radio,
  record,
  see,
  seeNo,
} from "./shopper.js";
import {
  admin,
  asBuyer,
  buyerToken,
  createSale,
  edgeUrl,
  eventually,
  inSeconds,
  placeOrder,
  sideBySide,
  sizes,
  unique,
} from "./stack.js";

/** Copies the reference on show as a shopper would, and gives what support is told of it. */
async function askSupport(page, buyer) {
  await page.locator(".reference code").filter({ visible: true }).click();
  const copied = await page.evaluate(() => getSelection().toString());
  assert.match(copied, /^\w{4}(-\w{4}){4}$/);
  return admin("GET", `/admin/references/${copied}?buyer=${buyer}`);
}

suite("a refusal's reference", sideBySide(2), () => {
  for (const [mode, action, locale, label] of [
    ["first_come", /^(link|buy)$/, "en-US", "Reference for support:"],
    ["waiting_room", /^room$/, "de-DE", "Referenz für den Support:"],
  ]) {
    test(`a blocked shopper can quote one, in a ${mode} sale`, async (t) => {
      const id = unique("buyer");
      const sale = await createSale({ mode });
      await admin("POST", `/admin/sales/${sale.id}/block`, { buyers: [id] });
      const token = await buyerToken({ id });
      const page = await newShopper(t, { token, locale, viewport: { width: 320, height: 640 } });
      if (mode === "first_come") {
        await openAndBuy(page, sale);
      } else {
        const join = () => asBuyer(token, "POST", `/api/sales/${sale.id}/room`, {});
        await eventually(() => assert.rejects(join, /forbidden/), 1000);
        await page.goto(`/sales/${sale.id}`);
      }

      await see(page, label);
      const told = await askSupport(page, id);
      assert.partialDeepStrictEqual(told, { sale: sale.id, is_this_buyer: true });
      assert.match(told.action, action);
      assert.match(told.why, /blocked/);
      await inspect(page, `reference-${mode}`);
    });
  }

  test("it goes with its refusal, when the shopper chooses something else", async (t) => {
    const id = unique("buyer");
    const sale = await createSale({ items: sizes({ 41: 0, 42: 5 }) });
    const page = await newShopper(t, { token: await buyerToken({ id }) });
    await amend(page, `/api/sales/${sale.id}`, ({ items }) => ({
      items: items.map((item) => ({ ...item, available: 5 })),
    }));
    await page.goto(`/sales/${sale.id}`);
    await radio(page, /Size 41/).check();
    await button(page, "Buy now").click();
    assert.equal((await askSupport(page, id)).code, "sold_out");
    await radio(page, /Size 42/).check();
    await seeNo(page, "Reference for support:");
  });

  test("another account's order and a failed login have one", async (t) => {
    const id = unique("buyer");
    const order = await placeOrder(await createSale());
    const page = await newShopper(t, { token: await buyerToken({ id }) });
    await page.goto(`/orders/${order.id}`);
    assert.equal((await askSupport(page, id)).action, "show_order");
    await inspect(page, "reference-order");

    await page.goto(`data:text/html,<form method=post action=${edgeUrl}/session><button>Go`);
    await button(page, "Go").click();
    await see(page, "That login did not work");
    assert.equal((await askSupport(page, id)).action, "shop_sign_in");
    await inspect(page, "reference-login");
  });
});

suite("a draft", sideBySide(2), () => {
  for (const [mode, startsIn] of [
    ["first_come", -60],
    ["draw", 600],
    ["waiting_room", 600],
  ]) {
    test(`the preview of a ${mode} sale is its page, with nothing to buy`, async (t) => {
      const id = unique("draft");
      await admin("POST", "/admin/sales", {
        id,
        mode,
        draft: true,
        listed: false,
        title: "Winter boots",
        description: "Lined with wool.",
        currency: "EUR",
        starts_at: inSeconds(startsIn),
        ends_at: inSeconds(3600),
        items: sizes({ 41: 3, 42: 5 }),
      });
      const { path } = await admin("GET", `/admin/sales/${id}/preview`);
      await eventually(async () => assert.ok((await fetch(`${edgeUrl}/api${path}`)).ok));
      const page = await (mode === "draw" ? newVisitor(t) : newShopper(t));
      const personal = record(page, /\/(links|mine|room|reminder|waitlist)$/);

      await page.goto(path);
      await see(page, "Preview. Shoppers cannot see this sale yet");
      await see(page, "Lined with wool.");
      await radio(page, /Size 42/).check();
      await button(page, "Preview only").click({ force: true });
      await inspect(page, `preview-${mode}`);
      assert.deepEqual(personal, []);

      await page.goto(`/sales/${id}`);
      await see(page, "This sale is not here");
      await admin("PATCH", `/admin/sales/${id}`, { draft: false });
      await eventually(async () => assert.ok((await fetch(`${edgeUrl}/api/sales/${id}`)).ok));
      await page.reload();
      await see(page, "Lined with wool.");
      await seeNo(page, "Preview");
    });
  }
});
