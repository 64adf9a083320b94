// The origin words its advice about a file for the command line. This puts it in the terms of the
// page, where each option is a field.

/** Each field's label, by its name in the request. */
export const CHOICE_LABELS = {
  default_stock: "Default stock",
  sheet: "Sheet",
  encoding: "Encoding",
  decimal_mark: "Decimal mark",
  pick: "Only these products",
  ignore_column: "Columns to skip",
  column: "Heading of the ids",
};

/** @typedef {keyof typeof CHOICE_LABELS} ChoiceName */

const OPTION = /--(default-stock|sheet|encoding|decimal-mark|pick|ignore-column|column)\b/g;

/** Sentences that would read badly with a label in the option's place. @type {[RegExp, string][]} */
const REWORDINGS = [
  [
    /Fill it in, or give those items the same with --default-stock.*/s,
    "Say how many of each there are with --default-stock",
  ],
  [/for a CSV give --decimal-mark point or comma/g, "choose the --decimal-mark"],
  [
    /Save the file as UTF-8, or for a CSV name its encoding.*/s,
    "Choose its --encoding, or save it as “CSV UTF-8”",
  ],
  [
    /; --default-stock gives all items the same/,
    ". Say how many of each item there are with --default-stock",
  ],
  [/; unknown column /, ".\nUnknown column "],
  [
    /The columns are (.*), option\.NAME and metadata\.KEY; skip another with --ignore-column/,
    "Name it with --ignore-column, or in the file change its heading to one of: $1",
  ],
  [/; --pick takes it all the same/g, ""],
  [/Give --pick once for each product/, "Give one product on each line"],
  [/--pick (?=")/g, ""],
  [/ with (?=--[a-z])/g, " under "],
];

const nameOf = (/** @type {string} */ option) =>
  /** @type {ChoiceName} */ (option.replace("-", "_"));

const reworded = (/** @type {string} */ text) =>
  REWORDINGS.reduce((text, [pattern, words]) => text.replace(pattern, words), text);

/** @param {string} text */
export const inPageTerms = (text) =>
  reworded(text).replace(OPTION, (_, option) => `“${CHOICE_LABELS[nameOf(option)]}”`);

/** The choices that the advice asks for. @param {string} text */
export const choicesIn = (text) =>
  [...reworded(text).matchAll(OPTION)].map(([, option]) => nameOf(option));

/** The names in a list such as `"One", "Two"`, but for any that was cut short. @param {string} list */
const namesIn = (list) =>
  [...list.matchAll(/"((?:[^"\\]|\\.)*)"/g)]
    .map(([, name]) => name.replace(/\\(["\\])/g, "$1"))
    .filter((name) => !name.endsWith("…"));

/**
 * The answers that the advice itself names, each of which can be a button.
 * @param {string} text
 * @returns {{label: string, name: ChoiceName, value: string}[]}
 */
export function answersIn(text) {
  const listed = (/** @type {RegExp} */ pattern) => namesIn(pattern.exec(text)?.[1] ?? "");
  const sheets = listed(/has (?:the sheets|no sheet .*, only) (.*)/);
  const columns = listed(/unknown column (.*)\. The columns are/);
  const headings = listed(/(".*") looks like a heading/);
  /** @type {ReturnType<typeof answersIn>} */
  const answers = [];
  for (const value of sheets) answers.push({ label: `Read ${value}`, name: "sheet", value });
  for (const value of headings) answers.push({ label: "It is a heading", name: "column", value });
  if (columns.length > 0) {
    const label = columns.length > 1 ? "Skip these columns" : "Skip this column";
    answers.push({ label, name: "ignore_column", value: columns.join("\n") });
  }
  return answers;
}
