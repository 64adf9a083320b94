// One option of a product, such as its size, as a row of radio buttons that show their stock.
import { h, setText } from "../base/dom.js";
import { count } from "../base/format.js";
import { strings } from "../base/strings.js";
import { availabilityOf, swatchesOf } from "../state/catalogue.js";
import { image } from "./parts.js";

/** @import { Item, Sale } from "../types.js" */
/** @import { Listing, Option } from "../state/catalogue.js" */

/** With more than this left, a chip does not count them. */
const FEW = 3;

/** @param {Sale} sale @param {Item[]} items Those that the value would leave to choose from. */
function stateOf(sale, items) {
  if (!items.length) return { kind: "absent", text: strings.window.absent };
  const kind = availabilityOf(sale, items);
  if (kind !== "in_stock") return { kind, text: strings.window.chips[kind] };
  const left = items.length === 1 && !sale.draw ? items[0].available : null;
  return { kind, text: left && left <= FEW ? strings.left(count(left)) : "" };
}

/**
 * @param {Listing} product
 * @param {Option} option
 * @param {(value: string) => void} onPick
 */
export function createOptionChips(product, option, onPick) {
  const swatches = swatchesOf(product, option);
  const chips = option.values.map((value, index) => {
    const input = h("input", { type: "radio", name: `option ${option.name}`, value });
    input.addEventListener("change", () => onPick(value));
    const state = h("small");
    const name = option.name === null ? product.items[index].name : value;
    const words = h("span", {}, h("bdi", {}, name), " ", state);
    const swatch = swatches && image(swatches[index], "thumbnail");
    return { value, input, state, element: h("label", { class: "chip" }, input, swatch, words) };
  });
  const isWordy =
    swatches || option.name === null || option.values.some(({ length }) => length > 7);

  return {
    element: h(
      "fieldset",
      {},
      h("legend", { dir: "auto" }, option.name ?? strings.choose),
      h("div", { class: isWordy ? "chips wordy" : "chips" }, ...chips.map((chip) => chip.element)),
    ),
    focus: () => chips[0].input.focus(),

    /**
     * @param {Sale} sale
     * @param {string | null} picked
     * @param {(value: string) => Item[]} itemsWith
     */
    render(sale, picked, itemsWith) {
      for (const { value, input, state, element } of chips) {
        const { kind, text } = stateOf(sale, itemsWith(value));
        input.checked = value === picked;
        element.dataset.kind = kind;
        setText(state, text);
      }
    },
  };
}
