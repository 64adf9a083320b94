import { button, el } from "./dom.js";
import { errorBox } from "./parts.js";
import { rest } from "./presses.js";

/** Long enough for the browser to have begun saving. */
const URL_KEPT_MS = 60_000;

/** @typedef {{name: string, parts: BlobPart[], summary: string}} Gathered */

/**
 * A button that gathers a file piece by piece, says how far it is, and can be stopped. Only a
 * whole file is saved.
 * @param {string} label
 * @param {AbortSignal} viewSignal
 * @param {(signal: AbortSignal, progress: (text: string) => void) => Promise<Gathered>} gather
 */
export function downloader(label, viewSignal, gather) {
  const status = el("p", { class: "note", role: "status" });
  const problem = errorBox("No file was saved.");
  /** @type {AbortController | null} */
  let running = null;
  const start = button(label, () => {
    if (running) running.abort();
    else save();
  });

  async function save() {
    running = new AbortController();
    start.textContent = "Stop";
    rest(start);
    status.textContent = "";
    try {
      const { name, parts, summary } = await gather(
        AbortSignal.any([viewSignal, running.signal]),
        (text) => (status.textContent = text),
      );
      const href = URL.createObjectURL(new Blob(parts));
      el("a", { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), URL_KEPT_MS);
      status.textContent = `Saved ${summary} as ${name}.`;
    } catch (error) {
      status.textContent = running.signal.aborted ? "Stopped. No file was saved." : "";
      if (!running.signal.aborted) problem.show(error);
    }
    running = null;
    start.textContent = label;
    rest(start);
  }

  return { button: start, outcome: el("div", { class: "outcome" }, status, problem.element) };
}
