// Orders as a spreadsheet, by the rules of `doorbuster order export`, which a test compares it
// with.
import { majorUnits } from "./money.js";

/** @import { Order } from "./types.js" */
/** @typedef {"," | ";"} Delimiter With semicolons, sums get a decimal comma. */

const COLUMNS =
  "order_id sale state reason buyer sku item_name quantity price line_total order_total currency created_at pay_by payment_ids metadata test";
const MONTHS =
  "january february march april may june july august september october november december".split(
    " ",
  );
const FORMULA = /^[\p{White_Space}\p{Cc}"]*[=+\-@＝＋－＠]/u;
/** A longer whole number is likely a phone number or a barcode. */
const HARMLESS_DIGITS = 6;

/** Whether a spreadsheet would read it as a number, a date or a truth value. @param {string} text */
function isConverted(text) {
  if (/^\d*$/.test(text)) return text.length > HARMLESS_DIGITS || /^0./.test(text);
  const isPartOfAValue = (/** @type {string} */ word) =>
    ["", "e", "am", "pm"].includes(word) ||
    (word.length >= 3 && MONTHS.some((month) => month.startsWith(word)));
  return (
    /^(true|false)$/i.test(text) ||
    (/\d/.test(text) &&
      text
        .toLowerCase()
        .split(/[\d .,:/+\-%()$€£¥]/)
        .every(isPartOfAValue))
  );
}

/**
 * Puts an apostrophe before text that would not stay as it is, and before any formula that would
 * start a cell if a spreadsheet set to another country split the row.
 * @param {string} text
 * @param {Delimiter} delimiter
 */
function textCell(text, delimiter) {
  const needsMark =
    /^['\t\r\n]/.test(text) ||
    FORMULA.test(text) ||
    isConverted(text.replace(/^\p{White_Space}+|\p{White_Space}+$/gu, ""));
  const breaks = delimiter === "," ? /[;\r\n]/g : /[,\r\n]/g;
  return (
    (needsMark ? "'" : "") +
    text.replace(breaks, (found, at) => (FORMULA.test(text.slice(at + 1)) ? `${found}'` : found))
  );
}

/** @param {string[]} cells @param {Delimiter} delimiter */
function row(cells, delimiter) {
  const quoted = cells.map((cell) =>
    cell.includes(delimiter) || /["\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell,
  );
  return `${quoted.join(delimiter)}\r\n`;
}

/** Without the byte-order mark, Excel takes UTF-8 for the machine's old code page. @param {Delimiter} delimiter */
export const csvHead = (delimiter) => `\ufeff${row(COLUMNS.split(" "), delimiter)}`;

/** A row for each line. @param {Order} order @param {Map<string, string>} itemNames @param {Delimiter} delimiter */
export function csvRows(order, itemNames, delimiter) {
  const text = (/** @type {string | null | undefined} */ value) => textCell(value ?? "", delimiter);
  const sum = (/** @type {number} */ minor) =>
    majorUnits(minor, order.currency_exponent).replace(".", delimiter === ";" ? "," : ".");
  const cells = order.lines.map(({ sku, quantity, price }) => [
    order.id,
    text(order.sale),
    order.state,
    order.reason ?? "",
    text(order.buyer),
    text(sku),
    text(itemNames.get(sku)),
    String(quantity),
    sum(price),
    sum(price * quantity),
    sum(order.total),
    order.currency,
    order.created_at,
    order.pay_by ?? "",
    text(order.payments.map((payment) => payment.payment_id).join(" ")),
    text(order.metadata && JSON.stringify(order.metadata)),
    String(order.test),
  ]);
  return cells.map((line) => row(line, delimiter)).join("");
}
