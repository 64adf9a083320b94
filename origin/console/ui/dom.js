// Building and updating elements. A string is always text, never markup.
import { disableDuring, isWaiting, rest } from "./presses.js";

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined>} Attributes */

/** @param {Child[]} children */
const nodes = (children) =>
  children.flatMap((child) => (child ? [typeof child === "string" ? new Text(child) : child] : []));

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value !== null && value !== undefined)
      element.setAttribute(name, value === true ? "" : String(value));
  }
  for (const node of nodes(children)) element.append(node);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {Child[]} children
 */
export const el = (tag, attributes = {}, ...children) =>
  build(document.createElement(tag), attributes, children);

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * If `action` gives a promise, the button takes no other press until that has settled.
 * @param {string} label
 * @param {() => unknown} action
 * @param {Attributes} [attributes]
 */
export function button(label, action, attributes = {}) {
  const element = el("button", { type: "button", ...attributes }, label);
  element.onclick = (event) => {
    // `update` may have moved this handler to the button that it kept.
    const pressed = /** @type {Element} */ (event.currentTarget);
    if (pressed.ariaDisabled === "true") return;
    clearOldErrors();
    const work = action();
    if (work instanceof Promise) disableDuring(pressed, work);
  };
  return element;
}

/** An error is about the last thing that was tried, so it goes when something else is. */
export function clearOldErrors() {
  for (const error of document.querySelectorAll("[data-passing]")) error.remove();
}

let lastId = 0;
export const newId = () => `id-${++lastId}`;

/**
 * Makes `parent` look as if it held `children`, but keeps the elements that it has where it can, so
 * that focus, a selection and a half-made click outlive a poll. An element is replaced if its tag
 * or `data-key` differs. It is for what only shows data: a form's state is not carried over.
 * @param {Element} parent
 * @param {Child[]} children
 */
export const update = (parent, ...children) => reconcile(parent, nodes(children));

/** @param {Element} parent @param {Node[]} wanted */
function reconcile(parent, wanted) {
  const present = [...parent.childNodes];
  for (const extra of present.slice(wanted.length)) extra.remove();
  for (const [index, next] of wanted.entries()) {
    const old = present[index];
    const areElements = old instanceof Element && next instanceof Element;
    if (!old) {
      parent.append(next);
    } else if (old instanceof Text && next instanceof Text) {
      if (old.data !== next.data) old.data = next.data;
    } else if (areElements && identity(old) === identity(next)) {
      patch(old, next);
    } else {
      old.replaceWith(next);
      if (old instanceof HTMLButtonElement && next instanceof HTMLButtonElement) rest(next);
    }
  }
}

/** @param {Element} element */
const identity = (element) => `${element.tagName} ${element.getAttribute("data-key")}`;

/** @param {Element} old @param {Element} next */
function patch(old, next) {
  if (old instanceof HTMLButtonElement && old.textContent !== next.textContent) rest(old);
  if (isWaiting(old)) next.ariaDisabled = "true";
  // Whether a <details> is open is the reader's choice.
  for (const name of old.getAttributeNames())
    if (name !== "open" && !next.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of next.attributes)
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  if (old instanceof HTMLElement && next instanceof HTMLElement) old.onclick = next.onclick;
  reconcile(old, [...next.childNodes]);
}
