// The running system, as an operator and a shop see it.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { SignJWT } from "jose";
import { standInAt } from "../stripe/client.js";

export const PATIENCE_MS = 30_000;

/**
 * Options for a suite, whose time limit would otherwise be that of one test.
 * @param {number} concurrency
 */
export const sideBySide = (concurrency) => ({ concurrency, timeout: 600_000 });

/** @param {string} name */
export function setting(name) {
  const value = process.env[name];
  assert.ok(
    value,
    `${name} is not set. ` +
      "Run `./dev test`, or `./dev up` and then export the lines of .dev/env.",
  );
  return value;
}

/** The first of these programs that is on PATH. @param {string[]} names */
export function onPath(...names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const path = names
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find(existsSync);
  assert.ok(path, `${names[0]} is not on PATH. \`./dev test\` installs it.`);
  return path;
}

/** @param {string} name */
const originIn = (name) => URL.parse(process.env[name] ?? "")?.origin;

// `useOwnStack` changes these two.
export let edgeUrl = originIn("DOORBUSTER_EDGE_URL");
export let shopUrl = originIn("DOORBUSTER_SHOP_URL");

/**
 * Starts a whole system for this file of tests, and points every helper at it. Await it at the top
 * of the file. Its logs are left in `own-stacks/`, under `.dev/test/` or `.dev/`.
 * @param {object} options
 * @param {boolean} [options.mail] mailpit, for `mailbox`.
 * @param {boolean} [options.stripe] The stand-in, for `stripeStandIn`.
 * @param {boolean} [options.oidc] An OpenID Connect provider.
 * @param {boolean} [options.shop] False leaves out the example shop, its login and its checkout.
 * @param {Record<string, string>} [options.settings] By their names without `DOORBUSTER_`.
 */
export async function useOwnStack({ shop = true, settings = {}, ...services }) {
  const options = [
    ...Object.keys(services).flatMap((name) => (services[name] ? [`--with=${name}`] : [])),
    ...Object.entries(settings).map(([name, value]) => `--set=${name}=${value}`),
    ...(shop ? [] : ["--no-shop"]),
  ];
  const program =
    process.env.DOORBUSTER_TASK_RUNNER ?? fileURLToPath(new URL("../../dev", import.meta.url));
  // In a group of its own, so that it outlives a Ctrl-C for long enough to stop its servers.
  const runner = spawn(program, ["own-stack", ...options], {
    stdio: ["pipe", "pipe", "inherit"],
    detached: true,
  });
  const exited = once(runner, "exit");
  const [line] = await Promise.race([once(createInterface(runner.stdout), "line"), exited]);
  assert.equal(typeof line, "string", "The stack did not start.");
  after(() => {
    runner.stdin.end();
    return exited;
  });

  const tools = /^DOORBUSTER_(BINARY|CACHE_DIR|CHROMIUM|SYSTEM_TOOLS|TASK_RUNNER|TEST_STACK)$/;
  for (const name of Object.keys(process.env)) {
    if (name.startsWith("DOORBUSTER_") && !tools.test(name)) delete process.env[name];
  }
  Object.assign(process.env, JSON.parse(line));
  edgeUrl = originIn("DOORBUSTER_EDGE_URL");
  shopUrl = originIn("DOORBUSTER_SHOP_URL");
}

/** The controls of the Stripe stand-in. */
export const stripeStandIn = () => standInAt(setting("DOORBUSTER_STRIPE_URL"));

/** @param {string} path @param {string} method @param {object} [payload] */
const mailpit = (path, method = "GET", payload) =>
  send(`${setting("DOORBUSTER_MAILBOX_URL")}/api/v1/${path}`, method, "", payload);

/** @param {string} id */
async function readMail(id) {
  const { Subject: subject, Text: text, HTML: html } = await mailpit(`message/${id}`);
  const headers = Object.entries(await mailpit(`message/${id}/headers`));
  return {
    subject,
    text,
    html,
    headers: Object.fromEntries(headers.map(([name, [value]]) => [name.toLowerCase(), value])),
    code: /\d{6,}/.exec(subject)?.[0],
    links: text.match(/https?:\/\/\S+/g) ?? [],
  };
}

export const mailbox = {
  /** What this recipient has had so far, oldest first. @param {string} recipient */
  async to(recipient) {
    const { messages } = await mailpit("messages?limit=100000");
    const isRecipient = ({ Address }) => Address.toLowerCase() === recipient.toLowerCase();
    const theirs = messages.filter(({ To }) => To?.some(isRecipient)).toReversed();
    return Promise.all(theirs.map(({ ID }) => readMail(ID)));
  },

  /** Waits for a mail with such a subject. @param {string} recipient @param {RegExp} subject */
  waitFor: (recipient, subject = /(?:)/) =>
    eventually(async () => {
      const mail = (await mailbox.to(recipient)).findLast((it) => subject.test(it.subject));
      assert.ok(mail, `${recipient} has no mail whose subject matches ${subject}`);
      return mail;
    }),

  /**
   * Answers this share of recipients with an SMTP error: 451 for "later", 550 for "never".
   * @param {number} code
   * @param {number} percent
   */
  refuse: (code, percent) =>
    mailpit("chaos", "PUT", { Recipient: { ErrorCode: code, Probability: percent } }),
};

/** @param {string} prefix */
export const unique = (prefix) => `${prefix}-${randomUUID().slice(0, 13)}`;

/** @param {number} seconds */
export const inSeconds = (seconds) => new Date(Date.now() + seconds * 1000).toISOString();

/**
 * An address from the documentation range, in a /64 of its own, so that tests do not share a
 * throttle.
 */
