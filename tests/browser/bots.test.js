// What a shopper meets of the checks against scripts and scalpers.
import assert from "node:assert/strict";
import { suite, test } from "node:test";
import { inspect } from "./inspect.js";
import {
  button,
  endFaults,
  link,
  logInAtShop,
  loseReply,
  newShopper,
  newVisitor,
  nextTick,
  openAndBuy,
  record,
  refuse,
  see,
} from "./shopper.js";
import {
  admin,
  buyerToken,
  createSale,
  eventually,
  inSeconds,
  ordersOf,
  sideBySide,
  unique,
} from "./stack.js";
import { tokens } from "./turnstile.js";

const LINKS = /\/links$/;
const WIDGET = /\/turnstile\/v0\/api\.js/;

/** A shopper at a guarded sale, and the tokens that their page sends. */
async function atGuardedSale(t, mode) {
  const [sale, page] = await Promise.all([
    createSale({ turnstile: true, limit_per_buyer: 5 }),
    newShopper(t),
  ]);
  await page.addInitScript((value) => (window.standIn = value), mode);
  const sent = [];
  page.on(
    "request",
    (request) => LINKS.test(request.url()) && sent.push(request.postDataJSON().turnstile_token),
  );
  return { sale, page, sent };
}

function assertNoneSpentTwice(sent) {
  assert.ok(new Set(sent).size > 1);
  assert.deepEqual(
    sent.filter((token) => tokens.get(token).checks > 1),
    [],
  );
}

const steer = (page, mode) => page.evaluate((value) => (window.standIn = value), mode);

