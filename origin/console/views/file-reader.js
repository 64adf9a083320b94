// Has the origin read a file, again after each change, and offers the choices that it asks for.
import { admin, ApiError } from "../lib/api.js";
import { explain, sentence } from "../lib/format.js";
import { InputError } from "../lib/input-error.js";
import { button, el, update } from "../ui/dom.js";
import { choiceField, field, grid, input, textField } from "../ui/fields.js";
import { readAsBase64 } from "../ui/file-field.js";
import { banner } from "../ui/parts.js";
import { answersIn, CHOICE_LABELS, choicesIn, inPageTerms } from "./file-advice.js";
import { parseStock } from "./item-fields.js";

/** @import { Field } from "../ui/fields.js" */
/** @import { ChoiceName } from "./file-advice.js" */

const TYPING_PAUSE_MS = 400;

/** @type {[string, string][]} */
const ENCODINGS = [
  ["", "Unicode (UTF-8 or UTF-16)"],
  ["windows-1252", "Western European Excel"],
  ["windows-1250", "Central European Excel"],
  ["windows-1251", "Cyrillic Excel"],
  ["windows-1253", "Greek Excel"],
  ["windows-1254", "Turkish Excel"],
  ["windows-1255", "Hebrew Excel"],
  ["windows-1256", "Arabic Excel"],
  ["windows-1257", "Baltic Excel"],
  ["windows-874", "Thai Excel"],
  ["gbk", "Simplified Chinese Excel"],
  ["big5", "Traditional Chinese Excel"],
  ["shift_jis", "Japanese Excel"],
  ["euc-kr", "Korean Excel"],
  ["macintosh", "Older Excel for Mac"],
];

/** @type {[string, string][]} */
const DECIMAL_MARKS = [
  ["", "Work it out"],
  ["point", "A point: 1,250.50"],
  ["comma", "A comma: 1.250,50"],
];

/** @param {string} name @param {string} label @param {string} hint */
function linesField(name, label, hint) {
  const lines = (/** @type {string} */ text) =>
    text.split("\n").flatMap((line) => line.trim() || []);
  return field(name, label, el("textarea", { rows: 3, spellcheck: "false" }), lines, { hint });
}

/** @type {Record<ChoiceName, (name: string, label: string) => Field>} */
const CHOICES = {
  default_stock: (name, label) =>
    field(name, label, input(""), (text) => parseStock(text) ?? "unlimited", {
      hint: "For each item that the file gives none for: a number, or “unlimited”.",
    }),
  sheet: (name, label) => textField(name, label, "", { hint: "Its name, in a workbook." }),
  encoding: (name, label) =>
    choiceField(name, label, ENCODINGS, "", { hint: "Where the file was saved." }),
  decimal_mark: (name, label) => choiceField(name, label, DECIMAL_MARKS, ""),
  pick: (name, label) => linesField(name, label, "One name, handle or id on each line."),
  ignore_column: (name, label) => linesField(name, label, "One heading on each line."),
  column: (name, label) => textField(name, label, "", { hint: "The column that holds them." }),
};

/** The origin's words are made to follow a file's name. @param {File} file @param {unknown} error */
function adviceOn(file, error) {
  if (!(error instanceof ApiError) || !error.message.startsWith("file: ")) return explain(error);
  const advice = error.message.slice("file: ".length);
  const goesOn = /^(is|has|cannot|must|holds)\b/.test(advice);
  return `${file.name}${goesOn ? "" : ":"} ${advice}`;
}

/**
 * @template {{notes: string[]}} Found
 * @param {object} options
 * @param {string} options.route What follows `/admin/imports/`.
 * @param {ChoiceName[]} options.choices
 * @param {() => File | undefined} options.file
 * @param {() => object} [options.more] More of the request. It may throw an `InputError`.
 * @param {(found: Found | null) => void} options.show Gets null while nothing is understood.
 */
