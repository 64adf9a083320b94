// A product, whose items come from its options.
import { trimmed } from "../../lib/format.js";
import { InputError } from "../../lib/input-error.js";
import { button, el } from "../../ui/dom.js";
import { field, grid, input, longTextField, textField, wholeField } from "../../ui/fields.js";
import { picturesField } from "../../ui/list-fields.js";
import { banner, note } from "../../ui/parts.js";
import { itemGrid } from "./item-grid.js";
import { MOST_OPTIONS, parseValues, slug, unused, variantsOf } from "./variants.js";

/** @import { Product } from "../../lib/types.js" */
/** @import { Field } from "../../ui/fields.js" */
/** @import { Part, Setting } from "./composer.js" */
/** @import { Variant } from "./variants.js" */

const USUAL_OPTIONS = [
  ["Colour", "Black, White"],
  ["Size", "S, M, L"],
];

/** @param {string} one @param {string} other */
const isSame = (one, other) => one.toLowerCase() === other.toLowerCase();

/** The options' names and values, in rows that can be added to. @param {string} prefix */
function optionList(prefix) {
  /** @type {{name: Field, values: Field}[]} */
  const rows = [];
  const list = el("div", { class: "stack" });
  const more = button("Add an option", () => add("", "Cotton, Wool").control.focus());
  const read = () =>
    rows.map(({ name, values }) => ({
      name: trimmed(name.control.value),
      values: parseValues(values.control.value),
    }));

  /** @param {number} index */
  function checkName(index) {
    const options = read();
    const { name, values } = options[index];
    if (values.length === 0) return;
    if (name === "") throw new InputError("Name this option, such as Size.");
    const earlier = options.slice(0, index).filter((option) => option.values.length > 0);
    if (earlier.some((option) => isSame(option.name, name))) {
      throw new InputError("Another option has this name.");
    }
  }

  /** @param {string} usualName @param {string} example */
  function add(usualName, example) {
    const index = rows.length;
    const name = {
      ...textField(`${prefix}.option${index}`, `Option ${index + 1}`, usualName),
      read: () => checkName(index),
    };
    const control = input("", { placeholder: `Such as ${example}` });
    const values = field("values", `Values of option ${index + 1}`, control, String, {});
    rows.push({ name, values });
    list.append(el("div", { class: "option" }, name.element, values.element));
    more.hidden = rows.length >= MOST_OPTIONS;
    return name;
  }

  for (const [name, example] of USUAL_OPTIONS) add(name, example);
  const about = note(
    "Each combination of values is an item, and an option with no values is left out. " +
      "Put commas between values, or semicolons if a value has a comma, as 42,5 does.",
  );
  return {
    element: el("div", { class: "stack" }, list, about, el("div", {}, more)),
    fields: () => rows.map(({ name }) => name),
    read,
  };
}

/** @param {string} prefix @param {Setting} setting @returns {Part} */
export function productPart(prefix, { denomination, sale }) {
  const name = textField(`${prefix}.name`, "Product name", "", { required: true });
  const stem = textField(`${prefix}.stem`, "SKUs begin with", "", {
    hint: "If empty, with the product's name.",
  });
  const limit = wholeField(`${prefix}.limit_per_buyer`, "Limit for each buyer", null, {
    hint: "Over all its items.",
  });
  const description = longTextField(`${prefix}.description`, "Product description", "");
  const pictures = { ...picturesField([]), name: `${prefix}.images` };
  const details = [limit, description, pictures];
  const options = optionList(prefix);
  const items = itemGrid({ name: `${prefix}.items`, denomination });
  const joining = banner("info", "The sale has this product, so these items are added to it.");
  const tooMany = el("p", { class: "error", role: "alert" });
  /** @type {Variant[]} */
  let variants = [];

  /** @param {Pick<Product, "id" | "name">[]} products */
  const namesake = (products) =>
    products.find((product) => isSame(product.name, trimmed(name.control.value)));

  function redraw() {
    const productName = trimmed(name.control.value);
    const skuStem = trimmed(stem.control.value) || slug(productName).toUpperCase();
    joining.hidden = !namesake(sale?.().products ?? []);
    for (const { element } of details) element.hidden = !joining.hidden;
    tooMany.textContent = "";
    try {
      variants = variantsOf(productName, skuStem, options.read());
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      variants = [];
      tooMany.textContent = error.message;
    }
    items.setRows(
      variants.map((variant) => ({
        ...variant,
        name: variant.name || "The product",
        price: "",
        stock: "",
      })),
    );
  }

  /** @type {Part["read"]} */
  function read(known) {
    const joined = namesake(known);
    const ids = new Set(known.map((product) => product.id));
    const id = joined?.id ?? unused(slug(name.read()).toLowerCase() || "product", ids);
    const byKey = new Map(variants.map((variant) => [variant.key, variant]));
    const newProduct = () => ({
      id,
      name: name.read(),
      description: description.read(),
      images: pictures.read(),
      limit_per_buyer: limit.read(),
    });
    return {
      products: joined ? [] : [{ value: newProduct(), blame: (field) => `${prefix}.${field}` }],
      items: items.read().map(({ key, ...typed }) => {
        const variant = /** @type {Variant} */ (byKey.get(key));
        return {
          value: { ...typed, name: variant.name, product: id, options: variant.options },
          blame: (field) => items.blame(key, field),
        };
      }),
    };
  }

  for (const { element } of [name, stem, options]) element.addEventListener("input", redraw);
  redraw();
  return {
    content: [
      grid([name, stem, limit]),
      joining,
      el("div", { class: "fields halves" }, description.element, pictures.element),
      el("h3", {}, "Options"),
      options.element,
      tooMany,
      el("h3", {}, "Its items"),
      items.field.element,
    ],
    fields: () => [name, ...details, ...options.fields(), items.field],
    read,
  };
}
