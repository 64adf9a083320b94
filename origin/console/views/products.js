// A sale's products, which can be corrected at any time.
import { number } from "../lib/format.js";
import { may } from "../lib/me.js";
import { button, el } from "../ui/dom.js";
import { longTextField, textField, wholeField } from "../ui/fields.js";
import { filteredTable } from "../ui/filtered-table.js";
import { picturesField } from "../ui/list-fields.js";
import { bar, card, code } from "../ui/parts.js";
import { correct } from "./correct.js";

/** @import { Product } from "../lib/types.js" */
/** @import { Column } from "../ui/parts.js" */
/** @import { OpenSale } from "./sale.js" */

/** @param {OpenSale} open @param {Product} product */
const edit = (open, product) =>
  correct(open, {
    path: ["products", product.id],
    name: product.name,
    text: "Its items keep their own names, and orders show those.",
    label: "Save the product",
    fields: [
      textField("name", "Name", product.name, { required: true }),
      wholeField("limit_per_buyer", "Limit for each buyer", product.limit_per_buyer, {
        hint: "Over all its items. A lower one takes nothing from anyone.",
      }),
      longTextField("description", "Description", product.description),
      picturesField(product.images),
    ],
  });

/** Hidden in a sale that has none. @param {OpenSale} open */
export function productsCard(open) {
  const itemsOf = (/** @type {Product} */ { id }) =>
    open.sale.items.filter((item) => item.product === id);
  /** @type {Column<Product>[]} */
  const columns = [
    {
      title: "Product",
      kind: "wide",
      cell: ({ id, name }) => el("div", { class: "named" }, el("b", {}, name), code(id)),
    },
    { title: "Items", kind: "number", cell: (product) => number(itemsOf(product).length) },
    { title: "Pictures", kind: "number", cell: (product) => number(product.images.length) },
    {
      title: "Limit",
      kind: "number",
      cell: ({ limit_per_buyer: limit }) => (limit === null ? "None" : number(limit)),
    },
    {
      title: "Actions",
      kind: "controls",
      cell: (product) =>
        el(
          "div",
          { class: "actions" },
          button("Edit", () => edit(open, product), {
            "aria-label": `Edit the product ${product.name}`,
          }),
        ),
    },
  ];
  const list = filteredTable({
    label: "Products",
    prompt: "Filter by name or id",
    columns: may("edit_product") ? columns : columns.slice(0, -1),
    keyOf: (product) => product.id,
    nameOf: (product) => product.name,
  });
  const element = card(bar(el("h2", {}, "Products"), list.filter), list.element);
  open.watch(({ products }) => {
    element.hidden = products.length === 0;
    list.show(products);
  });
  return element;
}
