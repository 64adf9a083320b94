// The Stripe stand-in, driven by Stripe's official SDK. It needs no other server.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import Stripe from "stripe";
import { standInAt } from "../stripe/client.js";
import { Faults } from "../stripe/faults.js";
import { startStandIn } from "../stripe/stand-in.js";
import { newVisitor } from "./shopper.js";
import { eventually } from "./stack.js";

const WEBHOOK_SECRET = "whsec_for_this_test";

/** A stand-in, the SDK pointed at it, and a shop that checks its reports with the SDK. */
async function start(t, key = "sk_test_for_this_test") {
  const shop = { events: [], refusals: 0 };
  const server = createServer(async (incoming, outgoing) => {
    if (incoming.method === "GET") return outgoing.end("The shop");
    const payload = await text(incoming);
    if (shop.refusals-- > 0) return outgoing.writeHead(503).end();
    const signature = incoming.headers["stripe-signature"];
    shop.events.push(Stripe.webhooks.constructEvent(payload, signature, WEBHOOK_SECRET));
    outgoing.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  shop.url = `http://127.0.0.1:${server.address().port}`;
  const webhookUrl = `${shop.url}/hooks`;
  const { url, stop } = await startStandIn({ key, webhookSecret: WEBHOOK_SECRET, webhookUrl });
  t.after(() => {
    stop();
    server.close().closeAllConnections();
  });

  const place = { protocol: "http", host: "127.0.0.1", port: new URL(url).port };
  const stripe = new Stripe(key, { ...place, maxNetworkRetries: 0, telemetry: false });
  const controls = standInAt(url);
  const parameters = {
    mode: "payment",
    client_reference_id: "order-1",
    success_url: `${shop.url}/paid?session={CHECKOUT_SESSION_ID}`,
    cancel_url: `${shop.url}/back`,
    line_items: [line(1000)],
    payment_intent_data: { capture_method: "manual", metadata: { order: "order-1" } },
  };
  const create = (changes, options) =>
    stripe.checkout.sessions.create({ ...parameters, ...changes }, options);
  const authorised = async (payer) =>
    (await controls.pay((await create()).id, payer)).payment_intent;
  /** The types of the reports since the last call, once none is on its way. */
  const reported = async () => {
    await eventually(async () => assert.equal((await controls.books()).reports.pending, 0), 20);
    return shop.events
      .splice(0)
      .map((event) => event.type)
      .sort();
  };
  return { stripe, controls, shop, create, authorised, reported };
}

const line = (amount, product = { name: "Lamp" }) => ({
  quantity: 2,
  price_data: { currency: "eur", unit_amount: amount, product_data: product },
});

const rate = (name, amount) => ({
  shipping_rate_data: {
    type: "fixed_amount",
    display_name: name,
    fixed_amount: { amount, currency: "eur" },
  },
});

const SHIPPED = {
  shipping_address_collection: { allowed_countries: ["US", "DE"] },
  shipping_options: [rate("Standard", 500), rate("Express", 1500)],
  automatic_tax: { enabled: true },
};

const inMinutes = (minutes) => Math.floor(Date.now() / 1000) + minutes * 60;

test("a payment is authorised, captured and refunded", async (t) => {
  const { stripe, controls, create, reported } = await start(t);
  const { id } = await create({ ...SHIPPED, locale: "de", expires_at: inMinutes(31) });
  await controls.pay(id, { name: "Ada", address: { country: "DE" }, shipping_option: 1 });

  const session = await stripe.checkout.sessions.retrieve(id, {
    expand: [
      "payment_intent.latest_charge",
      "payment_intent.payment_method",
      "shipping_cost.shipping_rate",
    ],
  });
  assert.partialDeepStrictEqual(session, {
    status: "complete",
    payment_status: "unpaid",
    url: null,
    amount_total: 3850,
    total_details: { amount_shipping: 1500, amount_tax: 350 },
    shipping_cost: { shipping_rate: { display_name: "Express" } },
    collected_information: { shipping_details: { name: "Ada", address: { country: "DE" } } },
    payment_intent: {
      status: "requires_capture",
      amount_capturable: 3850,
      metadata: { order: "order-1" },
      latest_charge: { captured: false },
      payment_method: { card: { last4: "4242" } },
    },
  });
  assert.deepEqual(await reported(), [
    "checkout.session.completed",
    "payment_intent.amount_capturable_updated",
  ]);

  const payment = { payment_intent: session.payment_intent.id };
  await assert.rejects(stripe.refunds.create(payment), { statusCode: 400 });
  assert.equal((await stripe.paymentIntents.capture(payment.payment_intent)).amount_received, 3850);
  const { data } = await stripe.checkout.sessions.list(payment);
  assert.partialDeepStrictEqual(data, [{ id, payment_status: "paid" }]);
  for (const again of ["capture", "cancel"]) {
    await assert.rejects(stripe.paymentIntents[again](payment.payment_intent), {
      code: "payment_intent_unexpected_state",
    });
  }
  assert.deepEqual(await reported(), ["payment_intent.succeeded"]);

  await stripe.refunds.create({ ...payment, amount: 850 });
  await assert.rejects(stripe.refunds.create({ ...payment, amount: 3001 }), { param: "amount" });
  const rest = await controls.refund(payment.payment_intent);
  await assert.rejects(stripe.refunds.create(payment), { code: "charge_already_refunded" });
  await reported();
  await controls.failRefund(rest.id);
  assert.deepEqual(await reported(), ["refund.failed", "refund.updated"]);
  const refunds = await stripe.refunds
    .list({ ...payment, limit: 1 })
    .autoPagingToArray({ limit: 9 });
  assert.partialDeepStrictEqual(refunds, [
    { amount: 3000, status: "failed" },
    { amount: 850, status: "succeeded" },
  ]);
  assert.partialDeepStrictEqual((await controls.books()).payments, [
    { order: "order-1", status: "succeeded", amount: 3850, captured: 3850, refunded: 850 },
  ]);
});

test("sessions expire, cards are declined and authorisations are released", async (t) => {
  const { stripe, controls, create, authorised, reported } = await start(t);
  const { id } = await create();
  await assert.rejects(controls.pay(id, { card: "4000000000000002" }), /402/);
  assert.equal((await stripe.checkout.sessions.expire(id)).status, "expired");
  await assert.rejects(stripe.checkout.sessions.expire(id), { statusCode: 400 });
  await assert.rejects(controls.pay(id), /409/);
  assert.deepEqual(await reported(), ["checkout.session.expired", "payment_intent.canceled"]);

  assert.equal((await stripe.paymentIntents.cancel(await authorised())).status, "canceled");
  const lapsed = await authorised();
  await controls.lapse(lapsed);
  await assert.rejects(stripe.paymentIntents.capture(lapsed), {
    code: "payment_intent_unexpected_state",
  });

  const free = await create({ line_items: [line(0)] });
  assert.equal((await controls.pay(free.id)).payment_intent, null);
});

test("a card keeps its fingerprint, and a wallet hides it", async (t) => {
  const { stripe, authorised } = await start(t);
  const fingerprint = async (payer) => {
    const expand = ["latest_charge"];
    const intent = await stripe.paymentIntents.retrieve(await authorised(payer), { expand });
    return intent.latest_charge.payment_method_details.card.fingerprint;
  };
  assert.equal(await fingerprint(), await fingerprint({ card: "4242 4242 4242 4242" }));
  assert.notEqual(await fingerprint(), await fingerprint({ card: "5555555555554444" }));
  assert.equal(await fingerprint({ wallet: true }), null);
});

test("what the SDK's types or Stripe's rules do not allow is refused", async (t) => {
  const { controls, create } = await start(t);
  const product = "line_items[0][price_data][product_data]";
  for (const [changes, param, code] of [
    [{ payment_method_types: ["card"] }, "payment_method_types", "parameter_unknown"],
    [{ line_items: [line(50, { name: "a", hue: "b" })] }, `${product}[hue]`, "parameter_unknown"],
    [{ line_items: [line(50, { description: "a" })] }, `${product}[name]`, "parameter_missing"],
    [{ line_items: [line(50, { name: "" })] }, `${product}[name]`, "parameter_invalid_empty"],
    [{ line_items: [line(24)] }, "line_items", "amount_too_small"],
    [{ success_url: undefined }, "success_url", "parameter_missing"],
    [{ cancel_url: "/back" }, "cancel_url", "url_invalid"],
    [{ expires_at: "soon" }, "expires_at", "parameter_invalid_integer"],
    [{ expires_at: inMinutes(29) }, "expires_at"],
    [{ expires_at: inMinutes(24 * 60 + 5) }, "expires_at"],
    [{ locale: "zh-Hans" }, "locale"],
    [{ payment_intent_data: { capture_method: "later" } }, "payment_intent_data[capture_method]"],
    [{ automatic_tax: { enabled: "yes" } }, "automatic_tax[enabled]"],
    [{ metadata: { note: "a".repeat(501) } }, "metadata[note]"],
    [{ shipping_options: Array(6).fill(rate("Post", 1)) }, "shipping_options"],
    [{ expand: ["payment_intent.charges"] }, "expand"],
  ]) {
    const type = "StripeInvalidRequestError";
    await assert.rejects(create(changes), { type, statusCode: 400, param, code });
  }
  await assert.rejects(create({}, { apiVersion: "2024-06-20" }), /Stripe-Version/);
  await assert.rejects(create({}, { apiKey: "sk_test_wrong" }), { statusCode: 401 });
  assert.deepEqual((await controls.books()).sessions, []);
  assert.equal((await create({ line_items: Array(100).fill(line(1)) })).amount_total, 200);
});

test("an idempotency key replays its first answer, even a 500", async (t) => {
  const { controls, create } = await start(t);
  const sessions = async () => (await controls.books()).sessions.length;
  const failOnce = (fault, more) => controls.setFaults({ api: [{ fault, times: 1, ...more }] });

  const first = { idempotencyKey: "first" };
  await failOnce("429");
  await assert.rejects(create({}, first), { type: "StripeRateLimitError" });
  await assert.rejects(create({ expires_at: 1 }, first), { param: "expires_at" });
  assert.equal((await create({}, first)).id, (await create({}, first)).id);
  await assert.rejects(create({ locale: "de" }, first), { type: "StripeIdempotencyError" });

  for (const [fault, expected] of [
    ["500", 1],
    ["500-after", 2],
  ]) {
    await failOnce(fault);
    await assert.rejects(create({}, { idempotencyKey: fault }), { statusCode: 500 });
    await assert.rejects(create({}, { idempotencyKey: fault }), { statusCode: 500 });
    assert.equal(await sessions(), expected);
  }

  await failOnce("slow", { ms: 3000 });
  const both = await Promise.allSettled([0, 1].map(() => create({}, { idempotencyKey: "slow" })));
  assert.deepEqual(both.map(({ reason }) => reason?.statusCode).sort(), [409, undefined]);
  assert.equal(await sessions(), 3);
});

test("calls hang, drop and are declined as they are told to", async (t) => {
  const { stripe, controls, create, authorised } = await start(t);
  for (const [fault, sessions] of [
    ["hang", 0],
    ["drop", 0],
    ["drop-after", 1],
  ]) {
    await controls.setFaults({ api: [{ fault, method: "POST", path: "/checkout" }] });
    const options = { idempotencyKey: fault, timeout: 1000 };
    await assert.rejects(create({}, options), { type: "StripeConnectionError" });
    assert.equal((await controls.books()).sessions.length, sessions);
    assert.partialDeepStrictEqual((await controls.requests()).at(-1), {
      idempotency_key: fault,
      status: 0,
    });
  }

  await controls.setFaults({ api: [{ fault: "decline", times: 1 }] });
  const payment = await authorised();
  await assert.rejects(stripe.paymentIntents.capture(payment), { type: "StripeCardError" });
  await stripe.paymentIntents.capture(payment);
  await controls.setFaults({ api: [{ fault: "decline" }] });
  await assert.rejects(stripe.refunds.create({ payment_intent: payment }), { statusCode: 400 });
  await assert.rejects(controls.setFaults({ api: [{ fault: "fire" }] }), /400/);
  await assert.rejects(controls.setFaults({ report: {} }), /400/);
});

test("reports are tried again, lost, doubled and held", async (t) => {
  const { stripe, controls, shop, create, reported } = await start(t);
  const expired = "checkout.session.expired";
  const expireOne = async (reports) => {
    await controls.setFaults({ reports });
    await stripe.checkout.sessions.expire((await create()).id);
    return reported();
  };
  shop.refusals = 2;
  assert.deepEqual(await expireOne({}), [expired]);
  assert.deepEqual(await expireOne({ lose: 1 }), []);
  assert.deepEqual(await expireOne({ double: 1, late_ms: 100 }), [expired, expired]);
  assert.deepEqual(await expireOne({ hold: true }), []);
  await controls.setFaults({});
  assert.deepEqual(await reported(), [expired]);

  const choices = (seed) => {
    const faults = new Faults({ seed, reports: { lose: 0.3, double: 0.3, late_ms: 100 } });
    return Array.from({ length: 20 }, () => faults.forReport());
  };
  assert.deepEqual(choices(1), choices(1));
  assert.notDeepEqual(choices(1), choices(2));
});

test("the account tells its mode and its webhook endpoint", async (t) => {
  const { stripe, shop, create } = await start(t, "rk_live_for_this_test");
  assert.equal((await stripe.balance.retrieve()).livemode, true);
  assert.equal((await create()).livemode, true);
  assert.equal((await stripe.accounts.retrieveCurrent()).charges_enabled, true);
  assert.partialDeepStrictEqual((await stripe.webhookEndpoints.list()).data, [
    { url: `${shop.url}/hooks`, api_version: Stripe.API_VERSION },
  ]);
});

test("a shopper pays on the hosted page, and the merchant refunds in the dashboard", async (t) => {
  const { stripe, controls, shop, create } = await start(t);
  const name = '<b>Lamp</b> & "shade"';
  const session = await create({ ...SHIPPED, line_items: [line(1000, { name })] });
  const page = await newVisitor(t);
  await page.goto(session.url);
  await page.getByText("Stripe stand-in: no real money").waitFor();
  await page.getByText(name).waitFor();
  const back = page.getByRole("link", { name: "Back" });
  assert.equal(await back.getAttribute("href"), `${shop.url}/back`);

  await page.getByLabel("Email").fill("ada@example.com");
  await page.getByLabel("Name").fill("Ada");
  await page.getByLabel("Address").fill("2 Quay Road");
  await page.getByLabel("City").fill("Kiel");
  await page.getByLabel("Postal code").fill("24103");
  await page.getByLabel("Country").selectOption("DE");
  await page.getByLabel("Express").check();
  assert.match(await page.locator(".total:visible").innerText(), /€38\.50/);
  await page.getByLabel("Card number").fill("4000000000000002");
  await page.getByRole("button", { name: "Pay" }).click();
  assert.equal(await page.getByRole("alert").innerText(), "Your card was declined.");
  await page.getByLabel("Card number").fill("4242424242424242");
  await page.getByRole("button", { name: "Pay" }).click();
  await page.waitForURL(`${shop.url}/paid?session=${session.id}`);

  const paid = await stripe.checkout.sessions.retrieve(session.id);
  const address = { line1: "2 Quay Road", city: "Kiel", postal_code: "24103", country: "DE" };
  assert.partialDeepStrictEqual(paid, {
    amount_total: 3850,
    customer_details: { email: "ada@example.com" },
    collected_information: { shipping_details: { name: "Ada", address } },
  });
  await page.goto(session.url);
  await page.getByRole("heading", { name: "This checkout is complete" }).waitFor();
  assert.equal(await page.getByRole("button").count(), 0);

  await stripe.paymentIntents.capture(paid.payment_intent);
  await page.goto(controls.url);
  await page.getByRole("button", { name: "Refund" }).click();
  await page.getByText("€38.50 refunded").waitFor();
});
