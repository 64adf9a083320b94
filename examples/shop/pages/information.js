// The pages that the demo's drop links to.
import { html } from "./html.js";
import { page, toSales } from "./layout.js";

/** @import { Voice } from "../language.js" */

/** The size, then the chest and the length in centimetres. */
const TOPS = [
  ["XS", 98, 66],
  ["S", 104, 68],
  ["M", 110, 70],
  ["L", 116, 72],
  ["XL", 124, 75],
  ["XXL", 132, 78],
];

/** @param {Voice} voice @param {"terms" | "privacy"} name */
export function textPage(voice, name) {
  const { title, paragraphs } = voice.words[name];
  return page(
    voice,
    title,
    html`${paragraphs.map((text) => html`<p>${text}</p>`)} ${toSales(voice)}`,
  );
}

/** @param {Voice} voice */
export function sizeGuidePage(voice) {
  const { title, tops, size, chest, length, caps } = voice.words.sizeGuide;
  const rows = TOPS.map(
    ([name, ...measures]) =>
      html`<tr>
        <th scope="row">${name}</th>
        ${measures.map((centimetres) => html`<td>${centimetres}</td>`)}
      </tr>`,
  );
  return page(
    voice,
    title,
    html`<table class="sizes">
        <caption>
          ${tops}
        </caption>
        <tr>
          ${[size, chest, length].map((heading) => html`<th scope="col">${heading}</th>`)}
        </tr>
        ${rows}
      </table>
      <p>${caps}</p>
      ${toSales(voice)}`,
  );
}
