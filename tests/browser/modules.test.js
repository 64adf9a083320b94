// The page's plain functions, and the list of its files.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { countdown, money } from "../../edge/public/static/format.js";
import { backOffMs } from "../../edge/public/static/pace.js";

const folder = new URL("../../edge/public/", import.meta.url);
const files = readdirSync(new URL("static/", folder)).map((name) => `static/${name}`);

test("a retry waits at least a second and at least Retry-After, with jitter and a ceiling", (t) => {
  const random = t.mock.method(Math, "random", () => 0);
  assert.deepEqual([0, 1, 2, 5000].map((attempt) => backOffMs(attempt, 0, 8000)), [1000, 1500, 2250, 8000]);
  assert.equal(backOffMs(0, 30_000, 8000), 30_000);
  random.mock.mockImplementation(() => 0.5);
  assert.equal(backOffMs(0, 0, 8000), 1250);
});

test("a countdown rounds up and never goes below zero", () => {
  assert.deepEqual([-5, 0, 1, 59_001, 3_600_000].map(countdown), ["00:00", "00:00", "00:01", "01:00", "1:00:00"]);
});

test("money keeps every minor unit, whatever the exponent", () => {
  for (const [amount, currency, currency_exponent] of [[1234, "JPY", 0], [1230, "KWD", 3], [Number.MAX_SAFE_INTEGER, "EUR", 2]]) {
    assert.equal(money(amount, { currency, currency_exponent }).replace(/\D/g, ""), String(amount));
  }
});

test("index.html names every file, and together they stay under 40 KB compressed", () => {
  const index = readFileSync(new URL("index.html", folder), "utf8");
  assert.deepEqual(index.match(/static\/[\w.-]+/g).sort(), files.sort());
  const bytes = ["index.html", ...files].reduce((sum, name) => sum + gzipSync(readFileSync(new URL(name, folder))).length, 0);
  assert.ok(bytes < 40_000, `${bytes} bytes`);
});
