// The pages' plain functions, and their languages.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import axe from "axe-core";
import { countdown, money } from "../../edge/pages/base/format.js";
import { backOffMs } from "../../edge/pages/base/pace.js";
import { palette } from "../../edge/pages/base/palette.js";
import { listingsOf } from "../../edge/pages/state/catalogue.js";

const folder = new URL("../../edge/pages/languages/", import.meta.url);

test("a retry waits at least a second and at least Retry-After, with jitter and a ceiling", (t) => {
  const random = t.mock.method(Math, "random", () => 0);
  assert.deepEqual(
    [0, 1, 2, 5000].map((attempt) => backOffMs(attempt, 0, 8000)),
    [1000, 1500, 2250, 8000],
  );
  assert.equal(backOffMs(0, 30_000, 8000), 30_000);
  random.mock.mockImplementation(() => 0.5);
  assert.equal(backOffMs(0, 0, 8000), 1250);
});

test("a countdown rounds up and never goes below zero", () => {
  assert.deepEqual([-5, 0, 1, 59_001, 3_600_000].map(countdown), [
    "00:00",
    "00:00",
    "00:01",
    "01:00",
    "1:00:00",
  ]);
});

test("money keeps every minor unit, whatever the exponent", () => {
  for (const [amount, currency, currency_exponent] of [
    [1234, "JPY", 0],
    [1230, "KWD", 3],
    [Number.MAX_SAFE_INTEGER, "EUR", 2],
  ]) {
    assert.equal(money(amount, { currency, currency_exponent }).replace(/\D/g, ""), String(amount));
  }
});

test("sizes keep their order, whichever of them a colour lacks", () => {
  const optionsOf = (variants) => {
    const items = variants.split(" ").map((sku) => {
      const [Colour, Size] = sku.split("/");
      return { sku, product: "tee", options: { Colour, Size } };
    });
    const [{ options }] = listingsOf({ products: [{ id: "tee", images: [] }], items });
    return options.map(({ values }) => values.join());
  };
  assert.deepEqual(optionsOf("a/S a/L b/S b/M b/L"), ["a,b", "S,M,L"]);
  assert.deepEqual(optionsOf("a/M b/S b/M b/L"), ["a,b", "S,M,L"]);
  assert.deepEqual(optionsOf("a/S b/S a/M b/M c/L"), ["a,b,c", "S,M,L"]);
});

test("every language has the keys of English, and each phrase uses the same values", async () => {
  const shape = (value) => {
    if (typeof value === "function") return value("<1>", "<2>").match(/<\d>/g)?.sort() ?? [];
    return typeof value === "string"
      ? Boolean(value)
      : Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, shape(inner)]));
  };
  const load = async (name) => (await import(new URL(name, folder))).default;
  const others = readdirSync(folder).filter((name) => name !== "en.js");
  assert.deepEqual(others.sort(), ["de.js", "es.js", "fr.js", "ja.js", "zh-Hans.js"]);
  for (const name of others)
    assert.deepEqual(shape(await load(name)), shape(await load("en.js")), name);
});

test("any shop colour gives readable buttons and visible lines, by axe-core's measure", () => {
  const color = (text) => new axe.commons.color.Color(...text.match(/\d+/g).map(Number), 1);
  const contrast = (a, b) => axe.commons.color.getContrast(color(a), color(b));
  const steps = ["00", "0a", "33", "55", "76", "77", "99", "cc", "ff"];
  for (const hex of steps.flatMap((red) =>
    steps.flatMap((green) => steps.map((blue) => `#${red}${green}${blue}`)),
  )) {
    const colors = palette(hex);
    assert.ok(contrast(colors["--brand"], colors["--on-brand"]) >= 4.5, hex);
    assert.ok(contrast(colors["--brand-dark"], colors["--on-brand-dark"]) >= 4.5, hex);
    assert.ok(contrast(colors["--brand-line"], "255 255 255") >= 3, hex);
    assert.ok(contrast(colors["--brand-dark"], "28 28 31") >= 3, hex);
  }
});
