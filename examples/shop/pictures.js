// Stands in for the shop's photos. Each file in drawings/ defines a garment's front and back on
// an 800 × 1000 canvas. Its cloth is `currentColor` and its print takes the inherited `fill`, so
// one drawing serves every colour.
import { readFileSync } from "node:fs";

const GARMENTS = ["hoodie", "tee", "cap"];

const COLOURS = {
  black: { cloth: "#2b2c30", ink: "#ece5d6", backdrop: "#e4dfd7" },
  navy: { cloth: "#2a3a58", ink: "#ece5d6", backdrop: "#e6e0d4" },
  sand: { cloth: "#d3bc98", ink: "#2a3a58", backdrop: "#ece8e1" },
  white: { cloth: "#f8f6f1", ink: "#2a3a58", backdrop: "#d3dadb" },
};

/** @typedef {keyof typeof COLOURS} Colour */

/** @param {string} name */
const drawing = (name) => readFileSync(new URL(`drawings/${name}.svg`, import.meta.url), "utf8");

/** @param {string} view Such as `tee-back`. @param {Colour} colour @param {string} placing */
function garment(view, colour, placing = "") {
  const { cloth, ink } = COLOURS[colour];
  return `<use href="#${view}" color="${cloth}" fill="${ink}" transform="${placing}"/>`;
}

/**
 * @param {{width: number, height: number, backdrop: string, garments: string[]}} scene
 * @param {string} content
 */
const picture = ({ width, height, backdrop, garments }, content) =>
  `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}"
    viewBox="0 0 ${width} ${height}">
    <defs>${["common", ...garments].map(drawing).join("")}</defs>
    <radialGradient id="light" cy=".4" r=".7">
      <stop stop-color="#fff" stop-opacity=".55"/>
      <stop offset="1" stop-color="#fff" stop-opacity="0"/>
    </radialGradient>
    <rect width="100%" height="100%" fill="${backdrop}"/>
    <rect width="100%" height="100%" fill="url(#light)"/>
    ${content}
  </svg>`;

/** SVG documents by path, such as `/hoodie-black.svg` and `/hoodie-black-back.svg`. */
export const pictures = new Map([
  [
    "/low-tide.svg",
    picture(
      { width: 1800, height: 900, backdrop: "#ead9c3", garments: GARMENTS },
      `<circle cx="900" cy="600" r="500" fill="#e0703c" opacity=".85"/>
      <path d="M0 600h1800v300H0z" fill="#b9c8c9"/>
      <path d="M0 690h1800v210H0zM0 790h1800v110H0z" fill="#2a3a58" opacity=".08"/>
      ${garment("tee-back", "white", "translate(90 150) rotate(-6 280 350) scale(.68)")}
      ${garment("cap-front", "navy", "translate(1190 230) rotate(7 220 280) scale(.58)")}
      ${garment("hoodie-front", "black", "translate(532 20) scale(.92)")}`,
    ),
  ],
]);

for (const name of GARMENTS) {
  for (const colour of /** @type {Colour[]} */ (Object.keys(COLOURS))) {
    const { backdrop } = COLOURS[colour];
    const scene = { width: 800, height: 1000, backdrop, garments: [name] };
    pictures.set(`/${name}-${colour}.svg`, picture(scene, garment(`${name}-front`, colour)));
    pictures.set(`/${name}-${colour}-back.svg`, picture(scene, garment(`${name}-back`, colour)));
  }
}
