import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { suite, test } from "node:test";
import { inspect } from "./inspect.js";
import {
  amend,
  button,
  link,
  loseReply,
  newShopper,
  newVisitor,
  nextTick,
  nudge,
  record,
  see,
  seePlace,
} from "./shopper.js";
import {
  admin,
  buyerToken,
  createSale,
  entriesOf,
  eventually,
  inSeconds,
  ordersOf,
  shopUrl,
  sideBySide,
  unique,
  untilPublic,
  whileHeld,
} from "./stack.js";

const BUY = /\/buy\//;
const WINDOW_SECONDS = 25;

const createDraw = (fields) =>
  createSale({
    mode: "draw",
    title: "The mushroom lamp",
    image_url: `${shopUrl}/lamp.svg`,
    items: [{ sku: "lamp", name: "Lamp", price: 9900, stock: 1 }],
    ...fields,
  });

async function enter(page) {
  await button(page, "Enter the draw").click();
  await see(page, "You are in the draw");
}

/**
 * An open draw's times are fixed, so its short window starts only once every shopper has the page
 * up.
 */
async function drawWithEntrants(t, count, fields) {
  const sale = await createDraw({ starts_at: inSeconds(1800), ...fields });
  const entrants = [];
  for (let index = 0; index < count; index++) {
    const buyer = unique("buyer");
    const page = await newShopper(t, { token: await buyerToken({ id: buyer }) });
    await page.goto(`/sales/${sale.id}`);
    await button(page, "Not open yet").waitFor();
    entrants.push({ buyer, page });
  }
  const open = async () => {
    await admin("PATCH", `/admin/sales/${sale.id}`, {
      starts_at: inSeconds(0),
      ends_at: inSeconds(WINDOW_SECONDS),
    });
    await untilPublic(sale, { status: "open" });
    await Promise.all(entrants.map(({ page }) => nudge(page).then(() => enter(page))));
  };
  return { sale, entrants, open };
}

const untilDecided = async (sale) => {
  await untilPublic(sale, { status: "ended" });
  await untilPublic(sale, { draw: { phase: "decided" } });
};

