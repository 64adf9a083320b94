// The console's plain functions.
import assert from "node:assert/strict";
import { test } from "node:test";
import { quantile } from "../../origin/console/lib/counters.js";
import { fileName } from "../../origin/console/lib/export.js";
import { trimmed } from "../../origin/console/lib/format.js";
import { parseExactly } from "../../origin/console/lib/json.js";
import { majorUnits, parsePrice } from "../../origin/console/lib/money.js";
import { Timeline } from "../../origin/console/lib/timeline.js";
import { momentsOf, wallTime } from "../../origin/console/lib/zone.js";

const EUR = { currency: "EUR", currency_exponent: 2 };
const JPY = { currency: "JPY", currency_exponent: 0 };
const KWD = { currency: "KWD", currency_exponent: 3 };

test("a price is read exactly, and one that could mean two things is refused", () => {
  for (const [text, currency, minor] of [
    ["19.99", EUR, 1999],
    ["1.1", EUR, 110],
    [" 8,20 ", EUR, 820],
    ["１２００", JPY, 1200],
    ["1.005", KWD, 1005],
    ["1000000000", EUR, 1e11],
  ]) {
    assert.equal(parsePrice(text, currency), minor);
    assert.equal(parsePrice(majorUnits(minor, currency.currency_exponent), currency), minor);
  }
  for (const [text, currency, cause] of [
    ["1.005", EUR, /2 decimal places/],
    ["1.000", JPY, /no decimal places/],
    ["1,250", KWD, /1.250 or 1250/],
    ["1,250.00", EUR, /thousands/],
    ["-1", EUR, /no sign/],
    ["1e3", EUR, /such as/],
    ["1000000000.01", EUR, /at most/],
  ]) {
    assert.throws(() => parsePrice(text, currency), cause);
  }
});

test("a wall time is one moment, or none or two when the clocks change", () => {
  for (const [zone, wall, expected] of [
    ["UTC", "2030-01-01T00:00:00", ["2030-01-01T00:00"]],
    ["Asia/Kathmandu", "2024-01-01T00:00:00", ["2023-12-31T18:15"]],
    ["Europe/Berlin", "2024-03-31T02:30:00", []],
    ["Europe/Berlin", "2024-03-31T03:00:00", ["2024-03-31T01:00"]],
    ["America/St_Johns", "2024-11-03T01:30:00", ["2024-11-03T04:00", "2024-11-03T05:00"]],
    ["Australia/Lord_Howe", "2024-04-07T01:45:00", ["2024-04-06T14:45", "2024-04-06T15:15"]],
    ["Pacific/Apia", "2011-12-30T12:00:00", []],
  ]) {
    const moments = momentsOf(wall, zone);
    assert.deepEqual(
      moments,
      expected.map((time) => Date.parse(`${time}Z`)),
      `${wall} in ${zone}`,
    );
    for (const moment of moments) assert.equal(wallTime(moment, zone), wall);
  }
});

test("a number in metadata comes back as it was written", () => {
  const text = '{"id":18446744073709551615,"weight":1.0,"count":3}';
  assert.equal(JSON.stringify(parseExactly(text)), text);
  assert.equal(parseExactly(text).count, 3);
});

test("a quantile lies on a line through its bucket", () => {
  const buckets = new Map([
    [1, 0],
    [2, 8],
    [4, 9],
    [Infinity, 10],
  ]);
  assert.deepEqual(
    [0.4, 0.85, 0.99].map((share) => quantile(buckets, share)),
    [1.5, 3, 4],
  );
  assert.equal(
    quantile(
      new Map([
        [1, 0],
        [Infinity, 0],
      ]),
      0.5,
    ),
    null,
  );
});

test("rates come from two readings, and neither a restart nor a gap makes one up", () => {
  const timeline = new Timeline("sale");
  function add(seconds, orders, refused) {
    const sale = { order_count: orders, entries: 0, items: [] };
    // As many at the edge as at the origin.
    const figures = { refusals: { sold_out: 2 * refused }, latency: [] };
    timeline.add(seconds * 1000, sale, figures);
    const { orderRate, refusalRates } = timeline.points.at(-1);
    return [orderRate, refusalRates && Object.fromEntries(refusalRates)];
  }
  assert.deepEqual(add(0, 100, 50), [null, null]);
  assert.deepEqual(add(2, 110, 53), [5, { sold_out: 3 }]);
  assert.deepEqual(add(4, 112, 1), [1, null]);
  assert.deepEqual(add(303, 900, 700), [null, null]);
  assert.deepEqual(
    timeline.points.map((point) => point.at),
    [4000, 303_000],
  );
});

test("stray spaces and marks go from the ends of a text, and from nowhere else", () => {
  assert.equal(trimmed("\u200e\u00a0 a\u200b b\t\u3000\ufeff"), "a\u200b b");
  assert.equal(trimmed(" \u200b "), "");
});

test("an export's name has its filters, and fits any file system", () => {
  assert.equal(fileName(["real", null, 'a/b:"c"', "跑鞋@x.cn"], "csv"), "real-a-b-c-跑鞋@x.cn.csv");
  assert.equal(fileName(["鞋".repeat(128)], "csv"), `${"鞋".repeat(66)}.csv`);
});
