import { language } from "./locale.js";

/** Empty until `loadStrings` is done. */
export const strings = /** @type {typeof import("./languages/en.js").default} */ ({});

/** A visit fetches only its own language. */
export async function loadStrings() {
  Object.assign(strings, (await import(`./languages/${language}.js`)).default);
  document.documentElement.lang = language;
}
