// What a fan of a shop with no code does.
import assert from "node:assert/strict";
import { button, newShopper, see } from "../shopper.js";
import {
  buyerToken,
  createSale,
  eventually,
  mailbox,
  placeOrder,
  stripeStandIn,
  unique,
} from "../stack.js";

/** @import { Page } from "playwright-core" */

export const PAY = /^Pay €99\.00/;

export const SHIPPING = {
  countries: ["DE", "AT"],
  rates: [
    { name: "Standard", price: 490 },
    { name: "Express", price: 1200 },
  ],
};

export const newEmail = () => `${unique("fan")}@example.com`;

/** @param {object} [fields] */
export const createStripeSale = (fields) => createSale({ checkout: "stripe", ...fields });

/** On the login page. Returns the mail. @param {Page} page @param {string} email */
export async function askForCode(page, email) {
  const codeMails = async () => (await mailbox.to(email)).filter(({ code }) => code);
  const earlier = (await codeMails()).length;
  await page.getByLabel("E-mail address").fill(email);
  await button(page, "Send me a code").click();
  await see(page, "Check your e-mail");
  return eventually(async () => {
    const mail = (await codeMails()).at(earlier);
    assert.ok(mail, `${email} has no new code`);
    return mail;
  });
}

/** @param {Page} page @param {string} code */
export async function enterCode(page, code) {
  await page.getByLabel("Code").fill(code);
  await button(page, "Log in").click();
}

/** On the login page. @param {Page} page @param {string} email */
export async function logInByEmail(page, email = newEmail()) {
  await enterCode(page, (await askForCode(page, email)).code);
  await page.waitForURL((url) => url.pathname !== "/login");
  await see(page, `Logged in as ${email}`);
  return email;
}

/** The link in a mail whose address has this in it. @param {{links: string[]}} mail @param {string} part */
export const linkIn = (mail, part) => mail.links.find((address) => address.includes(part));

/** @param {Page} page */
export async function goToStripe(page) {
  await button(page, PAY).click();
  await see(page, "Stripe stand-in: no real money");
}

/** On the stand-in's page. @param {Page} page @param {Record<string, string>} [fields] By label. */
export async function payThere(page, fields = {}) {
  for (const [label, value] of Object.entries(fields))
    await page.getByLabel(label, { exact: true }).fill(value);
  await button(page, "Pay").click();
}

/** A winner at their order's page. @param {import("node:test").TestContext} t */
export async function newWinner(t, sale, options) {
  const token = await buyerToken();
  const [order, page] = await Promise.all([
    placeOrder(sale, token),
    newShopper(t, { token, ...options }),
  ]);
  await page.goto(`/orders/${order.id}`);
  return { order, page };
}

/** What the stand-in's books say of an order. @param {{id: string}} order */
export async function booksOf({ id }) {
  const { sessions, payments } = await stripeStandIn().books();
  return {
    sessions: sessions.filter((session) => session.client_reference_id === id),
    payments: payments.filter((payment) => payment.order === id),
  };
}
