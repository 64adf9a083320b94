// A first-come sale's page, state by state.
import assert from "node:assert/strict";
import { suite, test } from "node:test";
import { inspect } from "./inspect.js";
import { button, endFaults, link, newShopper, newVisitor, nudge, record, see } from "./shopper.js";
import {
  admin,
  buyerToken,
  createSale,
  edgeUrl,
  eventually,
  inSeconds,
  ordersOf,
  placeOrder,
  shopUrl,
  sideBySide,
  unique,
  untilPublic,
} from "./stack.js";

const look = {
  title: "The Runner, limited edition",
  description: "One run of our spring colours.",
  image_url: `${shopUrl}/runner.svg`,
};

suite("states", sideBySide(2), () => {
  test("logged out, upcoming, open, won, and the lists", async (t) => {
    const items = [41, 42, 43].map((size) => ({
      sku: `r${size}`,
      name: `Size ${size}`,
      price: 9900,
      list_price: 14_900,
      stock: size === 43 ? 0 : 20,
    }));
    const sale = await createSale({ ...look, items, listed: true, starts_at: inSeconds(1800) });
    t.after(() => admin("DELETE", `/admin/sales/${sale.id}`));
    const [visitor, page] = await Promise.all([newVisitor(t), newShopper(t)]);
    await visitor.goto("/");
    await visitor.locator(`a[href="/sales/${sale.id}"]`).waitFor();
    await inspect(visitor, "list");
    await visitor.locator(`a[href="/sales/${sale.id}"]`).click();
    await link(visitor, "Log in to buy").waitFor();
    await inspect(visitor, "logged-out");

    await page.goto(`/sales/${sale.id}`);
    await see(page, "Starts in");
    assert.equal(await page.locator("s").textContent(), "Usual price €149.00");
    await see(page, "Save 33%");
    await eventually(async () =>
      assert.ok(await page.locator(".picture").evaluate((image) => image.naturalWidth)),
    );
    await inspect(page, "upcoming");

    await admin("PATCH", `/admin/sales/${sale.id}`, { starts_at: inSeconds(-1) });
    await untilPublic(sale, { status: "open" });
    await placeOrder(sale);
    await page.reload();
    await see(page, "39 of 40 left");
    assert.equal(await page.getByRole("meter").getAttribute("aria-valuenow"), "39");
    await page.getByLabel("Size 42").check();
    await inspect(page, "open");

    await button(page, "Buy now").click();
    await see(page, "Time left to pay");
    await inspect(page, "won");
    await link(page, "My orders").click();
    await link(page, sale.title).waitFor();
    await inspect(page, "orders");
  });

  test("paused, all held, sold out and ended follow one another without a reload", async (t) => {
    const [sale, page] = await Promise.all([
      createSale({ items: [{ sku: "one", name: "Trail runner", price: 9900, stock: 1 }] }),
      newShopper(t),
    ]);
    await page.goto(`/sales/${sale.id}`);
    await button(page, "Buy now").waitFor();
    const reach = async (label, state) => {
      assert.ok(await button(page, label).isDisabled());
      await inspect(page, state);
    };

    await admin("POST", `/admin/sales/${sale.id}/pause`);
    await reach("Paused", "paused");
    await admin("POST", `/admin/sales/${sale.id}/resume`);
    const order = await placeOrder(sale);
    await reach("Sold out for now", "all-held");
    await see(page, "units may come back");
    await admin("POST", `/admin/orders/${order.id}/pay`, { payment_id: unique("payment") });
    await reach("Sold out", "sold-out");
    assert.equal(await page.getByText("units may come back").count(), 0);
    await admin("POST", `/admin/sales/${sale.id}/close`);
    await reach("Sale ended", "ended");
  });

  test("offline, the page says so, and a click buys once the network is back", async (t) => {
    const [sale, page] = await Promise.all([createSale({ limit_per_buyer: 3 }), newShopper(t)]);
    await page.goto(`/sales/${sale.id}`);
    await button(page, "One more").click();
    await page.context().setOffline(true);
    await see(page, "You are offline");
    const banner = await page.getByText("You are offline").boundingBox();
    const brand = await page.locator(".brand bdi").boundingBox();
    assert.ok(banner.y + banner.height <= brand.y, "the banner covers nothing");
    await button(page, "Buy now").click();
    await see(page, "It tries again when you are back online");
    await inspect(page, "offline");

    await page.context().setOffline(false);
    await see(page, "2 × Trail runner");
    await page.getByText("You are offline").waitFor({ state: "hidden" });
    assert.equal((await ordersOf(sale)).length, 1);
  });

  test("a site that does not answer at first says so, and then loads", async (t) => {
    const [sale, page] = await Promise.all([createSale(), newShopper(t)]);
    await page.route(`${edgeUrl}/api/**`, (route) => route.abort());
    await page.goto(`/sales/${sale.id}`);
    await see(page, "The site is busy or out of reach");
    await endFaults(page);
    await button(page, "Buy now").waitFor();
    assert.equal(await page.getByText("out of reach").count(), 0);
  });

  test("the winners board is live, ranked, masked, and only where a sale has one", async (t) => {
    const items = [{ sku: "runner", name: "Trail runner", price: 9900, stock: 30 }];
    const [sale, page] = await Promise.all([createSale({ ...look, items }), newVisitor(t)]);
    const reads = record(page, /\/winners$/);
    await page.goto(`/sales/${sale.id}`);
    await see(page, "30 of 30 left");
    assert.deepEqual(reads, []);

    await admin("PATCH", `/admin/sales/${sale.id}`, { show_winners: true });
    await see(page, "No winners yet");
    const initials = [..."AB李DEFGHIJKL"];
    for (const initial of initials)
      await placeOrder(sale, await buyerToken({ name: `${initial} secret` }));
    await nudge(page);
    await button(page, "Show all 12").waitFor();
    const rows = () => page.getByRole("listitem").allTextContents();
    const expected = initials.map((initial, index) => `${index + 1}${initial}***Trail runner`);
    assert.deepEqual(await rows(), expected.slice(0, 10));
    await inspect(page, "winners");
    await button(page, "Show all 12").click();
    assert.deepEqual(await rows(), expected);
  });
});
