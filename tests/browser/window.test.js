// A sale with products: the grid, a product, and the basket.
import assert from "node:assert/strict";
import { suite, test } from "node:test";
import { createDrop } from "./drop.js";
import { inspect } from "./inspect.js";
import {
  button,
  described,
  link,
  logInAtShop,
  newShopper,
  newVisitor,
  nudge,
  openAndBuy,
  radio,
  record,
  see,
  seeNo,
  seePlace,
  withholdStanding,
} from "./shopper.js";
import {
  admin,
  buy,
  buyerToken,
  createSale,
  entriesOf,
  eventually,
  inSeconds,
  ordersOf,
  shopUrl,
  sideBySide,
  untilPublic,
} from "./stack.js";

const tile = (page, name) => page.getByRole("listitem").filter({ has: link(page, name) });

async function pick(page, product, ...values) {
  if (product) await link(page, product).click();
  for (const value of values) await radio(page, new RegExp(`^${value}\\b`)).check();
}

async function add(page, product, ...values) {
  await pick(page, product, ...values);
  await button(page, "Add to basket").click();
}

const shownPicture = (page) =>
  page.locator(".strip").evaluate((strip) => {
    const index = Math.round(strip.scrollLeft / strip.clientWidth);
    return strip.children[index].firstChild.src.split("/").pop();
  });

