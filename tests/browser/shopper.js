// Shoppers in Chromium, each with cookies, storage and an address of their own.
import assert from "node:assert/strict";
import { randomInt } from "node:crypto";
import { after } from "node:test";
import { chromium } from "playwright-core";
import { buyerToken, edgeUrl, eventually, newAddress, onPath, PATIENCE_MS } from "./stack.js";

/** @import { Page, Route } from "playwright-core" */

const browser = await chromium.launch({
  executablePath:
    process.env.DOORBUSTER_CHROMIUM || onPath("chromium", "chromium-browser", "google-chrome"),
  args: ["--disable-gpu", "--disable-quic"],
});
after(() => browser.close());

/**
 * A visitor who is not logged in. The test fails if a script throws or breaks the content security
 * policy.
 * @param {import("node:test").TestContext} t
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
export async function newVisitor(t, options) {
  const context = await browser.newContext({
    baseURL: edgeUrl,
    locale: "en-US",
    viewport: { width: 390, height: 844 },
    extraHTTPHeaders: { "cf-connecting-ip": newAddress() },
    ...options,
  });
  context.setDefaultTimeout(PATIENCE_MS);
  const faults = [];
  context.on("weberror", (event) => faults.push(event.error().stack));
  context.on(
    "console",
    (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()),
  );
  t.after(async () => {
    await context.unrouteAll({ behavior: "ignoreErrors" });
    await context.close();
    assert.deepEqual(faults, []);
  });
  return context.newPage();
}

/** Sets the edge's cookie without a trip to the shop. @param {Page} page @param {string} token */
export async function useToken(page, token) {
  const response = await page.request.post("/session", {
    form: { token, next: "/" },
    maxRedirects: 0,
  });
  assert.equal(response.status(), 303, await response.text());
}

/**
 * @param {import("node:test").TestContext} t
 * @param {import("playwright-core").BrowserContextOptions & {token?: string}} [options]
 */
export async function newShopper(t, { token, ...options } = {}) {
  const page = await newVisitor(t, options);
  await useToken(page, token ?? (await buyerToken()));
  return page;
}

let accounts = randomInt(1000);

/**
 * Fills in the shop's login form, which `page` must be showing, and waits to be back at the edge.
 * @param {Page} page
 */
export async function logInAtShop(page, number = (accounts++ % 1000) + 1) {
  await page.getByLabel("Phone number").fill(String(5550000000 + number));
  await page.getByLabel("Password").fill("doorbuster");
  await button(page, "Log in").click();
  await button(page, "Log out").waitFor();
  return { id: `shopper-${number}`, name: `Demo shopper ${number}` };
}

/** @param {Page} page @param {string | RegExp} name */
export const button = (page, name) => page.getByRole("button", { name, exact: true });

/** @param {Page} page @param {string | RegExp} name */
export const link = (page, name) => page.getByRole("link", { name, exact: true });

/** @param {Page} page @param {string | RegExp} name */
export const radio = (page, name) => page.getByRole("radio", { name, exact: true });

/** The text on show that describes a control. @param {import("playwright-core").Locator} control */
export const described = (control) =>
  control.evaluate((element) => element.ariaDescribedByElements[0].innerText);

/** Fails if `text` is on show now. @param {Page} page @param {string | RegExp} text */
export async function seeNo(page, text) {
  assert.deepEqual(await page.getByText(text).filter({ visible: true }).allInnerTexts(), []);
}

/** Waits until `text` is on show. @param {Page} page @param {string | RegExp} text */
export async function see(page, text) {
  try {
    await page.getByText(text).filter({ visible: true }).first().waitFor();
  } catch (cause) {
    throw new Error(
      `Expected "${text}" at ${page.url()}, which says:\n${await page.locator("body").innerText()}`,
      { cause },
    );
  }
}

/** @param {Page} page @param {{id: string}} sale */
export async function openAndBuy(page, sale) {
  await page.goto(`/sales/${sale.id}`);
  await button(page, "Buy now").click();
}

/**
 * A list that grows with the path of each matching request, from any of the shopper's tabs.
 * @param {Page} page
 * @param {RegExp} pattern
 */
export function record(page, pattern) {
  const paths = [];
  page.context().on("request", (request) => {
    const { pathname } = new URL(request.url());
    if (pattern.test(pathname)) paths.push(pathname);
  });
  return paths;
}

/** The same for the shopper's calls that the edge passed on to the origin. @param {Page} page */
export function recordForwarded(page) {
  const paths = [];
  page.context().on("response", (response) => {
    if (response.headers()["x-request-id"]) paths.push(new URL(response.url()).pathname);
  });
  return paths;
}

/** Answers in the edge's place. @param {Route} route @param {number} status @param {string} code */
export const refuse = (route, status, code) =>
  route.fulfill({
    status,
    contentType: "application/problem+json",
    headers: { "retry-after": "1" },
    json: { code, detail: code },
  });

/** Has the page poll now, as it does when the network comes back. @param {Page} page */
export const nudge = (page) => page.evaluate(() => dispatchEvent(new Event("online")));

/** Waits for the countdown to move. @param {Page} page */
export async function nextTick(page) {
  const before = await page.getByRole("timer").innerText();
  await eventually(async () => assert.notEqual(await page.getByRole("timer").innerText(), before));
}

/** Lets the request reach the edge, and drops the answer. @param {Route} route */
export async function loseReply(route) {
  await route.fetch();
  await route.abort();
}

/**
 * Takes the faults away. Playwright then sends on a request that a handler still holds, and that
 * handler throws when it answers, which after `page.unroute` would fail the whole file.
 * @param {Page} page
 */
export const endFaults = (page) => page.unrouteAll({ behavior: "ignoreErrors" });

/**
 * Changes the edge's real answers on their way to the page.
 * @param {Page} page
 * @param {string} path
 * @param {(body: any) => object} change
 */
export const amend = (page, path, change) =>
  page.route(edgeUrl + path, async (route) => {
    // The page may go away while its request is out.
    const body = await route
      .fetch()
      .then((response) => response.json())
      .catch(() => null);
    await (body ? route.fulfill({ json: { ...body, ...change(body) } }) : route.abort());
  });

/** The edge goes on saying that the shopper has nothing, as it does for a moment. @param {Page} page */
export const withholdStanding = (page) =>
  page.route(/\/mine$/, (route) => route.fulfill({ json: { orders: [], owned: [], entry: null } }));

/** @param {Page} page @param {number} place */
export const seePlace = (page, place) => see(page, new RegExp(`^Your place in the queue${place}$`));

/** How many links the browser keeps. @param {Page} page */
export const storedLinks = (page) =>
  page.evaluate(async () => {
    const resultOf = (request) =>
      new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database = await resultOf(indexedDB.open("doorbuster"));
    return resultOf(database.transaction("links").objectStore("links").count());
  });
