import { admin, currencyExponents } from "../lib/api.js";
import { toast } from "../ui/toast.js";
import { button, el } from "../ui/dom.js";
import { choiceField, grid, wholeField } from "../ui/fields.js";
import { form, valuesOf } from "../ui/form.js";
import { bar, card, note, title } from "../ui/parts.js";
import { withCheckoutTerms } from "./checkout-fields.js";
import { itemFields } from "./item-fields.js";
import { idField, saleFields, testField } from "./sale-fields.js";

/** @import { Denomination } from "../lib/money.js" */
/** @import { Field } from "../ui/fields.js" */

const MODE_HINT =
  "First come is quickest, and suits a sale with enough for most. A waiting room suits a crowd " +
  "far larger than the stock: all who are there at the start are shuffled into a line, so speed " +
  "gains nothing. In a draw, buyers enter until the end, and anyone can verify the result.";

/** A list of items that can grow and shrink. @param {() => Denomination} denomination */
function itemList(denomination) {
  /** @type {{fields: Field[], legend: HTMLElement, remove: HTMLElement}[]} */
  const rows = [];
  const element = el("div", { class: "stack" });
  const more = button("Add another item", () => add()[0].control.focus());

  function renumber() {
    for (const [index, { legend, remove }] of rows.entries()) {
      legend.textContent = `Item ${index + 1}`;
      remove.hidden = rows.length === 1;
    }
  }

  function add() {
    const remove = button("Remove this item", () => {
      rows.splice(rows.indexOf(row), 1);
      box.remove();
      renumber();
      more.focus();
    });
    const row = { fields: itemFields({}, denomination), legend: el("legend"), remove };
    const box = el("fieldset", {}, row.legend, grid(row.fields), remove);
    rows.push(row);
    element.append(box);
    renumber();
    return row.fields;
  }

  add();
  return {
    element: el("div", { class: "stack" }, element, el("div", {}, more)),
    fields: () =>
      rows.flatMap(({ fields }, index) =>
        fields.map((field) => ({ ...field, name: `items[${index}].${field.name}` })),
      ),
    read: () => rows.map(({ fields }) => valuesOf(fields)),
  };
}

export async function newSalePage() {
  const exponents = await currencyExponents();
  const names = new Intl.DisplayNames("en", { type: "currency", fallback: "none" });
  const currencies = Object.keys(exponents).map(
    (code) => /** @type {[string, string]} */ ([code, `${code} ${names.of(code) ?? ""}`]),
  );
  const id = idField();
  const currency = choiceField("currency", "Currency", [["", "Choose…"], ...currencies], "", {
    required: true,
  });
  const mode = choiceField(
    "mode",
    "Who gets the units",
    [
      ["first_come", "First come, first served"],
      ["waiting_room", "A waiting room"],
      ["draw", "A draw"],
    ],
    "first_come",
    { hint: MODE_HINT, wide: true },
  );
  const test = testField(false);
  const shards = wholeField("shards", "Shards", 1, {
    required: true,
    hint: "More than 1 only for a Redis Cluster. Fixed at creation.",
  });
  // With no currency the form is not sent, but its prices are still checked.
  const denomination = () => ({
    currency: currency.control.value || "The price",
    currency_exponent: exponents[currency.control.value] ?? 2,
  });
  const { zone, setMode, page, times, buying, paying, access, crowd } = saleFields(
    {},
    denomination,
  );
  mode.control.addEventListener("change", () => setMode(mode.read()));
  const items = itemList(denomination);
  const fixed = [id, currency, mode, test];

  /** @param {Record<string, unknown>} values */
  async function submit(values) {
    const terms = Object.entries(values).filter(([name]) => !name.startsWith("items["));
    const sale = await admin("POST", ["sales"], {
      body: { ...withCheckoutTerms(Object.fromEntries(terms)), items: items.read() },
    });
    toast(`Created ${sale.id}.`);
    location.hash = `#/sales/${sale.id}`;
  }

  const content = [
    card(
      "The sale",
      note("These cannot be changed later. Fields marked * are required."),
      grid(fixed),
    ),
    card("Its page", grid(page)),
    card("When", grid([zone, ...times])),
    card("Items", items.element),
    card("Paying and shipping", grid(paying)),
    card("Buying", grid(buying)),
    card("Who may buy", grid(access)),
    card("The crowd", grid([...crowd, shards])),
  ];
  const fields = () => [
    ...fixed,
    ...page,
    ...times,
    ...items.fields(),
    ...paying,
    ...buying,
    ...access,
    ...crowd,
    shards,
  ];
  const cancel = el("a", { href: "#/", class: "button" }, "Cancel");
  return [
    bar(title("New sale")),
    form({ content, fields, label: "Create the sale", submit, cancel, look: "guarded long" }),
  ];
}
