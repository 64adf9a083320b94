// Every wait ends in a result or a reason, and every error has a way on.
import assert from "node:assert/strict";
import { suite, test } from "node:test";
import { inspect } from "./inspect.js";
import {
  button,
  endFaults,
  link,
  logInAtShop,
  newShopper,
  newVisitor,
  refuse,
  see,
} from "./shopper.js";
import {
  buyerToken,
  createSale,
  edgeUrl,
  placeOrder,
  shopUrl,
  sideBySide,
  unique,
} from "./stack.js";

const hang = () => {};

suite("dead ends", sideBySide(3), () => {
  test("a script that fails or hangs leaves a reason, and a retry that works", async (t) => {
    const [sale, page] = await Promise.all([createSale(), newShopper(t)]);
    for (const fault of [(route) => route.abort(), hang]) {
      await page.route(/main\.js$/, fault, { times: 1 });
      await page.goto(`/sales/${sale.id}`, { waitUntil: "commit" });
      await see(page, "This page did not load");
      if (fault !== hang) await inspect(page, "no-script");
      await link(page, "Try again").click();
      await button(page, "Buy now").waitFor();
    }
  });

  test("a language that fails or hangs leaves the page in English", async (t) => {
    const [sale, page] = await Promise.all([createSale(), newShopper(t, { locale: "de-DE" })]);
    for (const fault of [(route) => route.abort(), hang]) {
      await page.route(/de\.js$/, fault, { times: 1 });
      await page.goto(`/sales/${sale.id}`, { waitUntil: "commit" });
      await button(page, "Buy now").waitFor();
      assert.equal(await page.locator("html").getAttribute("lang"), "en");
    }
  });

  test("each page says when what it shows cannot be had, and then shows it", async (t) => {
    const [sale, token] = await Promise.all([createSale(), buyerToken()]);
    const [order, page] = await Promise.all([placeOrder(sale, token), newShopper(t, { token })]);
    const down = (route) => refuse(route, 503, "busy");
    for (const [path, calls, fault, text] of [
      ["/orders", /\/api\/(orders|entries)/, down, "1 × Trail runner"],
      ["/orders", /\/api\/orders/, hang, "1 × Trail runner"],
      [`/orders/${order.id}`, /\/api\/orders/, down, "You got it!"],
      [`/sales/${sale.id}`, /\/api\/sales/, hang, "You got it!"],
      ["/", /\/api\/sale-summaries/, down, /^Sales$/],
    ]) {
      await page.route(calls, fault);
      await page.goto(path);
      await see(page, "The site is busy or out of reach");
      await inspect(page, "not-loaded");
      const retry = await button(page, "Try again").elementHandle();
      await endFaults(page);
      // The page may have mended itself already.
      await retry.dispatchEvent("click");
      await see(page, text);
    }
  });

  test("an unknown address is a page with a way on, and a near miss finds its sale", async (t) => {
    const [sale, page] = await Promise.all([createSale(), newShopper(t)]);
    assert.equal((await page.goto("/nope/at/all")).status(), 404);
    await see(page, "There is no such page");
    await inspect(page, "no-page");
    await link(page, "See all sales").click();
    await page.goto("/sales");
    await page.getByRole("heading", { name: "Sales", exact: true }).waitFor();
    await page.goto(`/sales/${sale.id.toUpperCase()}/`);
    await button(page, "Buy now").waitFor();
    assert.equal((await (await fetch(`${edgeUrl}/nope/at/all`)).json()).code, "not_found");
  });

  test("a login that came too late is a page, whose button leads back to the sale", async (t) => {
    const [sale, page] = await Promise.all([createSale(), newVisitor(t)]);
    const fields = { token: await buyerToken({ seconds: -3600 }), next: `/sales/${sale.id}` };
    await page.goto("/");
    await page.evaluate((values) => {
      const form = Object.assign(document.createElement("form"), {
        method: "post",
        action: "/session",
      });
      for (const [name, value] of Object.entries(values))
        form.append(Object.assign(document.createElement("input"), { name, value }));
      document.body.appendChild(form).submit();
    }, fields);
    await see(page, "That login did not work");
    await inspect(page, "login-failed");
    assert.match(await link(page, "Log in").first().getAttribute("href"), /return_to=%2F$/);
    await page.getByRole("main").getByRole("link", { name: "Log in" }).click();
    await logInAtShop(page);
    await button(page, "Buy now").waitFor();
  });

  test("a shared address previews with the sale's title and picture, as text", async (t) => {
    const title = unique('"><i id=planted> & co');
    const sale = await createSale({ title, image_url: `${shopUrl}/runner.svg?a="&b` });
    const page = await newVisitor(t, { javaScriptEnabled: false });
    await page.goto(`/sales/${sale.id}`);
    const tag = (name) => page.locator(`meta[property="og:${name}"]`).getAttribute("content");
    assert.deepEqual([await tag("title"), await tag("image")], [title, sale.image_url]);
    assert.ok((await page.title()).startsWith(title));
    assert.equal(await page.locator("#planted").count(), 0);
  });
});
