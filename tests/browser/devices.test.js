// The server's word outranks what a browser remembers.
import assert from "node:assert/strict";
import { suite, test } from "node:test";
import { inspect } from "./inspect.js";
import {
  button,
  endFaults,
  link,
  newShopper,
  nudge,
  openAndBuy,
  radio,
  refuse,
  see,
  seeNo,
  seePlace,
  withholdStanding,
} from "./shopper.js";
import {
  admin,
  buy,
  buyerToken,
  createSale,
  entriesOf,
  inSeconds,
  joinWaitlist,
  sideBySide,
  sizes,
  untilPublic,
} from "./stack.js";

/** A buyer, and a device of theirs that has seen nothing yet. */
async function onNewDevice(t, fields) {
  const token = await buyerToken();
  const [sale, page] = await Promise.all([createSale(fields), newShopper(t, { token })]);
  return { token, sale, page, open: () => page.goto(`/sales/${sale.id}`) };
}

suite("a second device", sideBySide(3), () => {
  test("shows a winner their order, and follows what the first device does", async (t) => {
    const { token, sale, page, open } = await onNewDevice(t, { items: sizes({ 42: 1 }) });
    const order = await buy(sale, token, "42");
    await untilPublic(sale, { status: "sold_out" });
    await open();
    await link(page, "Pay €99.00").waitFor();
    assert.equal(await button(page, "Sold out for now").count(), 0);
    await admin("POST", `/admin/orders/${order.id}/pay`, { payment_id: order.id });
    await see(page, "It is yours");
  });

  test("that was open all along learns of the win by itself", async (t) => {
    const { token, sale, page, open } = await onNewDevice(t, { items: sizes({ 42: 1 }) });
    await open();
    await button(page, "Buy now").waitFor();
    await buy(sale, token, "42");
    await see(page, "You got it!");
  });

  test("shows a waiter their place, and then their turn", async (t) => {
    const { token, sale, page, open } = await onNewDevice(t, {
      waitlist: true,
      items: sizes({ 42: 1 }),
    });
    const order = await buy(sale, await buyerToken(), "42");
    await joinWaitlist(sale, token, "42");
    await open();
    await seePlace(page, 1);
    assert.equal(await button(page, "Join the waitlist").count(), 0);
    await admin("POST", `/admin/orders/${order.id}/cancel`);
    await see(page, "It is your turn!");
  });

  test("shows a draw's winner their order", async (t) => {
    const { token, sale, page, open } = await onNewDevice(t, {
      mode: "draw",
      ends_at: inSeconds(12),
    });
    await buy(sale, token, "runner");
    await untilPublic(sale, { draw: { phase: "decided" } });
    await open();
    await see(page, "You won the draw!");
    await seeNo(page, "The draw is over");
  });

  test("that enters a draw again with another size is told which entry stands", async (t) => {
    const { token, sale, page, open } = await onNewDevice(t, {
      mode: "draw",
      items: sizes({ 41: 1, 42: 1 }),
    });
    await withholdStanding(page);
    await open();
    await see(page, "Entry is free, and cannot be changed.");
    await radio(page, /^Size 42/).check();
    await buy(sale, token, "41");
    await button(page, "Enter the draw").click();
    await see(page, "an entry cannot be changed. Your new choice did not go through: Size 42.");
    await see(page, "1 × Size 41");
    await inspect(page, "draw-entered-before");
    assert.equal((await entriesOf(sale)).length, 1);
  });

  test("never shows a cancelled order beside a newer one, or a newer place", async (t) => {
    const { token, sale, page, open } = await onNewDevice(t, {
      waitlist: true,
      items: sizes({ 41: 0, 42: 5 }),
    });
    await open();
    await radio(page, /^Size 42/).check();
    await button(page, "Buy now").click();
    await button(page, "Cancel order").click();
    await button(page, "Yes, cancel it").click();
    await see(page, "Order cancelled");

    await joinWaitlist(sale, token, "41");
    await page.reload();
    await seePlace(page, 1);
    await seeNo(page, "Order cancelled");
    await buy(sale, token, "42");
    await page.reload();
    await see(page, "You got it!");
    await seeNo(page, "Order cancelled");
  });

  test("says so while it cannot learn what the shopper has", async (t) => {
    const { sale, page } = await onNewDevice(t);
    await openAndBuy(page, sale);
    await see(page, "You got it!");
    await page.route(/\/mine/, (route) => refuse(route, 503, "busy"));
    await nudge(page);
    await see(page, "this may be out of date");
    await page.reload();
    await see(page, "Any order or place that you have here cannot be shown yet.");
    await inspect(page, "standing-unknown");
    await endFaults(page);
    await see(page, "You got it!");
    await seeNo(page, "keeps trying");
  });
});
