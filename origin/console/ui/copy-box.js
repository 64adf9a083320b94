import { button, el } from "./dom.js";
import { input } from "./fields.js";

/**
 * Text to be taken elsewhere, with a button that copies it.
 * @param {string} label
 * @param {string} text
 */
export function copyBox(label, text) {
  const box = input(text, { readonly: true, "aria-label": label });
  const status = el("p", { class: "note", role: "status" });

  async function copy() {
    box.select();
    // Plain HTTP, which a private network may well use, has only the older way.
    const isCopied = await navigator.clipboard?.writeText(text).then(
      () => true,
      () => false,
    );
    status.textContent =
      isCopied || document.execCommand("copy") ? "Copied." : "It is selected. Copy it yourself.";
  }

  return el("div", { class: "copy-box" }, box, button("Copy", copy, { autofocus: true }), status);
}