suite("a draw", sideBySide(2), () => {
  test("a shopper enters, loses, moves up when a winner lapses, and pays", async (t) => {
    const { sale, entrants, open } = await drawWithEntrants(t, 3, { pay_within_seconds: 15 });
    await open();
    await untilDecided(sale);
    const [held] = await ordersOf(sale);
    await admin("PATCH", `/admin/sales/${sale.id}`, { pay_within_seconds: 900 });
    const ranked = (await entriesOf(sale)).sort((a, b) => a.rank - b.rank);
    const [winner, second, third] = ranked.map(
      (entry) => entrants.find(({ buyer }) => buyer === entry.buyer).page,
    );
    await whileHeld(held, async () => {
      await see(winner, "You won the draw!");
      await see(second, "Not drawn, but still in line");
      await seePlace(second, 1);
      await seePlace(third, 2);
      await inspect(winner, "draw-won");
      await inspect(second, "draw-waiting");
    });

    await see(winner, "The time to pay ran out");
    await seePlace(third, 1);
    await link(second, "Pay €99.00").click();
    await button(second, "Make a test payment of €99.00").click();
    await link(second, "Back to your order").click();
    await see(second, "It is yours");
    assert.deepEqual(
      (await ordersOf(sale)).map((order) => [order.buyer, order.state]),
      [
        [ranked[0].buyer, "expired"],
        [ranked[1].buyer, "paid"],
      ],
    );

    await see(third, "Not this time");
    const { draw } = await admin("GET", `/admin/sales/${sale.id}`);
    await see(third, draw.list_hash);
    await inspect(third, "draw-lost");
    await link(third, "See the public proof").click();
    await see(third, ranked[2].pseudonym);
  });

  test("a blocked entrant is excluded, and one who lost can leave the queue", async (t) => {
    const { sale, entrants, open } = await drawWithEntrants(t, 3);
    await open();
    await admin("POST", `/admin/sales/${sale.id}/block`, { buyers: [entrants[0].buyer] });
    await untilDecided(sale);
    await see(entrants[0].page, "Your entry was excluded");
    await inspect(entrants[0].page, "draw-excluded");

    const waiting = (await entriesOf(sale)).find((entry) => entry.state === "waiting");
    const { page } = entrants.find(({ buyer }) => buyer === waiting.buyer);
    await button(page, "Leave the queue").click();
    await button(page, "Yes, leave").click();
    await see(page, "You left the queue");
    assert.deepEqual((await entriesOf(sale)).map((entry) => entry.state).sort(), [
      "excluded",
      "left",
      "won",
    ]);
  });

  test("a lost reply enters once, and the receipt is kept, saved and found again", async (t) => {
    const token = await buyerToken();
    const [sale, page, laptop] = await Promise.all([
      createDraw(),
      newShopper(t, { token }),
      newShopper(t, { token }),
    ]);
    await page.goto(`/sales/${sale.id}`);
    await see(page, "guards less against the operator");
    await inspect(page, "draw-open");
    await page.route(BUY, loseReply, { times: 1 });
    await enter(page);
    await page.reload();
    await see(page, "You are in the draw");
    const reads = record(page, /\/mine$/);
    await nudge(page);
    await nextTick(page);
    assert.deepEqual(reads, []);
    await see(page, `/api/sales/${sale.id}/proof --receipt ${sale.id}-receipt.jws`);
    await inspect(page, "draw-entered");

    const [entry, ...others] = await entriesOf(sale);
    assert.deepEqual(others, []);
    const saved = async (from) => {
      const [download] = await Promise.all([
        from.waitForEvent("download"),
        button(from, "Download entry receipt").click(),
      ]);
      return [download.suggestedFilename(), await text(await download.createReadStream())];
    };
    assert.deepEqual(await saved(page), [`${sale.id}-receipt.jws`, `${entry.receipt}\n`]);

    await laptop.goto(`/sales/${sale.id}`);
    await see(laptop, "You are in the draw");
    await link(laptop, "My orders").click();
    await see(laptop, "Draws and waitlists");
    await inspect(laptop, "entries");
    assert.deepEqual(await saved(laptop), await saved(page));
  });

  test("a reload before the reply finds the entry, whatever the browser has kept", async (t) => {
    const [sale, page] = await Promise.all([createDraw(), newShopper(t)]);
    await page.goto(`/sales/${sale.id}`);
    await page.route(BUY, (route) => route.fetch(), { times: 1 });
    await button(page, "Enter the draw").click();
    await eventually(async () => assert.equal((await entriesOf(sale)).length, 1));
    await page.reload();
    await see(page, "You are in the draw");

    await page.evaluate(() => localStorage.clear());
    await page.reload();
    await see(page, "You are in the draw");
  });

  // No drand relay can be reached from a test, so this one changes the sale on its way to the page.
  test("the page names a drand round, waits for it, and warns of a late freeze", async (t) => {
    const [sale, page] = await Promise.all([createDraw(), newVisitor(t)]);
    const frozen = {
      phase: "frozen",
      beacon: { type: "drand", chain: "52db", round: 35_123_456 },
      draws_at: inSeconds(600),
      list_hash: "5e".repeat(32),
    };
    const endsAt = inSeconds(-30);
    await amend(page, `/api/sales/${sale.id}`, ({ draw }) => ({
      status: "ended",
      ends_at: endsAt,
      draw: { ...draw, ...frozen },
    }));
    await page.goto(`/sales/${sale.id}`);
    await see(page, "The draw is in");
    await see(page, "round 35123456 of drand");
    await see(page, frozen.list_hash);
    assert.equal(await page.getByText(/guards less|frozen after/).count(), 0);

    Object.assign(frozen, { frozen_late: true, draws_at: inSeconds(-10) });
    await see(page, "Waiting for the draw");
    await see(page, "The list was frozen after the beacon's round");
    await inspect(page, "draw-frozen-late");
  });
});
