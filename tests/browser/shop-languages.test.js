// The example shop speaks the shopper's language.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { LANGUAGES, voiceFor } from "../../examples/shop/language.js";
import { inspect } from "./inspect.js";
import { heading, hoodieSale, textOf } from "./shop-fixtures.js";
import { newVisitor, see } from "./shopper.js";
import { admin, buyerToken, eventually, placeOrder, shopUrl, unique } from "./stack.js";

/** Each text's path, with the names that it fills in. */
const shapeOf = (words, path = "") =>
  typeof words === "string"
    ? [`${path} ${(words.match(/\{\w+\}/g) ?? []).sort()}`]
    : Object.entries(words).flatMap(([key, value]) => shapeOf(value, `${path}.${key}`));

test("every language has the same keys and names, and says who wrote it", () => {
  const folder = new URL("../../examples/shop/languages/", import.meta.url);
  const files = Object.keys(LANGUAGES).map((tag) => `${tag}.js`);
  assert.deepEqual(readdirSync(folder).sort(), files.sort());
  for (const [tag, words] of Object.entries(LANGUAGES)) {
    assert.deepEqual(shapeOf(words).sort(), shapeOf(LANGUAGES.en).sort(), tag);
    if (tag !== "en")
      assert.match(readFileSync(new URL(`${tag}.js`, folder), "utf8"), /Model-written/);
  }
});

test("the most wanted language that the shop has is chosen", () => {
  for (const [header, language] of [
    [undefined, "en"],
    ["*", "en"],
    ["pt-BR,pt;q=0.9", "en"],
    ["pt-BR, es;q=0.8, en;q=0.5", "es"],
    ["en;q=0.2, JA ; q=0.9", "ja"],
    ["fr;q=0, de-CH", "de"],
    ["zh-CN,zh;q=0.9", "zh-Hans"],
    ["<b>;q=x,,constructor, fr", "fr"],
  ]) {
    assert.equal(voiceFor(header).language, language, header);
  }
});

for (const [index, [locale, language, total]] of [
  ["en-GB", "en", /€1,249\.50/],
  ["zh-CN", "zh-Hans", /€1,249\.50/],
  ["de-DE", "de", /1\.249,50\s€/],
  ["fr-FR", "fr", /1\s249,50\s€/],
  ["es-ES", "es", /1249,50\s€/],
  ["ja-JP", "ja", /€1,249\.50/],
].entries()) {
  test(`every page is in ${language}, with names and reasons and no codes`, async (t) => {
    const words = LANGUAGES[language];
    const [sale, page] = await Promise.all([hoodieSale(), newVisitor(t, { locale })]);
    const order = await placeOrder(sale, await buyerToken({ id: `shopper-${801 + index}` }));
    async function check(url, title, state) {
      await page.goto(url);
      await heading(page, title);
      assert.equal(await page.locator("html").getAttribute("lang"), language);
      assert.doesNotMatch(await textOf(page), /H-B-M|[a-z]_[a-z]|[{}]|undefined/);
      if (state) await inspect(page, `shop-${state}-${language}`);
    }

    await check(`${shopUrl}/login`, words.login.title, "login");
    await check(`${shopUrl}/size-guide`, words.sizeGuide.title, "size-guide");
    await check(`${shopUrl}/terms`, words.terms.title);
    await check(`${shopUrl}/privacy`, words.privacy.title);
    await check(`${shopUrl}/nope`, words.problems.notFound.title);
    await check(`${shopUrl}/checkout`, words.problems.badLink.title);
    await check(order.checkout_url, words.checkout.title, "checkout");
    await see(page, "Harbour hoodie");
    assert.match(await page.getByRole("button").innerText(), total);

    await admin("POST", `/admin/orders/${order.id}/cancel`);
    await admin("POST", `/admin/orders/${order.id}/pay`, { payment_id: unique("late") });
    await check(order.checkout_url, words.outcomes.refund_due.title);
    await see(page, words.reasons.cancelled_by_operator);

    const form = { phone: String(5550000801 + index), password: "doorbuster" };
    await page.request.post(`${shopUrl}/login`, { form });
    await eventually(async () => {
      await page.goto(shopUrl);
      const row = await page
        .getByRole("row")
        .filter({ hasText: order.id })
        .innerText({ timeout: 500 });
      assert.ok(row.includes("Harbour hoodie") && row.endsWith(words.states.refund_due), row);
    });
    await inspect(page, `shop-home-${language}`);
  });
}
