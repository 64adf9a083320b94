// Prices and times, in the reader's locale and time zone.
import { language, locales } from "./locale.js";

/**
 * @param {number} amount In minor units.
 * @param {{currency: string, currency_exponent: number}} unit
 */
export function money(amount, { currency, currency_exponent: digits }) {
  const format = new Intl.NumberFormat(locales, {
    style: "currency",
    currency,
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });
  // A decimal string is formatted exactly, where a division could round.
  return format.format(/** @type {`${number}`} */ (`${amount}e-${digits}`));
}

/** @param {number} value */
export const count = (value) => value.toLocaleString(locales);

/** Such as "a, b and c", in the page's language. @param {string[]} names */
export const list = (names) => new Intl.ListFormat(language).format(names);

/** In the page's language. @param {string} code Such as DE. */
export function countryName(code) {
  if (!/^[A-Z]{2}$/.test(code)) return code;
  return new Intl.DisplayNames(language, { type: "region" }).of(code) ?? code;
}

/** @param {number} share */
export const percent = (share) => share.toLocaleString(locales, { style: "percent" });

/** @param {string} time */
export const dateTime = (time) =>
  new Date(time).toLocaleString(locales, { dateStyle: "medium", timeStyle: "short" });

/**
 * A unit is a word in a sentence, so it follows the page's language.
 * @param {number} value
 * @param {string} unit
 */
const measure = (value, unit) =>
  value.toLocaleString(language, { style: "unit", unit, unitDisplay: "long" });

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds % 3600 === 0) return measure(seconds / 3600, "hour");
  return seconds % 60 === 0 ? measure(seconds / 60, "minute") : measure(seconds, "second");
}

/**
 * Such as `04:59`, `1:04:59` or `2 days 1:04:59`. It rounds up, so that zero means now.
 * @param {number} ms
 */
export function countdown(ms) {
  const seconds = Math.max(0, Math.ceil(ms / 1000));
  const days = Math.floor(seconds / 86_400);
  const hours = Math.floor(seconds / 3600) % 24;
  const rest = [Math.floor(seconds / 60) % 60, seconds % 60]
    .map((part) => String(part).padStart(2, "0"))
    .join(":");
  if (days) return `${measure(days, "day")} ${hours}:${rest}`;
  return hours ? `${hours}:${rest}` : rest;
}
