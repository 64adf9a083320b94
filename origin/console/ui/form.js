// Reading a form, sending it once, and putting each error at its field. Nothing that was typed is
// ever cleared.
import { ApiError } from "../lib/api.js";
import { sentence } from "../lib/format.js";
import { InputError } from "../lib/input-error.js";
import { clearOldErrors, el } from "./dom.js";
import { errorBox } from "./parts.js";

/** @import { Child } from "./dom.js" */
/** @import { Field } from "./fields.js" */

/** @param {Field[]} fields @returns {Record<string, any>} */
export const valuesOf = (fields) =>
  Object.fromEntries(fields.map((field) => [field.name, field.read()]));

/**
 * The values that are not as they were.
 * @param {Record<string, unknown>} saved
 * @param {Record<string, unknown>} values
 */
export function changesSince(saved, values) {
  const isChanged = (/** @type {[string, unknown]} */ [name, value]) =>
    JSON.stringify(value) !== JSON.stringify(saved[name]);
  return Object.fromEntries(Object.entries(values).filter(isChanged));
}

/** @param {Field} field */
const isInUse = ({ element, control }) => !element.hidden && !control.disabled;

/** Whether leaving the view would lose something that the operator typed. */
export const hasUnsavedInput = () =>
  document.querySelector("main form.guarded[data-changed]") !== null;

/**
 * @param {object} options
 * @param {Child[]} options.content
 * @param {() => Field[]} options.fields Those that are hidden or disabled are not read.
 * @param {string} options.label The submit button's.
 * @param {(values: Record<string, any>) => Promise<unknown> | void} options.submit
 * @param {boolean} [options.danger]
 * @param {Child} [options.cancel]
 * @param {string} [options.look] Class names. With `guarded`, leaving asks first.
 */
export function form({ content, fields, label, submit, danger = false, cancel, look }) {
  const problem = errorBox();
  const send = el("button", { type: "submit", class: danger ? "danger solid" : "primary" }, label);
  const element = el(
    "form",
    { novalidate: true, class: look },
    ...content,
    problem.element,
    el("div", { class: "actions" }, cancel, send),
  );
  element.addEventListener("input", () => {
    element.toggleAttribute("data-changed", true);
    problem.show(null);
  });
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    // Not `disabled`, which would drop the keyboard's focus.
    if (send.ariaDisabled) return;
    const inUse = fields().filter(isInUse);
    clearOldErrors();
    if (!areValid(inUse)) return;
    send.ariaDisabled = "true";
    element.removeAttribute("data-changed");
    try {
      await submit(valuesOf(inUse));
    } catch (error) {
      element.toggleAttribute("data-changed", true);
      if (!showAtField(error, inUse)) problem.show(error);
    }
    send.ariaDisabled = null;
  });
  return element;
}

/** Marks each faulty field, and puts the focus on the first. @param {Field[]} fields */
export function areValid(fields) {
  const faulty = fields.filter((field) => !check(field));
  faulty[0]?.control.focus();
  return faulty.length === 0;
}

/** @param {Field} field */
function check(field) {
  try {
    field.read();
    field.setError("");
    return true;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    field.setError(error.message);
    return false;
  }
}

/**
 * The API begins such a refusal with the field's path, as in `items[1].price: …`.
 * @param {unknown} error
 * @param {Field[]} fields
 */
function showAtField(error, fields) {
  if (!(error instanceof ApiError)) return false;
  const field = fields.find(({ name }) =>
    [":", ".", "["].some((mark) => error.message.startsWith(name + mark)),
  );
  field?.setError(sentence(error.message.slice(error.message.indexOf(": ") + 2)));
  field?.control.focus();
  return field !== undefined;
}
