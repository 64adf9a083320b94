// A form's fields. Each is named as the API names it, and reads as the value that the API takes.
import { trimmed } from "../lib/format.js";
import { InputError } from "../lib/input-error.js";
import { parseExactly } from "../lib/json.js";
import { el, newId } from "./dom.js";

/** @import { Attributes } from "./dom.js" */

/**
 * @typedef {object} Field
 * @property {string} name
 * @property {HTMLElement} element
 * @property {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} control
 * @property {HTMLElement} hint
 * @property {() => any} read Throws an `InputError`.
 * @property {(message: string) => void} setError An empty message clears it.
 */

/**
 * @typedef {{hint?: string, required?: boolean, wide?: boolean, attributes?: Attributes}} Options
 */

/**
 * @param {string} name
 * @param {string} label
 * @param {Field["control"]} control
 * @param {(text: string) => unknown} parse Gets no blank text: that reads as null.
 * @param {Options} options
 * @returns {Field}
 */
export function field(
  name,
  label,
  control,
  parse,
  { hint: hintText, required = false, wide = false },
) {
  const id = newId();
  const hint = el("p", { class: "hint", id: `${id}-hint` }, hintText);
  const error = el("p", { class: "error", id: `${id}-error` });
  Object.assign(control, { id, required }).setAttribute(
    "aria-describedby",
    `${error.id} ${hint.id}`,
  );
  const kind = control.type === "checkbox" ? "field check" : "field";

  /** @param {string} message */
  function setError(message) {
    error.textContent = message;
    control.setAttribute("aria-invalid", String(message !== ""));
  }
  control.addEventListener("input", () => setError(""));

  return {
    name,
    control,
    hint,
    element: el(
      "div",
      { class: wide ? `${kind} wide` : kind },
      el("label", { for: id }, label),
      control,
      error,
      hint,
    ),
    read() {
      if (control.validity.badInput)
        throw new InputError("This is incomplete, or not a real date.");
      if (trimmed(control.value) !== "") return parse(textOf(control));
      if (required) throw new InputError("This is required.");
      return null;
    },
    setError,
  };
}

/**
 * What was typed, without stray spaces around it. A stored value that was left alone stays exact,
 * so that taking a space off it counts as a change. Text of several lines is left to its parser.
 * @param {Field["control"]} control
 */
function textOf(control) {
  const isTyped = control instanceof HTMLInputElement && control.value !== control.defaultValue;
  return isTyped ? trimmed(control.value) : control.value;
}

/** @param {string | number | null | undefined} value @param {Attributes} [attributes] */
export const input = (value, attributes) =>
  el("input", { type: "text", autocomplete: "off", spellcheck: "false", value, ...attributes });

/**
 * @param {string} name
 * @param {string} label
 * @param {string | null | undefined} value
 * @param {Options} [options]
 */
export const textField = (name, label, value, options = {}) =>
  field(name, label, input(value, options.attributes), String, options);

/**
 * @param {string} name
 * @param {string} label
 * @param {string | null | undefined} value
 * @param {Options} [options]
 */
export const longTextField = (name, label, value, options = {}) =>
  field(name, label, el("textarea", { rows: 3 }, value), trimmed, { wide: true, ...options });

/** @param {string} text */
export function parseWhole(text) {
  const plain = text.normalize("NFKC").trim();
  if (!/^[+-]?\d{1,15}$/.test(plain))
    throw new InputError("Write a whole number of at most 15 digits, with no separators.");
  return Number(plain);
}

/**
 * @param {string} name
 * @param {string} label
 * @param {number | null | undefined} value
 * @param {Options} [options]
 */
export const wholeField = (name, label, value, options = {}) =>
  field(
    name,
    label,
    input(value, { inputmode: "numeric", ...options.attributes }),
    parseWhole,
    options,
  );

/**
 * @param {string} name
 * @param {string} label
 * @param {object | null | undefined} value
 * @param {Options} options
 */
export function jsonField(name, label, value, options) {
  const parse = (/** @type {string} */ text) => {
    try {
      return parseExactly(text);
    } catch {
      throw new InputError('Write a JSON object, such as {"variant": 7}.');
    }
  };
  return field(name, label, input(value && JSON.stringify(value)), parse, options);
}

/**
 * @param {string} name
 * @param {string} label
 * @param {boolean} checked
 * @param {Options} [options]
 */
export function checkField(name, label, checked, options = {}) {
  const box = el("input", { type: "checkbox", checked });
  return field(name, label, box, () => box.checked, options);
}

/**
 * @param {string} name
 * @param {string} label
 * @param {[value: string, text: string][]} choices
 * @param {string | null} chosen
 * @param {Options} [options]
 */
export function choiceField(name, label, choices, chosen, options = {}) {
  const select = el(
    "select",
    {},
    ...choices.map(([value, text]) => el("option", { value, selected: value === chosen }, text)),
  );
  return field(name, label, select, String, options);
}

/** @param {Field[]} fields */
export const grid = (fields) =>
  el("div", { class: "fields" }, ...fields.map((field) => field.element));
