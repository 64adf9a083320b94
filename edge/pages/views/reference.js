// The code by which support can tell why the shopper was refused.
import { h, setText } from "../base/dom.js";
import { strings } from "../base/strings.js";

/**
 * It belongs beside a message and not in it, so that a screen reader does not spell it out unasked.
 * @param {string | null} [first]
 */
export function createReference(first) {
  const code = h("code", { translate: "no" });
  const element = h("p", { class: "reference" }, strings.reference, " ", code);

  /** With none, it is hidden. @param {string | false | null} [reference] */
  function show(reference) {
    element.hidden = !reference;
    setText(code, reference || "");
  }

  show(first);
  return { element, show };
}
