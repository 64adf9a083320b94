// What the reader's browser asks for.

/**
 * The files in languages/, by the language that each serves.
 * @type {Record<string, string | undefined>}
 */
const LANGUAGES = { de: "de", en: "en", es: "es", fr: "fr", ja: "ja", zh: "zh-Hans" };

export const locales = navigator.languages.flatMap((tag) => {
  try {
    return Intl.getCanonicalLocales(tag);
  } catch {
    // Some systems report tags such as en-US@posix, on which every formatter would throw.
    return [];
  }
});

export const language = locales.map((tag) => LANGUAGES[tag.split("-")[0]]).find(Boolean) ?? "en";
