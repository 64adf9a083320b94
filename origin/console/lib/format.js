// Numbers, times and names, in the reader's locale.

const LINES_NAMED = 2;

const numbers = new Intl.NumberFormat(undefined, { maximumFractionDigits: 1 });
const moments = new Intl.DateTimeFormat(undefined, {
  year: "numeric",
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
  second: "2-digit",
  timeZoneName: "short",
});
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });

/** @param {number} value */
export const number = (value) => numbers.format(value);

/** @param {number | null} units */
export const units = (units) => (units === null ? "Unlimited" : number(units));

/** @param {number} count @param {string} one @param {string} [many] */
export const counted = (count, one, many = `${one}s`) =>
  `${number(count)} ${count === 1 ? one : many}`;

/** With its zone. @param {string} time */
export const moment = (time) => moments.format(new Date(time));

/** The origin's sentences give times in UTC. @param {string} text */
export const withLocalTimes = (text) =>
  text.replace(/(\d{4}-\d\d-\d\d) at (\d\d:\d\d:\d\d) UTC/g, (whole, day, time) =>
    Number.isNaN(Date.parse(`${day}T${time}Z`)) ? whole : moment(`${day}T${time}Z`),
  );

/** @param {string} from @param {string} to */
export const period = (from, to) => moments.formatRange(new Date(from), new Date(to));

/** @param {number} ms */
export const timeOfDay = (ms) => clock.format(ms);

/** @param {string} text */
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** `sold_out` as "Sold out". @param {string} code */
export const words = (code) => capitalised(code.replace(/[_.]/g, " "));

/** @param {string} text */
export const sentence = (text) => capitalised(text) + (/[.?!]$/.test(text) ? "" : ".");

/** @param {unknown} error */
export const explain = (error) => sentence(error instanceof Error ? error.message : String(error));

/** The start of an order's id is its time, so the end tells orders apart. @param {string} id */
export const shortId = (id) => `…${id.slice(-12)}`;

/** Spaces, and the invisible marks that come along when text is copied from a mail or a chat. */
const STRAY = /[\s\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069]/;

/** @param {string} text */
export function trimmed(text) {
  let start = 0;
  let end = text.length;
  while (start < end && STRAY.test(text[start])) start += 1;
  while (start < end && STRAY.test(text[end - 1])) end -= 1;
  return text.slice(start, end);
}

/** As "Colour: Black · Size: M". @param {Record<string, string>} options */
export const optionsText = (options) =>
  Object.entries(options)
    .map(([name, value]) => `${name}: ${value}`)
    .join(" · ");

/**
 * @typedef {object} Line
 * @property {string} sku
 * @property {number} quantity
 * @property {string | null} [name]
 * @property {Record<string, string>} [options]
 */

/**
 * As "Hoodie, Black, M", whether or not the name has the options.
 * @param {Omit<Line, "quantity">} line
 */
export function lineName({ sku, name, options = {} }) {
  const parts = name?.split(", ") ?? [sku];
  const unsaid = Object.values(options).filter((value) => !parts.includes(value));
  return [...parts, ...unsaid].join(", ");
}

/** @param {Line[]} lines */
export function linesText(lines) {
  const named = lines.slice(0, LINES_NAMED).map((line) => `${line.quantity} × ${lineName(line)}`);
  return (
    named.join("; ") + (lines.length > LINES_NAMED ? ` and ${lines.length - LINES_NAMED} more` : "")
  );
}
