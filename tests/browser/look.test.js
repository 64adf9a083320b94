// The shop's look, the reader's language, and what a visit weighs.
import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { createDrop } from "./drop.js";
import { inspect } from "./inspect.js";
import { amend, button, link, newShopper, newVisitor, radio, see } from "./shopper.js";
import { createSale, edgeUrl, eventually, inSeconds, shopUrl } from "./stack.js";

test("the shop's name, logo and colour show, and pale or black stays readable", async (t) => {
  const items = ["Small", "Large"].map((name) => ({ sku: name, name, price: 100, stock: 3 }));
  const [sale, page] = await Promise.all([
    createSale({ items }),
    newShopper(t, { viewport: { width: 320, height: 640 } }),
  ]);
  const shop = { name: "Fell and Forest Outfitters", logo_url: `${shopUrl}/logo.svg` };
  await amend(page, "/api/shop", () => shop);
  for (const [color, shown] of [
    ["#ffe600", "rgb(255, 230, 0)"],
    ["#000000", "rgb(0, 0, 0)"],
  ]) {
    shop.color = color;
    await page.goto(`/sales/${sale.id}`);
    await page.getByLabel("Large").check();
    await inspect(page, `brand-${color.slice(1)}`);
    assert.equal(
      await button(page, "Buy now").evaluate(
        (element) => getComputedStyle(element).backgroundColor,
      ),
      shown,
    );
  }
  assert.equal(await page.title(), `${sale.title} · ${shop.name}`);
  await eventually(async () =>
    assert.ok(
      await link(page, shop.name)
        .locator("img")
        .evaluate((image) => image.naturalWidth),
    ),
  );
});

test("a Chinese browser buys in Chinese, with its own prices and time zone", async (t) => {
  const items = [{ sku: "lamp", name: "蘑菇台灯", price: 19_900, list_price: 39_900, stock: 50 }];
  const endsAt = inSeconds(3600);
  const sale = await createSale({
    title: "蘑菇台灯，限量五十盏",
    currency: "CNY",
    image_url: `${shopUrl}/lamp.svg`,
    ends_at: endsAt,
    items,
  });
  const page = await newShopper(t, { locale: "zh-CN", timezoneId: "Asia/Shanghai" });
  await page.goto(`/sales/${sale.id}`);
  await see(page, "请在15分钟内付款");
  const there = new Date(Date.parse(endsAt) + 8 * 3_600_000);
  await see(
    page,
    new RegExp(
      `${there.getUTCMonth() + 1}月${there.getUTCDate()}日 ` +
        `0?${there.getUTCHours()}:${there.toISOString().slice(14, 16)}`,
    ),
  );
  assert.equal(await page.locator("html").getAttribute("lang"), "zh-Hans");
  await inspect(page, "chinese-open");
  await button(page, "立即抢购").click();
  await link(page, "支付 ¥199.00").waitFor();
  await inspect(page, "chinese-won");
});

test("the language is the first of the browser's that the pages have", async (t) => {
  for (const [languages, expected] of [
    [["nl", "zh-TW", "en"], "我的订单"],
    [["en-US@posix", "en-GB", "zh"], "My orders"],
    [["ko"], "My orders"],
  ]) {
    const page = await newVisitor(t);
    await page.addInitScript(
      (value) => Object.defineProperty(navigator, "languages", { value }),
      languages,
    );
    await page.goto("/orders");
    await link(page, expected).waitFor();
  }
});

for (const [locale, language] of [
  ["en-US", "en"],
  ["de-AT", "de"],
  ["es-MX", "es"],
  ["fr-FR", "fr"],
  ["ja-JP", "ja"],
  ["zh-CN", "zh-Hans"],
]) {
  test(`in ${locale}, a first visit is under 60 KB compressed, and a narrow phone buys`, async (t) => {
    const words = (await import(`../../edge/pages/languages/${language}.js`)).default;
    const [sale, page] = await Promise.all([
      createDrop({ show_winners: true, waitlist: true }),
      newShopper(t, { locale, viewport: { width: 320, height: 640 } }),
    ]);
    const bodies = new Map();
    page.on("response", (response) => {
      const url = response.url();
      if (url.startsWith(edgeUrl) && !bodies.has(url)) bodies.set(url, response.body());
    });
    await page.goto(`/sales/${sale.id}`);
    await see(page, words.noWinners);
    await button(page, words.buttons.buy).waitFor();
    page.removeAllListeners("response");
    const sizes = (await Promise.all(bodies.values())).map((body) => gzipSync(body).length);
    const bytes = sizes.reduce((sum, size) => sum + size);
    t.diagnostic(`${locale}: ${bytes} bytes in ${bodies.size} answers`);
    assert.deepEqual(
      [...bodies.keys()].flatMap((url) => url.match(/[\w-]+\.js$/) ?? []),
      language === "en" ? ["main.js"] : ["main.js", `${language}.js`],
    );
    assert.ok(bytes < 60_000, `${bytes} bytes`);

    assert.equal(await page.locator("html").getAttribute("lang"), language);
    await link(page, "Harbour Hoodie").click();
    await radio(page, "M").check();
    await button(page, words.window.add).click();
    await inspect(page, `language-${language}`);
    await button(page, words.buttons.buy).click();
    await see(page, words.states.held.title);
  });
}
