// A file that the operator chooses, read as the API takes it.
import { InputError } from "../lib/input-error.js";
import { el } from "./dom.js";
import { field } from "./fields.js";

/** @import { Options } from "./fields.js" */

const LARGEST_FILE_MIB = 8;

/** @param {File} file */
function checkSize(file) {
  if (file.size === 0) throw new InputError(`${file.name} is empty.`);
  if (file.size > LARGEST_FILE_MIB * 1024 * 1024) {
    throw new InputError(`${file.name} is over ${LARGEST_FILE_MIB} MiB. Split it into parts.`);
  }
  return file;
}

/**
 * Rejects with an `InputError` if the file is empty, too large or unreadable.
 * @param {File} file
 * @returns {Promise<string>}
 */
export async function readAsBase64(file) {
  checkSize(file);
  const reader = new FileReader();
  await new Promise((resolve) => {
    reader.addEventListener("loadend", resolve);
    reader.readAsDataURL(file);
  });
  // A browser refuses a file that was saved again after it was chosen.
  if (typeof reader.result !== "string") {
    throw new InputError(`${file.name} has changed or moved. Choose it again.`);
  }
  return reader.result.slice(reader.result.lastIndexOf(",") + 1);
}

/**
 * Reads as the chosen `File`, which `readAsBase64` takes.
 * @param {string} name
 * @param {string} label
 * @param {Options} [options] Its attributes may have `accept`.
 */
export function fileField(name, label, options = {}) {
  const control = el("input", { type: "file", ...options.attributes });
  // A browser reports no change when the same file is chosen again, even if it has been mended.
  control.addEventListener("click", () => (control.value = ""));
  const chosen = () => checkSize(/** @type {FileList} */ (control.files)[0]);
  return field(name, label, control, chosen, { wide: true, ...options });
}
