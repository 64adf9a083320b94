// Fields that hold a list, typed as one entry on each line.
import { InputError } from "../lib/input-error.js";
import { majorUnits, parsePrice } from "../lib/money.js";
import { el } from "./dom.js";
import { field } from "./fields.js";

/** @import { Denomination } from "../lib/money.js" */
/** @import { Field } from "./fields.js" */

/**
 * Until the operator changes the text, it reads as `stored`, whatever a line could not express.
 * @template Entry
 * @param {object} options
 * @param {string} options.name
 * @param {string} options.label
 * @param {string} options.hint
 * @param {Entry[]} options.stored
 * @param {(entry: Entry) => string} options.write
 * @param {(line: string) => Entry | null} options.parse Null for a line that is no entry.
 * @returns {Field}
 */
function listField({ name, label, hint, stored, write, parse }) {
  const rows = Math.min(8, Math.max(3, stored.length + 1));
  const control = el("textarea", { rows, spellcheck: "false" }, stored.map(write).join("\n"));
  const written = control.value;

  function read() {
    if (control.value === written) return stored;
    return control.value.split("\n").flatMap((line, index) => {
      if (line.trim() === "") return [];
      const entry = parse(line.trim());
      if (entry === null) throw new InputError(`Line ${index + 1} is not written as shown below.`);
      return [entry];
    });
  }
  return { ...field(name, label, control, String, { hint, wide: true }), read };
}

/** @param {string[]} stored */
export const picturesField = (stored) =>
  listField({
    name: "images",
    label: "Pictures",
    hint: "One address on each line, such as https://shop.example/front.jpg. The main one is first.",
    stored,
    write: (url) => url,
    parse: (line) => (/^https?:\/\/\S+$/i.test(line) ? line : null),
  });

/** @param {{label: string, url: string}[]} stored */
export const linksField = (stored) =>
  listField({
    name: "links",
    label: "Links",
    hint: "A label and an address on each line, such as: Size guide https://shop.example/sizes",
    stored,
    write: ({ label, url }) => `${label} ${url}`,
    parse(line) {
      const match = line.match(/^(.+?)\s+(https?:\/\/\S+)$/i);
      return match && { label: match[1], url: match[2] };
    },
  });

/** @param {{name: string, price: number}[]} stored @param {() => Denomination} denomination */
export const ratesField = (stored, denomination) =>
  listField({
    name: "shipping.rates",
    label: "Shipping rates",
    hint: "A name and a price on each line, such as: Standard 4.90. With none, shipping is free.",
    stored,
    write: ({ name, price }) => `${name} ${majorUnits(price, denomination().currency_exponent)}`,
    parse(line) {
      const match = line.match(/^(.+?)[\s:]+([\d０-９]\S*)$/);
      return match && { name: match[1], price: parsePrice(match[2], denomination()) };
    },
  });

/** @param {Record<string, string>} stored @returns {Field} */
export function optionsField(stored) {
  const pairs = listField({
    name: "options",
    label: "Options",
    hint: "One on each line, such as “Size: M”. They tell a product's items apart.",
    stored: Object.entries(stored),
    write: ([name, value]) => `${name}: ${value}`,
    parse(line) {
      const match = line.match(/^(.+?)\s*[:：]\s*(.+)$/);
      return match && /** @type {[string, string]} */ ([match[1], match[2]]);
    },
  });

  function read() {
    const entries = pairs.read();
    const options = Object.fromEntries(entries);
    if (Object.keys(options).length < entries.length)
      throw new InputError("An option appears twice.");
    return options;
  }
  return { ...pairs, read };
}
