// Readable colours from any one that a shop chooses, by WCAG's measure of contrast.

/** @typedef {number[]} Rgb */

// The cards of style.css.
const WHITE = [255, 255, 255];
const DARK = [28, 28, 31];
const BLACK = [0, 0, 0];

/** @param {Rgb} color */
function luminance(color) {
  const [red, green, blue] = color.map((part) =>
    part <= 10 ? part / 255 / 12.92 : ((part / 255 + 0.055) / 1.055) ** 2.4,
  );
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
}

/** @param {Rgb} a @param {Rgb} b */
const contrast = (a, b) => Math.max(luminance(a) / luminance(b), luminance(b) / luminance(a));

/**
 * Moves `color` towards `goal` until it stands out from `card`.
 * @param {Rgb} color
 * @param {Rgb} card
 * @param {Rgb} goal
 * @param {number} least
 */
function apart(color, card, goal, least) {
  for (let share = 0; ; share += 0.02) {
    const mixed = color.map((part, at) => Math.round(part + (goal[at] - part) * share));
    if (contrast(mixed, card) >= least) return mixed;
  }
}

/** @param {Rgb} fill */
const textOn = (fill) => (contrast(fill, WHITE) >= 4.5 ? WHITE : BLACK);

/** The values of style.css's `--brand` properties. @param {string} hex As `#rrggbb`. */
export function palette(hex) {
  const color = [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
  // A grey button would look disabled, so a black brand turns nearly white.
  const isGrey = Math.max(...color) - Math.min(...color) < 32;
  // Any other is turned up before it is whitened, which keeps it vivid.
  const gain = Math.max(1, 190 / Math.max(...color));
  const dark = isGrey
    ? apart(color, DARK, WHITE, 14)
    : apart(
        color.map((part) => part * gain),
        DARK,
        WHITE,
        5.5,
      );
  const colors = {
    brand: color,
    "on-brand": textOn(color),
    "brand-line": apart(color, WHITE, BLACK, 3),
    "brand-dark": dark,
    "on-brand-dark": textOn(dark),
  };
  return Object.fromEntries(
    Object.entries(colors).map(([name, rgb]) => [`--${name}`, `rgb(${rgb})`]),
  );
}
