import { language } from "./locale.js";

/** A visit fetches only its own language. @type {typeof import("./languages/en.js").default} */
export const strings = (await import(`./languages/${language}.js`)).default;
