import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { decodeJwt } from "jose";
import { Webhook } from "standardwebhooks";
import {
  admin,
  buyerToken,
  createSale,
  eventually,
  placeOrder,
  setting,
  shopUrl,
  unique,
} from "./stack.js";

/**
 * @param {string} path
 * @param {Record<string, string>} form
 * @param {Record<string, string>} [headers]
 */
const post = (path, form, headers) =>
  fetch(shopUrl + path, { method: "POST", body: new URLSearchParams(form), headers });

/** @param {{checkout_url: string}} order */
const tokenOf = (order) => new URL(order.checkout_url).searchParams.get("doorbuster_order");

async function logIn() {
  const number = randomInt(1, 1001);
  const response = await post("/login", {
    phone: String(5550000000 + number),
    password: "doorbuster",
  });
  const cookie = response.headers.getSetCookie()[0].split(";")[0];
  return {
    id: `shopper-${number}`,
    /** The state that the shop's own page shows for an order. */
    async stateOf(orderId) {
      const page = await (await fetch(shopUrl, { headers: { cookie } })).text();
      return page.match(new RegExp(`${orderId}</small>\\s*</td>\\s*<td>([^<]+)`))?.[1];
    },
  };
}

test("a checkout token with a changed price is refused, and so is a buyer token", async () => {
  const order = await placeOrder(await createSale());
  const [header, , signature] = tokenOf(order).split(".");
  const claims = decodeJwt(tokenOf(order));
  claims.order.total = 1;
  const cheaper = [
    header,
    Buffer.from(JSON.stringify(claims)).toString("base64url"),
    signature,
  ].join(".");

  assert.equal((await fetch(order.checkout_url)).status, 200);
  for (const token of [cheaper, await buyerToken(), ""]) {
    assert.equal((await fetch(`${shopUrl}/checkout?doorbuster_order=${token}`)).status, 400);
    const response = await post("/checkout", { doorbuster_order: token });
    assert.equal(response.status, 400);
    assert.match(await response.text(), /missing or was altered/);
  }
  assert.deepEqual((await admin("GET", `/admin/orders/${order.id}`)).payments, []);
});

test("a payment form sent twice is one payment, and real webhooks tell the shop", async () => {
  const customer = await logIn();
  const order = await placeOrder(await createSale(), await buyerToken(customer));
  await eventually(async () => assert.equal(await customer.stateOf(order.id), "awaiting payment"));

  for (const response of await Promise.all(
    [1, 2].map(() => post("/checkout", { doorbuster_order: tokenOf(order) })),
  )) {
    assert.match(await response.text(), /is confirmed/);
  }
  const { payments } = await admin("GET", `/admin/orders/${order.id}`);
  assert.deepEqual(
    payments.map((payment) => payment.amount),
    [9900],
  );
  await eventually(async () => assert.equal(await customer.stateOf(order.id), "paid"));
});

test("the receiver refuses a changed webhook, skips a repeat and keeps the newest", async () => {
  const customer = await logIn();
  const orderId = unique("order");
  const signed = (state, version) => {
    const id = unique("event");
    const now = new Date();
    const data = { id: orderId, version, state, sale: "any", buyer: customer.id };
    const body = JSON.stringify({ type: `order.${state}`, timestamp: now, data });
    const headers = {
      "webhook-id": id,
      "webhook-timestamp": String(Math.floor(now / 1000)),
      "webhook-signature": new Webhook(setting("DOORBUSTER_WEBHOOK_SECRET")).sign(id, now, body),
    };
    return { method: "POST", headers, body };
  };
  const deliver = async (request) => {
    const response = await fetch(`${shopUrl}/webhooks`, request);
    return `${response.status} ${await response.text()}`;
  };

  const paid = signed("paid", 2);
  assert.match(await deliver({ ...paid, body: paid.body.replace("any", "other") }), /^400 /);
  assert.equal(await customer.stateOf(orderId), undefined);
  assert.equal(await deliver(paid), "200 accepted");
  assert.equal(await deliver(paid), "200 duplicate");
  assert.equal(await deliver(signed("held", 1)), "200 accepted");
  assert.equal(await customer.stateOf(orderId), "paid");
});

test("the login takes the 1,000 accounts and no others", async () => {
  const expected = {
    5550000000: 403,
    5550000001: 200,
    "(555) 000-1000": 200,
    5550001001: 403,
    "": 403,
  };
  for (const [phone, status] of Object.entries(expected)) {
    assert.equal((await post("/login", { phone, password: "doorbuster" })).status, status, phone);
  }
});

test("bad requests are refused with their cause", async () => {
  const account = { phone: "5550000001", password: "doorbuster" };
  for (const [response, status, cause] of [
    [
      await post("/login", { ...account, return_to: "//example.invalid/" }),
      400,
      /return_to must be a path/,
    ],
    [
      await post("/login", account, { origin: "https://example.invalid" }),
      403,
      /Forms are taken only from/,
    ],
    [await post("/login", { phone: "5".repeat(5_000_000) }), 413, /bytes at most/],
  ]) {
    assert.equal(response.status, status);
    assert.match(await response.text(), cause);
  }
});

test("a missing setting stops the shop with its name", () => {
  const server = fileURLToPath(new URL("../../examples/shop/server.js", import.meta.url));
  const run = spawnSync(process.execPath, [server], {
    env: { ...process.env, DOORBUSTER_SHOP_KEY: "" },
    encoding: "utf8",
    timeout: 30_000,
  });
  assert.equal(run.status, 2);
  assert.match(run.stderr, /DOORBUSTER_SHOP_KEY is not set/);
});

test("the shop serves every picture and page that the demo's drop names", async () => {
  const files = ["examples/sales/low-tide.toml", "--items", "examples/sales/low-tide.csv"];
  const printed = execFileSync(
    process.env.DOORBUSTER_BINARY ?? ".dev/bin/doorbuster",
    ["sale", "create", ...files, "--dry-run", "--json"],
    { encoding: "utf8", stdio: "pipe" },
  );
  const { image_url, links, products, items } = JSON.parse(printed);
  assert.deepEqual([products.length, items.length], [3, 36]);
  const addresses = new Set([
    image_url,
    ...links.map(({ url }) => url),
    ...products.flatMap(({ images }) => images),
    ...items.map((item) => item.image_url),
  ]);
  assert.equal(addresses.size, 16);
  for (const address of addresses) {
    assert.equal((await fetch(shopUrl + new URL(address).pathname)).status, 200, address);
  }
});
