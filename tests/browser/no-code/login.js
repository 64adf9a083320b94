// Logging in by e-mail and through a provider.
import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "../inspect.js";
import { button, link, newVisitor, record, see } from "../shopper.js";
import { createSale, edgeUrl, eventually, mailbox, placeOrder, sizes } from "../stack.js";
import { askForCode, enterCode, linkIn, logInByEmail, newEmail } from "./steps.js";

/** As a Japanese keyboard types them. @param {string} digits */
const fullWidth = (digits) => digits.replace(/\d/g, (digit) => "０１２３４５６７８９"[digit]);

export function loginTests() {
  test("a wrong code is explained, a reload keeps the step, and an earlier code works", async (t) => {
    const [page, email] = [await newVisitor(t), newEmail()];
    await page.goto("/login?next=//elsewhere.invalid/");
    await button(page, "Send me a code").click();
    await see(page, "Enter an e-mail address");
    await askForCode(page, newEmail());
    await button(page, "Use another address").click();
    await inspect(page, "login");
    const { code } = await askForCode(page, email);
    await page.reload();
    await see(page, email);
    await inspect(page, "login-code");

    await enterCode(
      page,
      code.replace(/^./, (digit) => (Number(digit) + 1) % 10),
    );
    await see(page, /That code is wrong.*last 10 minutes.*link in the mail/);
    await inspect(page, "login-wrong-code");
    await button(page, "Send again").click();
    await see(page, "Another code is on its way");
    await eventually(async () => assert.equal((await mailbox.to(email)).length, 2));
    await enterCode(page, ` ${fullWidth(code.slice(0, 3))} ${code.slice(3)} `);
    await see(page, `Logged in as ${email}`);
    assert.equal(page.url(), `${edgeUrl}/`);
    assert.equal(await page.evaluate(() => localStorage.length), 0);
  });

  test("a scanner does not spend the link, and the fan's tap logs in both tabs", async (t) => {
    const [sale, page, scanner] = await Promise.all([
      createSale({ items: sizes({ 41: 5, 42: 5 }) }),
      newVisitor(t),
      newVisitor(t),
    ]);
    const email = newEmail();
    await page.goto(`/sales/${sale.id}`);
    await page.getByLabel("Size 42").check();
    await link(page, "Log in to buy").click();
    const address = linkIn(await askForCode(page, email), "/login?");

    const tries = record(scanner, /^\/api\/login\/code$/);
    await scanner.goto(address);
    await button(scanner, "Log in").evaluate((element) => element.click());
    await scanner.reload();
    await see(scanner, email);
    assert.doesNotMatch(scanner.url(), /code=|email=/);
    await inspect(scanner, "login-link");
    assert.deepEqual(tries, []);

    const tab = await page.context().newPage();
    await tab.goto(address);
    await button(tab, "Log in").click();
    for (const each of [tab, page]) {
      await button(each, "Buy now").waitFor();
      assert.ok(await each.getByLabel("Size 42").isChecked());
    }

    await button(scanner, "Log in").click();
    await see(scanner, "This link has been used already");
    await button(scanner, "Get a new code").click();
    assert.equal(await scanner.getByLabel("E-mail address").inputValue(), email);
  });

  test("a fan logs in through the provider, after cancelling once", async (t) => {
    const [sale, page] = await Promise.all([
      createSale({ items: sizes({ 41: 5, 42: 5 }) }),
      newVisitor(t),
    ]);
    await page.goto(`/sales/${sale.id}`);
    await page.getByLabel("Size 42").check();
    await link(page, "Log in to buy").click();
    await link(page, "Continue with Fan Club").click();
    await page.getByRole("link", { name: "Cancel" }).click();
    await see(page, "The login with Fan Club was cancelled or refused.");
    await inspect(page, "login-denied");

    await link(page, "Continue with Fan Club").click();
    await page.getByPlaceholder("Enter any login").fill("alice");
    await page.getByPlaceholder("and password").fill("anything");
    await button(page, "Sign-in").click();
    await button(page, "Continue").click();
    await see(page, "Logged in as Alice");
    await button(page, "Buy now").click();
    await see(page, "1 × Size 42");
  });

  test("another account's order says whose login this is, and offers to switch", async (t) => {
    const [sale, owner, page] = await Promise.all([createSale(), newVisitor(t), newVisitor(t)]);
    await owner.goto("/login");
    const email = await logInByEmail(owner);
    const [session] = await owner.context().cookies();
    const order = await placeOrder(sale, session.value);

    await page.goto(`/login?next=/orders/${order.id}`);
    const other = await logInByEmail(page);
    await see(page, "belongs to another account");
    await page.getByRole("main").getByText(other).waitFor();
    await inspect(page, "order-of-another");
    await button(page, "Use another account").click();
    await logInByEmail(page, email);
    await see(page, "You got it!");
  });

  test("an alias of a winner's address is told why it is past the limit", async (t) => {
    const [sale, first, second] = await Promise.all([
      createSale({ checkout: "none", limit_by: ["email"] }),
      newVisitor(t),
      newVisitor(t),
    ]);
    await Promise.all([first, second].map((page) => page.goto(`/login?next=/sales/${sale.id}`)));
    const email = await logInByEmail(first);
    await button(first, "Buy now").click();
    await logInByEmail(second, email.replace("@", "+2@"));
    await see(first, "It is yours");
    await button(second, "Buy now").click();
    await see(second, "Another account with the same mailbox has taken part");
  });
}
