import assert from "node:assert/strict";
import { suite, test } from "node:test";
import { inspect } from "./inspect.js";
import {
  button,
  link,
  loseReply,
  newShopper,
  nextTick,
  record,
  recordForwarded,
  see,
  seePlace,
} from "./shopper.js";
import {
  admin,
  asBuyer,
  buyerToken,
  createSale,
  entriesOf,
  placeOrder,
  sideBySide,
  unique,
  untilPublic,
} from "./stack.js";
import { tokens } from "./turnstile.js";

/** A sale whose one unit is held. */
async function soldOutSale(fields) {
  const sale = await createSale({
    waitlist: true,
    items: [{ sku: "one", name: "Trail runner", price: 9900, stock: 1 }],
    ...fields,
  });
  const order = await placeOrder(sale);
  await untilPublic(sale, { waitlist_open: true });
  return { sale, order };
}

async function join(page, sale) {
  await page.goto(`/sales/${sale.id}`);
  await button(page, "Join the waitlist").click();
  await see(page, "You are on the waitlist");
}

suite("a waitlist", sideBySide(3), () => {
  test("a full queue takes no more, one leaves, and the next is offered the unit", async (t) => {
    const [{ sale, order }, first, second, late] = await Promise.all([
      soldOutSale({ waitlist_size: 2 }),
      newShopper(t),
      newShopper(t),
      newShopper(t),
    ]);
    const lateReads = recordForwarded(late);
    await late.goto(`/sales/${sale.id}`);
    await button(late, "Join the waitlist").waitFor();
    await inspect(late, "waitlist-open");
    await join(first, sale);
    await join(second, sale);
    await seePlace(second, 2);
    await inspect(second, "waitlist-waiting");
    assert.ok(await button(late, "The waitlist is full").isDisabled());
    await inspect(late, "waitlist-full");
    assert.deepEqual(lateReads, []);

    await button(first, "Leave the queue").click();
    await button(first, "Yes, leave").click();
    await see(first, "You left the queue");
    await inspect(first, "waitlist-left");
    await seePlace(second, 1);
    await button(first, "Back to the sale").click();
    await button(first, "Join the waitlist").click();
    await seePlace(first, 2);

    await admin("POST", `/admin/orders/${order.id}/cancel`);
    await see(second, "It is your turn!");
    await link(second, "Pay €99.00").waitFor();
    await inspect(second, "waitlist-offered");
    await seePlace(first, 1);
    assert.deepEqual((await entriesOf(sale)).map((entry) => entry.state).sort(), [
      "left",
      "waiting",
      "won",
    ]);
  });

  test("a lost reply joins once, only news rereads a place, and the close ends it", async (t) => {
    const [{ sale, order }, page] = await Promise.all([soldOutSale(), newShopper(t)]);
    await page.route(/\/waitlist$/, loseReply, { times: 1 });
    await join(page, sale);
    assert.equal((await entriesOf(sale)).length, 1);

    await page.reload();
    await seePlace(page, 1);
    const reads = record(page, /\/mine$/);
    await asBuyer(await buyerToken(), "POST", `/api/sales/${sale.id}/waitlist`, {
      lines: [{ sku: "one", quantity: 1 }],
    });
    await untilPublic(sale, { waiting: 2 });
    await page.waitForResponse(
      async (answer) => answer.url().endsWith(sale.id) && (await answer.json()).waiting === 2,
    );
    await nextTick(page);
    assert.deepEqual(reads, []);

    await admin("POST", `/admin/orders/${order.id}/pay`, { payment_id: unique("payment") });
    await admin("POST", `/admin/sales/${sale.id}/close`);
    await see(page, "Your turn did not come");
    await inspect(page, "waitlist-closed");
  });

  test("a join for the last place is found, though its retry hears of a full queue", async (t) => {
    const [{ sale }, page] = await Promise.all([soldOutSale({ waitlist_size: 1 }), newShopper(t)]);
    const loseUntilFull = async (route) => {
      await route.fetch();
      await untilPublic(sale, { waitlist_open: false });
      await route.abort();
    };
    await page.route(/\/waitlist$/, loseUntilFull, { times: 1 });
    await join(page, sale);
    await seePlace(page, 1);
    assert.equal(await page.getByText("waitlist is full").filter({ visible: true }).count(), 0);
  });

  test("a place taken behind a bot check shows under My orders on another device", async (t) => {
    const token = await buyerToken();
    const [{ sale }, phone, laptop] = await Promise.all([
      soldOutSale(),
      newShopper(t, { token }),
      newShopper(t, { token }),
    ]);
    await admin("PATCH", `/admin/sales/${sale.id}`, { turnstile: true });
    await untilPublic(sale, { turnstile: true });
    await join(phone, sale);
    assert.ok([...tokens.values()].some(({ checks }) => checks));

    await laptop.goto("/orders");
    await see(laptop, "Place 1");
    await link(laptop, sale.title).click();
    await seePlace(laptop, 1);
  });
});
