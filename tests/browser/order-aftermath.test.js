// What a shopper sees of an order after paying: its parcel, and what was refunded.
import assert from "node:assert/strict";
import { suite, test } from "node:test";
import { inspect } from "./inspect.js";
import { amend, link, newShopper, nudge, see, seeNo } from "./shopper.js";
import {
  admin,
  asBuyer,
  buyerToken,
  createSale,
  eventually,
  setting,
  sideBySide,
  unique,
} from "./stack.js";

/** Three tees and a cap, paid. @param {string} token */
async function paidOrder(token) {
  const sale = await createSale({
    limit_per_buyer: 4,
    items: [
      { sku: "tee", name: "Harbour Tee", price: 4500, stock: 5 },
      { sku: "cap", name: "Harbour Cap", price: 3500, stock: 5 },
    ],
  });
  const lines = [
    { sku: "tee", quantity: 3 },
    { sku: "cap", quantity: 1 },
  ];
  const ask = () => asBuyer(token, "POST", `/api/sales/${sale.id}/links`, { lines });
  const { url, order_id } = await eventually(ask, 1000);
  await eventually(async () => assert.equal((await asBuyer(token, "POST", url)).state, "held"));
  return admin("POST", `/admin/orders/${order_id}/pay`, { payment_id: unique("payment") });
}

async function refund(order, lines) {
  const response = await fetch(
    `${setting("DOORBUSTER_ADMIN_URL")}/admin/orders/${order.id}/refund`,
    {
      method: "POST",
      headers: {
        authorization: `Bearer ${setting("DOORBUSTER_ADMIN_KEY")}`,
        "content-type": "application/json",
        "idempotency-key": unique("refund"),
      },
      body: JSON.stringify({ restock: false, lines }),
    },
  );
  assert.ok(response.ok, await response.text());
}

const ship = (order, details) => admin("POST", `/admin/orders/${order.id}/ship`, details);

suite("a paid order", sideBySide(2), () => {
  test("its page and the list show the parcel and each refunded line", async (t) => {
    const token = await buyerToken();
    const order = await paidOrder(token);
    const page = await newShopper(t, { token, viewport: { width: 320, height: 640 } });
    await page.goto(`/orders/${order.id}`);
    await see(page, "It is yours");

    const tracking_url = "https://carrier.example/track?n=00340434161094042557";
    await refund(order, [{ sku: "tee", quantity: 2 }]);
    await ship(order, {
      carrier: "<b>DHL</b>",
      tracking_number: "00340434161094042557",
      tracking_url,
    });
    await nudge(page);
    for (const name of ["order-aftermath", "orders-aftermath"]) {
      await see(page, "Carrier: <b>DHL</b>");
      await see(page, "Tracking number: 00340434161094042557");
      await see(page, /^Refunded · 2 × Harbour Tee\s*€90\.00$/);
      const track = link(page, "Track the parcel");
      assert.equal(await track.getAttribute("href"), tracking_url);
      // In the list, the link that covers the card must not cover this one.
      await track.click({ trial: true });
      await inspect(page, name);
      await page.goto("/orders");
    }

    await refund(order);
    await page.goto(`/orders/${order.id}`);
    await see(page, /^Refunded in all\s*€170\.00$/);
    await inspect(page, "order-all-refunded");
  });

  test("a parcel shows only what is known, and links only to the web", async (t) => {
    const token = await buyerToken();
    const order = await paidOrder(token);
    await ship(order, {});
    const page = await newShopper(t, { token });
    await page.goto(`/orders/${order.id}`);
    await see(page, "On its way");
    await seeNo(page, /Carrier|Track/);

    const shipment = { carrier: null, tracking_number: "007", tracking_url: "javascript:void 0" };
    await amend(page, `/api/orders/${order.id}`, () => ({ shipment }));
    await page.reload();
    await see(page, "Tracking number: 007");
    await seeNo(page, /Carrier|Track the parcel/);
  });
});
