// Chooses the shopper's language, and words and formats things in it.
import de from "./languages/de.js";
import en from "./languages/en.js";
import es from "./languages/es.js";
import fr from "./languages/fr.js";
import ja from "./languages/ja.js";
import zhHans from "./languages/zh-Hans.js";

/** @typedef {typeof en} Words */
/** @typedef {ReturnType<typeof voiceFor>} Voice */

/** @type {Record<string, Words>} */
export const LANGUAGES = { en, de, es, fr, ja, "zh-Hans": zhHans };

/** The locales of an `Accept-Language` header, the most wanted first. @param {string} header */
function wantedLocales(header) {
  const wishes = header.split(",").flatMap((wish) => {
    const [tag, weight = "1"] = wish.trim().split(/\s*;\s*q=/i);
    try {
      return [{ locale: new Intl.Locale(tag), weight: Number(weight) }];
    } catch {
      // Such as `*`.
      return [];
    }
  });
  return wishes
    .filter(({ weight }) => weight > 0)
    .sort((one, other) => other.weight - one.weight)
    .map(({ locale }) => locale);
}

/** @param {Intl.Locale} locale */
const languageOf = (locale) =>
  Object.keys(LANGUAGES).find((tag) => tag.split("-")[0] === locale.language);

/**
 * Puts values in place of `{name}`.
 * @param {string} text
 * @param {Record<string, unknown>} values
 */
export const fill = (text, values = {}) =>
  text.replace(/\{(\w+)\}/g, (_, name) => String(values[name]));

/** @param {string} [acceptLanguage] */
export function voiceFor(acceptLanguage = "") {
  // The region is kept for numbers: de-CH reads German, and writes 1’249.50.
  const locale = wantedLocales(acceptLanguage).find(languageOf) ?? new Intl.Locale("en");
  const language = languageOf(locale) ?? "en";
  return {
    language,
    locale: locale.baseName,
    words: LANGUAGES[language],

    /** @param {{currency: string, currency_exponent: number}} order @param {number} amount */
    money({ currency, currency_exponent: digits }, amount) {
      const format = new Intl.NumberFormat(locale, {
        style: "currency",
        currency,
        minimumFractionDigits: digits,
        maximumFractionDigits: digits,
      });
      return format.format(/** @type {`${number}`} */ (`${amount}e-${digits}`));
    },
  };
}