suite("a shop window", sideBySide(2), () => {
  for (const [device, viewport] of [
    ["phone", { width: 390, height: 844 }],
    ["desktop", { width: 1280, height: 800 }],
  ]) {
    test(`on a ${device}, a hoodie and a tee are bought, and a second hoodie is not`, async (t) => {
      const [sale, page] = await Promise.all([createDrop(), newVisitor(t, { viewport })]);
      await page.goto(`/sales/${sale.id}`);
      await add(page, "Harbour Hoodie", "Black", "M");
      await see(page, "Harbour Hoodie, Black, M is in your basket.");

      await add(page, null, "Sand", "L");
      await see(page, "Limit 1 per shopper for Harbour Hoodie. Your basket already has Harbour");
      await inspect(page, `window-second-hoodie-${device}`);
      await add(page, "Harbour Tee", "White", "S");
      await see(page, "That is all that your limit allows.");
      await link(page, "Log in to buy").click();
      await logInAtShop(page);

      const choice = "Harbour Hoodie, Black, M + Harbour Tee, White, S";
      assert.equal(await described(button(page, "Buy now")), choice);
      await inspect(page, `window-basket-${device}`);
      await button(page, "Buy now").click();
      await see(page, "You got it!");
      await inspect(page, `window-won-${device}`);
      const [order, ...others] = await ordersOf(sale);
      assert.deepEqual(others, []);
      assert.partialDeepStrictEqual(order.lines, [
        { sku: "hoodie-black-M", product: "hoodie", options: { Colour: "Black", Size: "M" } },
        { sku: "tee-white-S", product: "tee", options: { Colour: "White", Size: "S" } },
      ]);

      await add(page, "Harbour Hoodie", "Sand", "L");
      await see(page, "Limit 1 per shopper for Harbour Hoodie. You have already ordered 1.");
      await link(page, "Pay €165.00").click();
      await see(page, "Harbour Tee");
    });
  }

  test("the grid and the sizes show what is sold out, and what has a waitlist", async (t) => {
    const [sale, page] = await Promise.all([
      createDrop({ image_url: `${shopUrl}/low-tide.svg` }),
      newShopper(t),
    ]);
    await page.goto(`/sales/${sale.id}`);
    assert.match(await tile(page, "Harbour Cap").innerText(), /^Sold out\n/);
    assert.deepEqual(await tile(page, "Harbour Hoodie").locator("s").allTextContents(), [
      "XS (Sold out)",
    ]);
    await see(page, "Incl. VAT, plus shipping");
    assert.equal(await link(page, "Size guide").getAttribute("href"), `${shopUrl}/`);
    await inspect(page, "window-grid");

    await pick(page, "Harbour Hoodie", "XS");
    await radio(page, "XL 1 left").waitFor();
    await radio(page, "XS Sold out").waitFor();
    await radio(page, "Sand").waitFor();
    assert.ok(
      await page.locator(".product").getByRole("button", { name: "Sold out" }).isDisabled(),
    );
    await inspect(page, "window-size-sold-out");

    await admin("PATCH", `/admin/sales/${sale.id}`, { waitlist: true });
    await radio(page, "XS Waitlist").waitFor();
    assert.match(await tile(page, "Harbour Cap").innerText(), /Waitlist open/);
    await button(page, "Choose for the waitlist").click();
    await add(page, "Harbour Tee", "M");
    await see(page, "Sold out: Harbour Hoodie, Black, XS. Take out what is sold out");
    await inspect(page, "window-partly-gone");
    await button(page, "Remove: Harbour Tee, White, M").click();
    await button(page, "Join the waitlist").click();
    await seePlace(page, 1);
    await inspect(page, "window-waiting");
  });

  test("a colour brings its picture, and the address and Back follow the product", async (t) => {
    const [sale, page] = await Promise.all([createDrop(), newShopper(t)]);
    await page.goto(`/sales/${sale.id}`);
    const documents = record(page, /^\/sales\/|\.js$/);
    await pick(page, "Harbour Hoodie", "Sand");
    assert.equal(await shownPicture(page), "hoodie-sand.svg");
    await button(page, "Picture 4").click();
    await pick(page, null, "M");
    assert.equal(await shownPicture(page), "hoodie-sand-back.svg");
    await see(page, "Heavy cotton & a relaxed fit.");
    await page.setViewportSize({ width: 700, height: 390 });
    await eventually(async () => assert.equal(await shownPicture(page), "hoodie-sand-back.svg"));
    await inspect(page, "window-product");
    await page.goBack();
    await link(page, "Harbour Hoodie").waitFor();
    assert.deepEqual(documents, []);

    await page.goto(`/sales/${sale.id}?product=tee`);
    await button(page, "Add to basket").click();
    await see(page, "Choose first: Size.");
    await page.goto(`/sales/${sale.id}?product=none`);
    await link(page, "Harbour Tee").waitFor();
  });

  test("a size is swapped, and a pick that is not in the basket is pointed out", async (t) => {
    const [sale, page] = await Promise.all([createDrop(), newShopper(t)]);
    await page.goto(`/sales/${sale.id}`);
    await add(page, "Harbour Hoodie", "M");
    await pick(page, null, "L");
    await button(page, "Take this one instead").click();
    await pick(page, "Harbour Tee", "S");
    await see(page, "Harbour Tee, White, S is not in your basket yet.");
    assert.equal(await described(button(page, "Buy now")), "Harbour Hoodie, Black, L");
  });

  test("the button that a first Add brings up under the finger takes no second tap", async (t) => {
    const [sale, page] = await Promise.all([createDrop(), newShopper(t)]);
    await page.goto(`/sales/${sale.id}`);
    await pick(page, "Harbour Hoodie", "M");
    const [isInView, takesTap] = await button(page, "Add to basket").evaluate((add) => {
      add.click();
      const buy = document.querySelector("[type=submit]");
      const { x, y, width, height } = buy.getBoundingClientRect();
      return [
        y < innerHeight,
        buy.contains(document.elementFromPoint(x + width / 2, y + height / 2)),
      ];
    });
    assert.ok(isInView && !takesTap);
    await button(page, "Buy now").click();
    await see(page, "You got it!");
  });

  test("the basket knows of an order from another device, and what it leaves", async (t) => {
    const token = await buyerToken();
    const [sale, page] = await Promise.all([createDrop(), newShopper(t, { token })]);
    await buy(sale, token, "hoodie-sand-S");
    await page.goto(`/sales/${sale.id}`);
    await button(page, "Buy again").click();
    await see(page, "You have already ordered 1. Your limit leaves room for 1 more.");
    await link(page, "Still to pay: Harbour Hoodie, Sand, S").waitFor();
    assert.match(await tile(page, "Harbour Hoodie").innerText(), /Ordered/);
    await inspect(page, "window-buy-again");
    await add(page, "Harbour Tee", "M");
    await button(page, "Buy now").click();
    await link(page, "Pay €45.00").waitFor();
    await link(page, "Pay €120.00").waitFor();
    await inspect(page, "window-two-orders");
  });

  test("a page that has not heard of that order is told the product's limit", async (t) => {
    const token = await buyerToken();
    const [sale, page] = await Promise.all([createDrop(), newShopper(t, { token })]);
    await withholdStanding(page);
    await page.goto(`/sales/${sale.id}`);
    await add(page, "Harbour Hoodie", "M");
    await buy(sale, token, "hoodie-sand-S");
    await button(page, "Buy now").click();
    await see(page, "Limit 1 per shopper for Harbour Hoodie. You have already ordered 1.");
    await see(page, "1 × Harbour Hoodie, Sand, S");
    await inspect(page, "window-refused");
  });

  test("a click that went through in spite of a reload leaves no basket behind", async (t) => {
    for (const [call, size, choose, send, outcome] of [
      [/\/buy\//, "M", "Add to basket", "Buy now", "You got it!"],
      [/\/waitlist$/, "XS", "Choose for the waitlist", "Join the waitlist", "You are on the wait"],
    ]) {
      const [sale, page] = await Promise.all([createDrop({ waitlist: true }), newShopper(t)]);
      await page.goto(`/sales/${sale.id}`);
      await pick(page, "Harbour Hoodie", size);
      await button(page, choose).click();
      const sent = Promise.withResolvers();
      await page.route(call, (route) => route.fetch().then(sent.resolve), { times: 1 });
      await button(page, send).click();
      await sent.promise;
      await page.reload();
      await see(page, outcome);
      await page.getByRole("heading", { name: "Your basket" }).waitFor({ state: "hidden" });
      await seeNo(page, "The page was reloaded");
    }
  });

  test("a product is chosen and bought with the keyboard alone", async (t) => {
    const [sale, page] = await Promise.all([createDrop(), newShopper(t)]);
    await page.goto(`/sales/${sale.id}`);
    await button(page, "Buy now").waitFor();
    const tabTo = async (control) => {
      for (let presses = 0; presses < 20; presses++) {
        await page.keyboard.press("Tab");
        if (await control.evaluate((element) => element === document.activeElement)) return;
      }
      assert.fail(`Tab never reaches ${control}`);
    };
    await tabTo(link(page, "Harbour Tee"));
    await page.keyboard.press("Enter");
    await tabTo(radio(page, "White"));
    for (const key of ["ArrowRight", "Tab", "ArrowRight", "Tab", "Enter"])
      await page.keyboard.press(key);
    await tabTo(button(page, "Buy now"));
    await page.keyboard.press("Enter");
    await see(page, "1 × Harbour Tee, Navy, S");
  });

  test("with a limit of one there is no basket, and a draw is entered the same way", async (t) => {
    const [sale, page] = await Promise.all([
      createDrop({ limit_per_buyer: 1, mode: "draw" }),
      newShopper(t),
    ]);
    await page.goto(`/sales/${sale.id}`);
    await pick(page, "Harbour Hoodie", "M");
    await pick(page, "Harbour Tee", "L", "Navy");
    assert.equal(await described(button(page, "Enter the draw")), "Harbour Tee, Navy, L");
    await inspect(page, "window-draw");
    await button(page, "Enter the draw").click();
    await see(page, "You are in the draw");
    assert.ok(await radio(page, "M").isDisabled());
    assert.deepEqual((await entriesOf(sale))[0].lines, [{ sku: "tee-navy-L", quantity: 1 }]);
  });

  test("a choice is made before the start, and follows what the shop corrects", async (t) => {
    const [sale, page] = await Promise.all([
      createDrop({ starts_at: inSeconds(1800) }),
      newShopper(t),
    ]);
    const path = `/admin/sales/${sale.id}`;
    await page.goto(`/sales/${sale.id}`);
    await add(page, "Harbour Tee", "M");
    await add(page, "Harbour Hoodie", "M");
    await inspect(page, "window-upcoming");
    await admin("DELETE", `${path}/items/tee-white-M`);
    await admin("PATCH", path, { starts_at: inSeconds(-1) });
    await untilPublic(sale, { status: "open" });
    await nudge(page);
    await see(page, "Something that you chose is no longer in the sale");

    await admin("PATCH", `${path}/products/hoodie`, { name: "Haven Hoodie" });
    await admin("PATCH", `${path}/items/hoodie-black-M`, { name: "Haven Hoodie, Black, M" });
    await page.getByRole("heading", { name: "Haven Hoodie" }).waitFor();
    await eventually(async () =>
      assert.equal(await described(button(page, "Buy now")), "Haven Hoodie, Black, M"),
    );
    await admin("POST", `${path}/close`);
    await button(page, "Sale ended").waitFor();
    await seeNo(page, "Add to basket");
    await inspect(page, "window-ended");
  });

  test("a sale with one item stays one tap, with its product's pictures", async (t) => {
    const images = ["", "-back"].map((side) => `${shopUrl}/cap-navy${side}.svg`);
    const [sale, page] = await Promise.all([
      createSale({
        title: "The Harbour Cap",
        price_note: "Free shipping",
        products: [{ id: "cap", name: "Cap", images, description: "Six panels." }],
        items: [{ sku: "cap", name: "Harbour Cap", price: 3500, stock: 5, product: "cap" }],
      }),
      newShopper(t),
    ]);
    await page.goto(`/sales/${sale.id}`);
    await button(page, "Picture 2").waitFor();
    await see(page, "Six panels.");
    await see(page, "Free shipping");
    await inspect(page, "one-item-product");
    await openAndBuy(page, sale);
    await see(page, "1 × Harbour Cap");
  });

  test("odd catalogues work, and a merchant's markup stays text", async (t) => {
    const markup = (word) => `<i id=planted>${word}</i>`;
    const item = (sku, fields) => ({ sku, name: sku, price: 100, stock: 2, ...fields });
    const [sale, page] = await Promise.all([
      createSale({
        limit_per_buyer: 5,
        price_note: markup("note"),
        links: [{ label: markup("link"), url: `${shopUrl}/?"><i/id=planted>` }],
        products: [
          { id: "a&b #1", name: markup("name"), description: markup("about") },
          { id: "prints", name: "Prints" },
        ],
        items: [
          item("a", {
            product: "a&b #1",
            options: { [markup("option")]: markup("a"), Fit: "Slim" },
          }),
          item("b", { product: "a&b #1", options: { [markup("option")]: "b", Fit: "Wide" } }),
          item("Heron", { product: "prints" }),
          item("Gull", { product: "prints" }),
          item("Sticker"),
        ],
      }),
      newShopper(t),
    ]);
    await page.goto(`/sales/${sale.id}`);
    await link(page, "Prints").waitFor();
    await inspect(page, "window-no-pictures");
    await pick(page, markup("name"), "b", "Slim");
    await see(page, "This combination is not in the sale.");
    for (const word of ["note", "link", "about", "option", "a"]) await see(page, markup(word));
    assert.equal(await page.locator("#planted").count(), 0);

    await add(page, "Prints", "Gull");
    await add(page, "Sticker");
    for (let taps = 0; taps < 2; taps++) await button(page, "One more: Sticker").click();
    await see(page, "Only 2 left of Sticker.");
    await inspect(page, "window-quantities");
    await button(page, "Buy now").click();
    await see(page, "2 × Sticker");
    await see(page, "1 × Gull");
  });
});
