// Sums of money, moved between minor and major units as text, so that nothing is rounded.
import { InputError } from "./input-error.js";

/** @import { Sale } from "./types.js" */
/** @typedef {Pick<Sale, "currency" | "currency_exponent">} Denomination */

const HIGHEST_PRICE = 100_000_000_000;

/** @param {number} minor @param {number} exponent */
export function majorUnits(minor, exponent) {
  const digits = String(minor).padStart(exponent + 1, "0");
  return exponent === 0 ? digits : `${digits.slice(0, -exponent)}.${digits.slice(-exponent)}`;
}

/**
 * Reads a price with a decimal point or comma.
 * @param {string} text
 * @param {Denomination} denomination
 */
export function parsePrice(text, { currency, currency_exponent: exponent }) {
  const [, whole, mark, fraction = ""] =
    /^(\d+)(?:([.,])(\d+))?$/.exec(text.normalize("NFKC").trim()) ?? [];
  const example = majorUnits(1250 * 10 ** exponent, exponent);
  if (!whole)
    throw new InputError(
      `Write a price such as ${example}, with no sign and no thousands separator.`,
    );
  if (fraction.length > exponent) {
    throw new InputError(
      `${currency} has ${exponent || "no"} decimal places. Leave out any thousands separator, ` +
        `as in ${example}.`,
    );
  }
  if (mark === "," && fraction.length === 3) {
    throw new InputError(
      `That could be ${whole}.${fraction} or ${whole}${fraction}. Write one of those.`,
    );
  }
  const minor = BigInt(whole + fraction.padEnd(exponent, "0"));
  if (minor > HIGHEST_PRICE)
    throw new InputError(
      `A price can be at most ${majorUnits(HIGHEST_PRICE, exponent)} ${currency}.`,
    );
  return Number(minor);
}

/** @param {number} minor @param {Denomination} denomination */
export function money(minor, { currency, currency_exponent: places }) {
  const format = new Intl.NumberFormat(undefined, {
    style: "currency",
    currency,
    minimumFractionDigits: places,
    maximumFractionDigits: places,
  });
  return format.format(/** @type {`${number}`} */ (majorUnits(minor, places)));
}
