// The plain functions behind the console's catalogue and report.
import assert from "node:assert/strict";
import { test } from "node:test";
import { parseValues, variantsOf } from "../../origin/console/views/catalogue/variants.js";
import { answersIn, choicesIn, inPageTerms } from "../../origin/console/views/file-advice.js";
import { demandBy } from "../../origin/console/views/report/demand.js";

test("values are parted by commas, or by semicolons if there are any", () => {
  assert.deepEqual(parseValues(" S,M , m,,L，XL、"), ["S", "M", "L", "XL"]);
  assert.deepEqual(parseValues("42; 42,5"), ["42", "42,5"]);
});

test("each variant has a sku of its own, and too many are refused", () => {
  const options = [
    { name: "Colour", values: ["黑"] },
    { name: "Fit", values: [] },
    { name: "Size", values: ["S", "S+"] },
  ];
  assert.deepEqual(
    variantsOf("Tee", "T", options).map(({ sku, name }) => [sku, name]),
    [
      ["T-黑-S", "Tee, 黑, S"],
      ["T-黑-S-2", "Tee, 黑, S+"],
    ],
  );
  const many = { name: "Size", values: Array.from({ length: 45 }, (_, index) => `${index}`) };
  assert.throws(() => variantsOf("Tee", "T", [many, many]), /2025 items/);
});

test("advice for the command line becomes the page's fields and buttons", () => {
  const sheets = 'has the sheets "Men", "The \\"new\\" one"; choose one with --sheet';
  assert.match(inPageTerms(sheets), /choose one under “Sheet”$/);
  assert.deepEqual(choicesIn(sheets), ["sheet"]);
  assert.deepEqual(
    answersIn(sheets).map(({ value }) => value),
    ["Men", 'The "new" one'],
  );
  assert.deepEqual(choicesIn("has over 2000 items; choose products with --pick"), ["pick"]);
});

test("demand is added up by group, with the greatest shortfall first", () => {
  const items = [
    { size: "S", wanted_by: 90, made: null, sold: 80 },
    { size: "M", wanted_by: 7, made: 2, sold: 2 },
    { size: "M", wanted_by: 5, made: 3, sold: 1 },
    { size: "S", wanted_by: 9, made: 1, sold: 1 },
  ];
  assert.deepEqual(
    demandBy(items, ({ size }) => [size, size]),
    [
      { key: "M", name: "M", wanted: 12, made: 5, sold: 3 },
      { key: "S", name: "S", wanted: 99, made: null, sold: 81 },
    ],
  );
});
