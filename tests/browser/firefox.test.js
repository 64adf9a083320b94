// The main path in a second engine. Playwright drives only its own build of Firefox, so this goes
// through geckodriver.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Builder, By, until } from "selenium-webdriver";
import { Options, ServiceBuilder } from "selenium-webdriver/firefox.js";
import { createDrop } from "./drop.js";
import { edgeUrl, onPath, ordersOf, PATIENCE_MS } from "./stack.js";

async function startFirefox(t) {
  const options = new Options()
    .setBinary(onPath("firefox"))
    .addArguments("--headless")
    .setPreference("intl.accept_languages", "en-US");
  const driver = await new Builder()
    .forBrowser("firefox")
    .setFirefoxOptions(options)
    .setFirefoxService(new ServiceBuilder(onPath("geckodriver")))
    .build();
  t.after(() => driver.quit());
  return driver;
}

test("in Firefox, a shopper logs in, buys a hoodie and a tee, and pays", async (t) => {
  const [sale, driver] = await Promise.all([createDrop(), startFirefox(t)]);
  const find = (path) => driver.wait(until.elementLocated(By.xpath(path)), PATIENCE_MS, path);
  const see = (text) => find(`//main[contains(., "${text}")]`);
  const click = async (text) => {
    const control = await find(`//main//*[self::a or self::button][starts-with(., "${text}")]`);
    await driver.wait(until.elementIsVisible(control), PATIENCE_MS, text);
    await driver.executeScript("arguments[0].scrollIntoView({block: 'center'})", control);
    await control.click();
  };
  const add = async (size) => {
    await (await find(`//input[@value="${size}"]`)).click();
    await click("Add to basket");
  };

  await driver.get(`${edgeUrl}/sales/${sale.id}`);
  await click("Harbour Hoodie");
  await add("M");
  await add("L");
  await see("Limit 1 per shopper for Harbour Hoodie.");
  await click("Harbour Tee");
  await add("S");
  await click("Log in to buy");
  await (await find('//input[@name="phone"]')).sendKeys("5550000777");
  await (await find('//input[@name="password"]')).sendKeys("doorbuster");
  await click("Log in");
  await click("Buy now");
  await see("You got it!");
  await driver.navigate().refresh();
  await click("Pay €165.00");
  await click("Make a test payment");
  await click("Back to your order");
  await see("It is yours");

  const orders = await ordersOf(sale);
  assert.deepEqual(
    orders.map(({ state, lines }) => [state, lines.map(({ sku }) => sku)]),
    [["paid", ["hoodie-black-M", "tee-white-S"]]],
  );
});
