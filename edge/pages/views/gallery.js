// A product's pictures: a strip to swipe, and a small button for each.
import { button, fill, h } from "../base/dom.js";
import { count } from "../base/format.js";
import { strings } from "../base/strings.js";
import { image } from "./parts.js";

/** @param {string[]} pictures @param {string} name */
export function createGallery(pictures, name) {
  const strip = h(
    "div",
    { class: "strip", role: "group", "aria-label": strings.window.pictures },
    ...pictures.map((src) => h("div", {}, image(src, "photo", name))),
  );
  const thumbnails = pictures.map((src, index) => {
    const control = button("", "plain", () => show(src));
    control.setAttribute("aria-label", strings.window.picture(count(index + 1)));
    fill(control, image(src, "thumbnail"));
    return control;
  });

  let current = 0;
  let width = 0;

  /** @param {number} index */
  function mark(index) {
    current = index;
    for (const [at, control] of thumbnails.entries())
      control.setAttribute("aria-current", String(at === index));
  }

  /** @param {string} src */
  function show(src) {
    mark(pictures.indexOf(src));
    width = strip.clientWidth;
    strip.scrollLeft = current * width;
  }

  mark(0);
  // The picture stays when the strip is first laid out, and when a phone is turned.
  new ResizeObserver(() => show(pictures[current])).observe(strip);
  strip.addEventListener("scroll", () => {
    if (width && width === strip.clientWidth) mark(Math.round(strip.scrollLeft / width));
  });
  const hasSeveral = pictures.length > 1;
  if (hasSeveral) strip.tabIndex = 0;
  const element = h("div", { class: "gallery" }, strip);
  if (hasSeveral) element.append(h("div", { class: "thumbnails" }, ...thumbnails));
  return { element: pictures.length ? element : null, show };
}
