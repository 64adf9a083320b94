// The frame of every page, and the parts that several have.
import { fill } from "../language.js";
import { settings } from "../settings.js";
import { html } from "./html.js";

/** @import { Line } from "../doorbuster/take-hand-off.js" */
/** @import { Voice, Words } from "../language.js" */
/** @import { Markup } from "./html.js" */

/** @param {string} path */
export const atEdge = (path) => new URL(path, settings.edgeUrl);

/** @param {Voice} voice @param {string} title @param {Markup} content */
export const page = ({ language, locale, words }, title, content) =>
  html`<!doctype html>
    <html lang="${language}" data-locale="${locale}">
      <meta charset="utf-8" />
      <meta name="viewport" content="width=device-width, initial-scale=1" />
      <title>${title} · ${words.shop}</title>
      <link rel="icon" href="data:," />
      <link rel="stylesheet" href="/shop.css" />
      <header><a href="/">${words.shop}</a></header>
      <main>
        <h1>${title}</h1>
        ${content}
      </main>
      <footer>
        <a href="/size-guide">${words.sizeGuide.title}</a>
        <a href="/terms">${words.terms.title}</a>
        <a href="/privacy">${words.privacy.title}</a>
      </footer>
      <script src="/shop.js"></script>
    </html>`.source;

/** @param {Voice} voice */
export const toSales = ({ words }) => html`<p><a href="${atEdge("/")}">${words.toSales}</a></p>`;

/** A line from an older origin, or in a long hand-off, has only its sku. @param {Line} line */
export function lineName({ quantity, sku, name, options }) {
  const chosen = Object.entries(options ?? {}).map(([option, value]) => `${option}: ${value}`);
  return html`${quantity} ×
    <bdi>${name ?? sku}</bdi>
    ${chosen.length > 0 && html`<br /><small>${chosen.join(" · ")}</small>`}`;
}

/**
 * @param {Voice} voice
 * @param {keyof Words["problems"]} name
 * @param {Record<string, string | number>} [values]
 */
export function problemPage(voice, name, values) {
  const { title, text } = voice.words.problems[name];
  return page(
    voice,
    title,
    html`<p data-problem>${fill(text, values)}</p>
      ${toSales(voice)}`,
  );
}
