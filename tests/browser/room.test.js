// A waiting room: the wait, the turn, and what follows a sell-out.
import assert from "node:assert/strict";
import { suite, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { createDrop } from "./drop.js";
import { inspect } from "./inspect.js";
import {
  arm,
  ARM,
  ARMED,
  buyAtTurn,
  choose,
  createHeldRoom,
  createRoom,
  joinCrowd,
  joinThrong,
  pause,
  recordRoom,
  resume,
  ROOM,
  seePlaceInLine,
  setHidden,
  shopperInLine,
} from "./room.js";
import {
  amend,
  button,
  endFaults,
  link,
  logInAtShop,
  newShopper,
  newVisitor,
  nudge,
  radio,
  record,
  recordForwarded,
  refuse,
  see,
  seeNo,
} from "./shopper.js";
import { admin, buyerToken, eventually, inSeconds, ordersOf, sideBySide, unique } from "./stack.js";
import { tokens } from "./turnstile.js";

const LINKS = /\/links$/;

suite("a waiting room", sideBySide(3), () => {
  test("one shopper moves up and has the order with no touch, and one is told early", async (t) => {
    const sale = await createHeldRoom({ 41: 30, 42: 1 }, { admit_per_minute: 90 });
    const ahead = await joinCrowd(sale, 18);
    const lucky = await shopperInLine(t, sale, "41");
    await joinThrong(sale, 15);
    const late = await shopperInLine(t, sale, "42");
    const forwarded = recordForwarded(late);

    await seePlaceInLine(lucky, 19);
    await see(lucky, "Size 41: likely to last until your turn.");
    await inspect(lucky, "room-waiting");
    await arm(lucky);
    await see(late, "Size 42: unlikely to last until your turn. You can choose something else");
    await inspect(late, "room-unlikely");

    await resume(sale);
    const bought = ahead.map((buyer, index) => buyAtTurn(sale, buyer, index ? "41" : "42"));
    await see(lucky, /^Your placeabout (1[0-8]|\d)$/);
    await see(late, "Size 42 · Sold out for now");
    await inspect(late, "room-sold-out");
    await choose(late, "41");
    await see(late, "You are in line");
    await Promise.all(bought);
    await see(lucky, "You got it!");
    assert.equal((await ordersOf(sale)).length, 19);
    assert.deepEqual(forwarded, []);

    const asked = recordRoom(lucky);
    await sleep(2500);
    assert.deepEqual(asked, []);
  });

  test("the room opens, the sale starts, and a basket is bought at once", async (t) => {
    const page = await newShopper(t);
    const sale = await createDrop({
      mode: "waiting_room",
      room_opens_at: inSeconds(1800),
      starts_at: inSeconds(2400),
    });
    const asked = recordRoom(page);
    await page.goto(`/sales/${sale.id}`);
    await see(page, "The waiting room opens on");
    await see(page, "coming early or reloading gains nothing");
    await link(page, "Harbour Hoodie").click();
    await radio(page, "M").check();
    await button(page, "Add to basket").click();
    await arm(page);
    await inspect(page, "room-closed");
    assert.deepEqual(asked, []);

    await admin("PATCH", `/admin/sales/${sale.id}`, { room_opens_at: inSeconds(-1) });
    await eventually(async () => {
      await nudge(page);
      assert.ok(asked.length);
    }, 1000);
    await see(page, "You are in the waiting room");
    await seeNo(page, "Continue on another device");
    await link(page, "Harbour Tee").click();
    await radio(page, "L").check();
    await button(page, "Add to basket").click();
    await inspect(page, "room-before-start");

    await admin("PATCH", `/admin/sales/${sale.id}`, { starts_at: inSeconds(2) });
    await see(page, "You got it!");
    const [{ lines }] = await ordersOf(sale);
    assert.deepEqual(lines.map(({ sku }) => sku).sort(), ["hoodie-black-M", "tee-white-L"]);
  });

  test("in a shop window, the place stays beside a phone's button", async (t) => {
    const sale = await createDrop({ mode: "waiting_room", limit_per_buyer: 1 });
    await pause(sale);
    await joinCrowd(sale, 2);
    const page = await newVisitor(t);
    await page.goto(`/sales/${sale.id}`);
    await page.getByRole("main").getByRole("link", { name: "Log in", exact: true }).click();
    await logInAtShop(page);
    await link(page, "Harbour Hoodie").click();
    await radio(page, "M").check();
    await arm(page);
    await see(page, "Your place · about 3");
    await inspect(page, "room-window");
    await radio(page, "L").check();
    await resume(sale);
    await see(page, "You got it!");
    assert.equal((await ordersOf(sale))[0].lines[0].sku, "hoodie-black-L");
  });

  test("two tabs buy once, and neither a reload nor cancelling buys again", async (t) => {
    const sale = await createHeldRoom({ 41: 9 }, { limit_per_buyer: 3 });
    const page = await newShopper(t);
    await page.goto(`/sales/${sale.id}`);
    await arm(page);
    await button(page, "Do not buy for me").click();
    await arm(page);
    await page.reload();
    await button(page, ARMED).waitFor();
    const second = await page.context().newPage();
    await second.goto(`/sales/${sale.id}`);
    await button(second, ARMED).waitFor();

    await resume(sale);
    await see(page, "You got it!");
    await page.reload();
    await see(second, "You got it!");
    await button(page, "Cancel order").click();
    await button(page, "Yes, cancel it").click();
    await see(page, "Order cancelled");
    await button(page, "Buy again").click();
    await see(page, "It is your turn!");
    await inspect(page, "room-called");
    assert.equal((await ordersOf(sale)).length, 1);

    // A link that returned units have voided is asked for again.
    await page.route(/\/buy\//, (route) => refuse(route, 410, "link_expired"), { times: 1 });
    await button(page, "Buy now").click();
    await see(page, "You got it!");
    assert.equal((await ordersOf(sale)).length, 2);
  });

  test("a phone that slept through its turn buys as it wakes", async (t) => {
    const sale = await createHeldRoom({ 41: 3, 42: 3 });
    const page = await shopperInLine(t, sale, "41");
    await arm(page);
    const [behind] = await joinCrowd(sale, 1);
    // Its last request never comes back.
    const asleep = Promise.withResolvers();
    await page.route(ROOM, asleep.resolve, { times: 1 });
    await page.route(LINKS, (route) => route.abort());
    await setHidden(page, true);
    await asleep.promise;

    await resume(sale);
    await buyAtTurn(sale, behind, "41");
    assert.equal((await ordersOf(sale)).length, 1);
    await page.unroute(LINKS);
    await setHidden(page, false);
    await see(page, "You got it!");
  });

  test("a hidden tab that is called in a pause buys after it", async (t) => {
    const sale = await createRoom({ 41: 3, 42: 3 });
    const page = await newShopper(t);
    await page.goto(`/sales/${sale.id}`);
    await choose(page, "42");
    await button(page, "Buy now").waitFor();
    await pause(sale);
    await see(page, "The shop has paused the sale.");
    await arm(page);
    await inspect(page, "room-paused");
    await setHidden(page, true);
    const links = record(page, LINKS);
    await sleep(2500);
    assert.deepEqual(links, []);

    await resume(sale);
    await see(page, "You got it!");
  });

  test("those who were near get the waitlist, and a freed unit goes by the line", async (t) => {
    const sale = await createHeldRoom({ 41: 1, 42: 0 }, { waitlist: true });
    const [winner] = await joinCrowd(sale, 1);
    const first = await shopperInLine(t, sale, "41");
    const second = await shopperInLine(t, sale, "41");
    await joinThrong(sale, 15);
    const far = await shopperInLine(t, sale, "41");
    await resume(sale);
    const order = await buyAtTurn(sale, winner, "41");

    await see(far, "The waitlist is only for those who were near the front.");
    await button(far, ARM).waitFor();
    await see(second, "Units that come back go to the waitlist first");
    await seeNo(second, "e-mail");
    for (const page of [second, first]) {
      await button(page, "Join the waitlist").waitFor();
      if (page === first) await inspect(page, "room-waitlist");
      await button(page, "Join the waitlist").click();
      await see(page, "You are on the waitlist");
    }
    await admin("POST", `/admin/orders/${order.id}/cancel`);
    await see(first, "It is held for you.");
    await see(second, "You are on the waitlist");
  });

  test("a page that waits on through a sell-out buys the unit that comes back", async (t) => {
    const sale = await createHeldRoom({ 41: 1, 42: 0 });
    const [winner] = await joinCrowd(sale, 1);
    const page = await shopperInLine(t, sale, "41");
    await resume(sale);
    const order = await buyAtTurn(sale, winner, "41");
    await see(page, "Unpaid orders may come back");
    await arm(page);
    await admin("POST", `/admin/orders/${order.id}/cancel`);
    await see(page, "You got it!");
  });

  test("the waitlist's mail is promised only where it can be sent", async (t) => {
    const sale = await createRoom({ 41: 1 });
    const page = await newShopper(t);
    await amend(page, `/api/sales/${sale.id}/room`, () => ({ state: "sold_out", waitlist: true }));
    await amend(page, "/api/shop", () => ({ sign_in: { email: true } }));
    await page.goto(`/sales/${sale.id}`);
    await see(page, /Joining is free\.$/);
    await amend(page, "/api/me", () => ({ email: "ada@example.com" }));
    await page.reload();
    await see(page, "You get an e-mail if one is yours.");
    await endFaults(page);
  });

  test("Turnstile is passed once, on joining, and a failure can be tried again", async (t) => {
    const sale = await createHeldRoom({ 41: 3 }, { turnstile: true });
    const page = await newShopper(t);
    await page.addInitScript(() => (window.standIn = "error"));
    const asked = recordRoom(page);
    await page.goto(`/sales/${sale.id}`);
    await see(page, "The check against bots could not run.");
    await inspect(page, "room-check-failed");
    await page.evaluate(() => (window.standIn = "pass"));
    await button(page, "Try again").click();
    await see(page, "You are in line");

    const scripts = record(page, /\/turnstile\//);
    await page.reload();
    await arm(page);
    await resume(sale);
    await see(page, "You got it!");
    const checks = asked.flatMap((body) => tokens.get(body.turnstile_token)?.checks ?? []);
    assert.deepEqual([checks, scripts], [[1], []]);
  });

  test("members go first, the public wait for their start, and a blocked buyer is told", async (t) => {
    const blockedId = unique("blocked");
    const [sale, member, outsider, blocked] = await Promise.all([
      createRoom({ 41: 3 }, { invited_group: "members", public_from: inSeconds(1800) }),
      newShopper(t, { token: await buyerToken({ groups: ["members"] }) }),
      newShopper(t),
      newShopper(t, { token: await buyerToken({ id: blockedId }) }),
    ]);
    await admin("POST", `/admin/sales/${sale.id}/block`, { buyers: [blockedId] });
    await outsider.goto(`/sales/${sale.id}`);
    await see(outsider, "You are in the waiting room");
    await arm(outsider);
    await member.goto(`/sales/${sale.id}`);
    await button(member, "Buy now").click();
    await see(member, "You got it!");
    await see(outsider, "Opens to everyone in");
    await blocked.goto(`/sales/${sale.id}`);
    await see(blocked, "This account cannot take part in this sale.");

    await admin("PATCH", `/admin/sales/${sale.id}`, { public_from: inSeconds(1) });
    await see(outsider, "You got it!");
  });
});
