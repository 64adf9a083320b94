// The shop's look, the reader's language, and what a visit weighs.
import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { inspect } from "./inspect.js";
import { amend, button, link, newShopper, newVisitor, see } from "./shopper.js";
import { createSale, eventually, inSeconds, shopUrl } from "./stack.js";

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
    [["fr", "zh-TW", "en"], "我的订单"],
    [["en-US@posix", "en-GB", "zh"], "My orders"],
    [["ja"], "My orders"],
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

test("a first visit fetches under 50 KB compressed, in either language", async (t) => {
  const sale = await createSale({ show_winners: true });
  for (const locale of ["en-US", "zh-CN"]) {
    const page = await newShopper(t, { locale });
    const bodies = new Map();
    page.on(
      "response",
      (response) => bodies.has(response.url()) || bodies.set(response.url(), response.body()),
    );
    await page.goto(`/sales/${sale.id}`);
    await see(page, /No winners yet|还没有人抢中/);
    page.removeAllListeners("response");
    const bytes = (await Promise.all(bodies.values())).reduce(
      (sum, body) => sum + gzipSync(body).length,
      0,
    );
    t.diagnostic(`${locale}: ${bytes} bytes in ${bodies.size} answers`);
    assert.equal(
      [...bodies.keys()].filter((url) => /\/(languages\/|main\.js|style\.css)/.test(url)).length,
      3,
    );
    assert.ok(bytes < 50_000, `${bytes} bytes`);
  }
});