suite("bot checks", sideBySide(3), () => {
  test("only a sale with the widget fetches it, and each purchase has its own token", async (t) => {
    const [{ sale, page, sent }, plain] = await Promise.all([
      atGuardedSale(t, "pass"),
      createSale(),
    ]);
    const scripts = record(page, WIDGET);
    await openAndBuy(page, plain);
    await see(page, "You got it!");
    assert.deepEqual([scripts, new Set(sent.splice(0))], [[], new Set([undefined])]);

    await openAndBuy(page, sale);
    await button(page, "Buy again").click();
    await button(page, "Buy now").click();
    await see(page, "You got it!");
    assert.equal((await ordersOf(sale)).length, 2);
    assert.equal(scripts.length, 1);
    assert.equal(tokens.get(sent[0]).action, "doorbuster");
    assertNoneSpentTwice(sent);
  });

  test("a click waits for a challenge that needs the shopper, also after expiry", async (t) => {
    const { sale, page, sent } = await atGuardedSale(t, "ask");
    const human = page.frameLocator("iframe").getByRole("button", { name: "I am human" });
    await page.goto(`/sales/${sale.id}`);
    await page.evaluate(() => addEventListener("message", () => (window.solved = true)));
    await human.click();
    await eventually(async () => assert.ok(await page.evaluate(() => window.solved)));
    await page.evaluate(() => window.expireToken());

    await button(page, "Buy now").click();
    await see(page, "Waiting for the check above");
    await inspect(page, "challenge");
    assert.deepEqual(sent, []);
    await steer(page, "pass");
    await human.click();
    await see(page, "You got it!");
  });

  test("busy keeps the token, and a lost reply takes a new one", async (t) => {
    const { sale, page, sent } = await atGuardedSale(t, "pass");
    await page.route(LINKS, loseReply, { times: 1 });
    await page.route(LINKS, (route) => refuse(route, 503, "busy"), { times: 1 });
    await openAndBuy(page, sale);
    await see(page, "You got it!");
    assert.equal(sent[1], sent[0]);
    assert.notEqual(sent[2], sent[1]);
    assert.equal((await ordersOf(sale)).length, 1);
  });

  test("a token that fails buys nothing, and the shopper can try again", async (t) => {
    const { sale, page } = await atGuardedSale(t, "bot");
    await page.goto(`/sales/${sale.id}`);
    await button(page, "Buy now").click();
    await see(page, "The check against bots did not pass");
    await inspect(page, "challenge-failed");
    assert.deepEqual(await ordersOf(sale), []);
    await steer(page, "pass");
    await button(page, "Buy now").click();
    await see(page, "You got it!");
  });

  test("while siteverify is down nothing is bought, and new tokens are tried", async (t) => {
    const { sale, page, sent } = await atGuardedSale(t, "outage");
    await openAndBuy(page, sale);
    await see(page, "The service that checks against bots is not answering");
    assert.deepEqual(await ordersOf(sale), []);
    await steer(page, "pass");
    await see(page, "You got it!");
    assertNoneSpentTwice(sent);
  });

  test("a widget that is blocked or breaks is named, and a click tries it again", async (t) => {
    const { sale, page, sent } = await atGuardedSale(t, "error");
    await page.route(WIDGET, (route) => route.abort());
    await openAndBuy(page, sale);
    await see(page, "The check against bots could not run");

    await endFaults(page);
    await button(page, "Buy now").click();
    await page.frameLocator("iframe").getByText("Checked").waitFor();
    await see(page, "The check against bots could not run");
    assert.deepEqual(sent, []);

    await steer(page, "pass");
    await button(page, "Buy now").click();
    await see(page, "You got it!");
  });

  for (const part of ["script", "widget"]) {
    test(`a ${part} that hangs is given up on, and a click tries it again`, async (t) => {
      const { sale, page } = await atGuardedSale(t, part === "widget" ? "hang" : "pass");
      if (part === "script") await page.route(WIDGET, () => {}, { times: 1 });
      await page.goto(`/sales/${sale.id}`, { waitUntil: "commit" });
      await button(page, "Buy now").click();
      await see(page, "The check against bots could not run");
      await steer(page, "pass");
      await button(page, "Buy now").click();
      await see(page, "You got it!");
    });
  }

  test("an invite-only sale sells to the example shop's members, and tells the rest", async (t) => {
    const [sale, member, outsider] = await Promise.all([
      createSale({ invited_group: "members" }),
      newVisitor(t),
      newVisitor(t),
    ]);
    for (const [page, account] of [
      [member, 100],
      [outsider, 101],
    ]) {
      await page.goto(`/sales/${sale.id}`);
      await see(page, "Log in to see if you have one");
      await link(page, "Log in to buy").click();
      await logInAtShop(page, account);
    }
    assert.ok(await button(outsider, "By invitation only").isDisabled());
    await inspect(outsider, "not-invited");
    await see(member, "You are invited");
    await button(member, "Buy now").click();
    await see(member, "You got it!");
  });

  test("early access counts down to the public start for those outside the group", async (t) => {
    const sale = await createSale({ invited_group: "members", public_from: inSeconds(1800) });
    const [member, outsider] = await Promise.all([
      newShopper(t, { token: await buyerToken({ groups: ["staff", "members"] }) }),
      newShopper(t),
    ]);
    await outsider.goto(`/sales/${sale.id}`);
    await see(outsider, "Opens to everyone in");
    await nextTick(outsider);
    assert.match(await outsider.getByRole("timer").innerText(), /^2\d:\d\d$/);
    assert.ok(await button(outsider, "Not open yet").isDisabled());
    await inspect(outsider, "early-outsider");

    await member.goto(`/sales/${sale.id}`);
    await see(member, "You have early access");
    await inspect(member, "early-member");
    await button(member, "Buy now").click();
    await see(member, "You got it!");

    await admin("PATCH", `/admin/sales/${sale.id}`, { public_from: inSeconds(3) });
    await button(outsider, "Buy now").click();
    await see(outsider, "You got it!");
  });

  test("a blocked buyer is told, and gets nothing", async (t) => {
    const id = unique("buyer");
    const [sale, page] = await Promise.all([
      createSale(),
      newShopper(t, { token: await buyerToken({ id }) }),
    ]);
    await admin("POST", `/admin/sales/${sale.id}/block`, { buyers: [id] });
    await openAndBuy(page, sale);
    await see(page, "This account cannot take part in this sale");
    await inspect(page, "blocked");
    assert.deepEqual(
      (await ordersOf(sale)).filter((order) => order.state !== "rejected"),
      [],
    );
  });
});
