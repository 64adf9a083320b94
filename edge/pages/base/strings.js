import english from "../languages/en.js";
import { language } from "./locale.js";
import { within } from "./pace.js";

const PATIENCE_MS = 4000;

/** English until `loadStrings` is done. */
export const strings = { ...english };

/** A visit fetches only its own language. If that fails or hangs, the page speaks English. */
export async function loadStrings() {
  if (language === "en") return;
  // In a variable, the address is left for the browser to fetch, and is not bundled.
  const address = `/static/languages/${language}.js`;
  try {
    Object.assign(strings, (await within(PATIENCE_MS, import(address))).default);
    document.documentElement.lang = language;
  } catch {
    // English is better than no page.
  }
}
