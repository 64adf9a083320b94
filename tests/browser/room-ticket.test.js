// A place in a waiting room: what it outlives, how it moves, and what waiting costs the edge.
import assert from "node:assert/strict";
import { suite, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import german from "../../edge/pages/languages/de.js";
import { inspect } from "./inspect.js";
import {
  arm,
  ARM,
  choose,
  createHeldRoom,
  joinCrowd,
  joinThrong,
  recordRoom,
  resume,
  ROOM,
  seePlaceInLine,
  setHidden,
  shopperInLine,
} from "./room.js";
import {
  button,
  endFaults,
  link,
  logInAtShop,
  newShopper,
  newVisitor,
  nudge,
  record,
  see,
  useToken,
} from "./shopper.js";
import { buyerToken, edgeUrl, eventually, ordersOf, sideBySide, unique } from "./stack.js";

/** @param {import("playwright-core").Page} page */
async function linkToMove(page) {
  await page.getByText("Continue on another device").click();
  return page.getByText("#place=").innerText();
}

suite("a place in a waiting room", sideBySide(3), () => {
  test("it outlives a reload, a new tab and Back, and a link takes it to a phone", async (t) => {
    const sale = await createHeldRoom({ 41: 3, 42: 3 });
    await joinCrowd(sale, 2);
    const page = await newVisitor(t);
    const asked = recordRoom(page);
    await page.goto(`/sales/${sale.id}`);
    await see(page, "You need to be logged in");
    await inspect(page, "room-logged-out");
    await link(page, "Log in to get a place").click();
    await logInAtShop(page, 77);
    await seePlaceInLine(page, 3);
    await joinCrowd(sale, 4);

    await page.reload();
    await seePlaceInLine(page, 3);
    await page.goto("/orders");
    await page.goBack();
    await seePlaceInLine(page, 3);
    const tab = await page.context().newPage();
    await tab.goto(`/sales/${sale.id}`);
    await seePlaceInLine(tab, 3);
    assert.equal(asked.filter(({ ticket }) => !ticket).length, 1);

    const address = await linkToMove(page);
    await inspect(page, "room-move");
    const phone = await newVisitor(t);
    await phone.goto(address);
    await link(phone, "Log in to get a place").waitFor();
    assert.equal(phone.url(), `${edgeUrl}/sales/${sale.id}`);
    await link(phone, "Log in to get a place").click();
    await logInAtShop(phone, 77);
    await see(phone, "Your place is now on this device too.");
    await seePlaceInLine(phone, 3);

    await choose(phone, "41");
    await arm(phone);
    await button(phone, "Log out").click();
    await link(phone, "Log in to get a place").waitFor();
    assert.deepEqual(await phone.evaluate(() => Object.keys(localStorage)), []);
  });

  test("the older of two tickets is kept, and another account's changes nothing", async (t) => {
    const sale = await createHeldRoom({ 41: 3, 42: 3 });
    const token = await buyerToken();
    const early = await shopperInLine(t, sale, "41", { token });
    await joinCrowd(sale, 3);
    const stranger = await shopperInLine(t, sale, "41");
    await seePlaceInLine(stranger, 5);
    const late = await shopperInLine(t, sale, "41", { token });
    const [better, worse] = [await linkToMove(early), await linkToMove(late)];
    assert.notEqual(better, worse);

    for (const [page, address] of [
      [early, worse],
      [late, better],
    ]) {
      await page.goto(address);
      await see(page, "Your place is now on this device too.");
      await see(page, better);
      await seePlaceInLine(page, 1);
    }
    await stranger.goto(better);
    await see(stranger, "That link's place is another account's");
    await inspect(stranger, "room-foreign-link");
    await stranger.reload();
    await seePlaceInLine(stranger, 5);
  });

  test("of two tabs that join at once, the first keeps the place, though it hears last", async (t) => {
    const sale = await createHeldRoom({ 41: 3 });
    const slow = await newShopper(t);
    const joined = Promise.withResolvers();
    const hold = async (route) => joined.resolve({ route, response: await route.fetch() });
    await slow.route(ROOM, hold, { times: 1 });
    await slow.goto(`/sales/${sale.id}`);
    const { route, response } = await joined.promise;
    await joinCrowd(sale, 2);
    const quick = await slow.context().newPage();
    await quick.goto(`/sales/${sale.id}`);
    await see(quick, "You are in line");
    await route.fulfill({ response });
    await seePlaceInLine(slow, 1);
    await seePlaceInLine(quick, 1);
  });

  test("a hidden tab does not buy for the account that logs in next", async (t) => {
    const sale = await createHeldRoom({ 41: 3, 42: 3 });
    const page = await shopperInLine(t, sale, "41");
    await arm(page);
    await setHidden(page, true);
    await useToken(page, await buyerToken({ name: "The next" }));
    await see(page, "The next");
    await button(page, ARM).waitFor();
    await resume(sale);
    await see(page, "It is your turn!");
    assert.deepEqual(await ordersOf(sale), []);
  });

  test("a login that runs out in the line keeps the place and the wish", async (t) => {
    const sale = await createHeldRoom({ 41: 3, 42: 3 });
    const id = unique("buyer");
    const page = await shopperInLine(t, sale, "41", { token: await buyerToken({ id }) });
    await arm(page);
    await joinCrowd(sale, 2);
    await page.context().clearCookies();
    await see(page, "Your login has run out.");
    await link(page, "Log in to get a place").waitFor();
    await useToken(page, await buyerToken({ id }));
    await page.reload();
    await seePlaceInLine(page, 1);
    await resume(sale);
    await see(page, "You got it!");
  });

  test("a waiting page asks the room when it is told to, and for nothing else", async (t) => {
    const sale = await createHeldRoom({ 41: 3, 42: 3 }, { show_winners: true });
    const page = await newShopper(t);
    await page.clock.install();
    await page.route(ROOM, async (route) => {
      const response = await route.fetch();
      await route.fulfill({ response, headers: { ...response.headers(), "retry-after": "30" } });
    });
    await page.goto(`/sales/${sale.id}`);
    await see(page, "You are in line");
    await see(page, "No winners yet.");
    await page.clock.pauseAt(await page.evaluate(() => Date.now() + 5000));
    const isAnswered = page.waitForResponse(ROOM);
    await nudge(page);
    await isAnswered;
    // What the nudge has hurried comes within 2 s.
    await sleep(1000);
    await page.clock.runFor(2000);
    await sleep(1000);

    const calls = record(page, /^\/api\/sales\//);
    await page.clock.runFor(27_900);
    await sleep(300);
    assert.deepEqual(calls, []);
    await page.clock.runFor(400);
    await eventually(async () => assert.deepEqual(calls, [`/api/sales/${sale.id}/room`]));
    await endFaults(page);
  });

  test("the room fits a narrow phone in German", async (t) => {
    const sale = await createHeldRoom({ 41: 1, 42: 1 });
    await joinThrong(sale, 15);
    const page = await newShopper(t, { locale: "de-DE", viewport: { width: 320, height: 640 } });
    await page.goto(`/sales/${sale.id}`);
    await choose(page, "41");
    await button(page, german.buttons.arm).click();
    await see(page, german.room.outlooks.unlikely("Size 41"));
    await inspect(page, "room-german");
  });
});