export const newAddress = () =>
  `2001:db8:${randomUUID().slice(0, 4)}:${randomUUID().slice(0, 4)}::1`;

/**
 * Repeats `check` until it stops throwing.
 * @template T
 * @param {() => Promise<T>} check
 * @param {number} pauseMs
 */
export async function eventually(check, pauseMs = 200) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await sleep(pauseMs);
  }
}

/** @param {string} url @param {string} method @param {string} bearer @param {object} [payload] */
async function send(url, method, bearer, payload) {
  const response = await fetch(url, {
    method,
    headers: {
      authorization: `Bearer ${bearer}`,
      "cf-connecting-ip": newAddress(),
      ...(payload && { "content-type": "application/json" }),
    },
    body: payload && JSON.stringify(payload),
    signal: AbortSignal.timeout(PATIENCE_MS),
  }).catch((error) => assert.fail(`${method} ${url} got no answer: ${error.cause ?? error}`));
  const text = await response.text();
  assert.ok(response.ok, `${method} ${url} answered ${response.status}: ${text}`);
  return text ? JSON.parse(text) : null;
}

/** @param {string} method @param {string} path @param {object} [payload] */
export const admin = (method, path, payload) =>
  send(setting("DOORBUSTER_ADMIN_URL") + path, method, setting("DOORBUSTER_ADMIN_KEY"), payload);

/** @param {string} token @param {string} method @param {string} path @param {object} [payload] */
export const asBuyer = (token, method, path, payload) =>
  send(edgeUrl + path, method, token, payload);

/** @param {{id: string}} sale */
export const ordersOf = async (sale) =>
  (await admin("GET", `/admin/sales/${sale.id}/orders`)).orders;

/** An open test sale that the edge already knows. @param {object} [fields] */
export async function createSale(fields) {
  const sale = {
    id: unique("browser"),
    title: "Trail runners",
    currency: "EUR",
    starts_at: inSeconds(-60),
    ends_at: inSeconds(3600),
    checkout_url: shopUrl && `${shopUrl}/checkout`,
    listed: false,
    test: true,
    items: [{ sku: "runner", name: "Trail runner", price: 9900, stock: 5 }],
    ...fields,
  };
  await admin("POST", "/admin/sales", sale);
  await eventually(async () =>
    assert.equal((await fetch(`${edgeUrl}/api/sales/${sale.id}`)).status, 200),
  );
  return sale;
}

/** @param {{id?: string, name?: string, groups?: string[], seconds?: number}} [buyer] */
export function buyerToken({
  id = unique("buyer"),
  name = "Test buyer",
  groups,
  seconds = 7200,
} = {}) {
  return new SignJWT({ name, groups })
    .setProtectedHeader({ alg: "HS256" })
    .setSubject(id)
    .setAudience("doorbuster")
    .setExpirationTime(`${seconds}s`)
    .sign(new TextEncoder().encode(setting("DOORBUSTER_BUYER_SECRET")));
}

/** Items named "Size 42" and the like, from their stock by size. @param {object} stocks */
export const sizes = (stocks) =>
  Object.entries(stocks).map(([sku, stock]) => ({ sku, name: `Size ${sku}`, price: 9900, stock }));

/**
 * Buys one unit of a sale's first item, with no browser.
 * @param {{id: string, items: {sku: string}[]}} sale
 * @param {string} [token]
 */
export const placeOrder = async (sale, token) =>
  buy(sale, token ?? (await buyerToken()), sale.items[0].sku);

/** @param {{id: string}} sale @param {string} token @param {string} sku */
export const joinWaitlist = (sale, token, sku) =>
  eventually(
    () =>
      asBuyer(token, "POST", `/api/sales/${sale.id}/waitlist`, { lines: [{ sku, quantity: 1 }] }),
    1000,
  );

/**
 * Buys one unit, or in a draw enters for it, with no browser.
 * @param {{id: string}} sale
 * @param {string} buyer Their token.
 * @param {string} sku
 * @param {string} [ticket] For a waiting room.
 */
export async function buy(sale, buyer, sku, ticket) {
  const lines = [{ sku, quantity: 1 }];
  const link = await eventually(
    () => asBuyer(buyer, "POST", `/api/sales/${sale.id}/links`, { lines, ticket }),
    1000,
  );
  return eventually(async () => {
    const order = await asBuyer(buyer, "POST", link.url);
    assert.notEqual(order.state, "pending");
    return order;
  }, 1000);
}

/** @param {{id: string}} sale */
export const entriesOf = async (sale) =>
  (await admin("GET", `/admin/sales/${sale.id}/entries`)).entries;

/**
 * Waits until the edge's copy of the sale has these fields.
 * @param {{id: string}} sale
 * @param {object} fields
 */
export const untilPublic = (sale, fields) =>
  eventually(async () =>
    assert.partialDeepStrictEqual(
      await (await fetch(`${edgeUrl}/api/sales/${sale.id}`)).json(),
      fields,
    ),
  );

/** @param {{id: string}} order @param {string} state */
export const untilState = (order, state) =>
  eventually(async () =>
    assert.equal((await admin("GET", `/admin/orders/${order.id}`)).state, state),
  );

/**
 * Keeps a short hold alive for as long as `work` takes, so that it lapses soon after.
 * @param {{id: string, pay_by: string}} order
 * @param {() => Promise<void>} work
 */
export async function whileHeld(order, work) {
  let working = true;
  const extend = async () => {
    while (working) {
      const payBy = Math.max(Date.parse(order.pay_by), Date.parse(inSeconds(8)));
      await admin("POST", `/admin/orders/${order.id}/extend`, { pay_by: new Date(payBy) });
      await sleep(500);
    }
  };
  await Promise.all([extend(), work().finally(() => (working = false))]);
}
