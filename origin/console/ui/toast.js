import { el } from "./dom.js";

const SHOWN_MS = 6000;

/**
 * Says that something was done. Errors are shown where they arose, and stay.
 * @param {string} text
 */
export function toast(text) {
  const message = el("p", {}, text);
  document.getElementById("toast")?.replaceChildren(message);
  setTimeout(() => (message.hidden = true), SHOWN_MS);
}

export const clearToast = () => document.getElementById("toast")?.replaceChildren();