export function fileReader({ route, choices: names, file, more, show }) {
  const choices = new Map(names.map((name) => [name, CHOICES[name](name, CHOICE_LABELS[name])]));
  const status = el("p", { class: "note", role: "status" });
  const problem = el("div", { class: "stack advice", role: "alert" });
  const showAll = button("Choose how it is read", () => reveal(names)[0].control.focus(), {
    class: "link",
  });
  const element = el(
    "div",
    { class: "stack", hidden: true },
    status,
    problem,
    grid([...choices.values()]),
    showAll,
  );
  let lastTurn = 0;
  let timer = 0;
  let isReading = false;

  /** @param {ChoiceName[]} wanted */
  function reveal(wanted) {
    const fields = wanted.flatMap((name) => choices.get(name) ?? []);
    for (const { element } of fields) element.hidden = false;
    showAll.hidden = [...choices.values()].every(({ element }) => !element.hidden);
    return fields;
  }

  /** Adds to a list, and replaces anything else. @param {ChoiceName} name @param {string} value */
  function choose(name, value) {
    const [{ control }] = reveal([name]);
    const isList = control instanceof HTMLTextAreaElement;
    control.value = isList ? `${control.value}\n${value}`.trim() : value;
    control.focus();
    return read();
  }

  function chosen() {
    /** @type {Record<string, unknown>} */
    const values = {};
    for (const [name, choice] of choices) {
      try {
        values[name] = choice.read() ?? undefined;
      } catch (error) {
        throw new InputError(`${CHOICE_LABELS[name]}: ${explain(error)}`);
      }
    }
    return values;
  }

  /** @param {string} advice @param {boolean} mayPass Whether the same again could succeed. */
  function advise(advice, mayPass) {
    const isQuestion = reveal(choicesIn(advice)).length > 0;
    const answers = answersIn(advice).map(({ label, name, value }) =>
      button(label, () => choose(name, value), { "data-key": label }),
    );
    if (mayPass) answers.push(button("Try again", read));
    update(
      problem,
      banner(isQuestion ? "warn" : "bad", inPageTerms(advice).replace(/[^.]$/, "$&.")),
      answers.length > 0 && el("div", { class: "actions" }, ...answers),
    );
  }

  /** @param {File} source @returns {Promise<Found>} */
  async function send(source) {
    const request = { ...more?.(), ...chosen() };
    const body = { ...request, file: await readAsBase64(source) };
    return admin("POST", ["imports", route], { body });
  }

  /** Gives null if nothing was understood, or if a later reading has overtaken this one. */
  async function read() {
    clearTimeout(timer);
    const turn = ++lastTurn;
    const source = file();
    element.hidden = !source;
    isReading = !!source;
    status.textContent = "Reading…";
    /** @type {Found | null} */
    let found = null;
    /** @type {unknown} */
    let failure;
    if (source) found = await send(source).catch((error) => ((failure = error), null));
    if (turn !== lastTurn) return null;

    isReading = false;
    status.textContent = "";
    update(problem);
    if (source && failure) {
      advise(adviceOn(source, failure), failure instanceof ApiError && failure.isUncertain);
    }
    reveal(found?.notes.flatMap(choicesIn) ?? []);
    show(found);
    return found;
  }

  function readSoon() {
    clearTimeout(timer);
    lastTurn++;
    isReading = true;
    timer = setTimeout(read, TYPING_PAUSE_MS);
  }

  /** What was chosen for one file says nothing of the next. */
  function forgetChoices() {
    for (const { control, element } of choices.values()) {
      control.value = "";
      element.hidden = true;
    }
    showAll.hidden = false;
  }

  for (const { control } of choices.values()) {
    control.addEventListener("input", readSoon);
    if (!(control instanceof HTMLInputElement)) continue;
    control.addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      read();
    });
  }
  forgetChoices();
  return { element, read, readSoon, choose, forgetChoices, isReading: () => isReading };
}

/** What the origin says about how it read a file. @param {string[]} notes */
export const noteList = (notes) =>
  notes.length > 0 &&
  el(
    "ul",
    { class: "notes", "aria-label": "Notes" },
    ...notes.map((text) => el("li", {}, sentence(inPageTerms(text)))),
  );
