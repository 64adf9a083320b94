import { admin, currencyExponents } from "../lib/api.js";
import { rememberZone } from "../lib/zone.js";
import { button, el } from "../ui/dom.js";
import { choiceField, grid, wholeField } from "../ui/fields.js";
import { form } from "../ui/form.js";
import { bar, card, note, title } from "../ui/parts.js";
import { toast } from "../ui/toast.js";
import { composer, PREFIX } from "./catalogue/composer.js";
import { withCheckoutTerms } from "./checkout-fields.js";
import { checkTimesAreMeant } from "./past-times.js";
import { idField, saleFields, testField } from "./sale-fields.js";

const MODE_HINT =
  "First come is quickest, and suits a sale with enough for most. A waiting room suits a crowd " +
  "far larger than the stock: all who are there at the start are shuffled into a line, so speed " +
  "gains nothing. In a draw, buyers enter until the end, and anyone can verify the result.";

const ITEMS_HINT =
  "Type single items, or use the buttons below: for a product in colours and sizes, or for your " +
  "shop's export or a spreadsheet.";

/** @param {string[]} codes */
function currencyField(codes) {
  const names = new Intl.DisplayNames("en", { type: "currency", fallback: "none" });
  const currencies = codes.map(
    (code) => /** @type {[string, string]} */ ([code, `${code} ${names.of(code) ?? ""}`]),
  );
  return choiceField("currency", "Currency", [["", "Choose…"], ...currencies], "", {
    required: true,
  });
}

const modeField = () =>
  choiceField(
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

export async function newSalePage() {
  const exponents = await currencyExponents();
  const currency = currencyField(Object.keys(exponents));
  const mode = modeField();
  const fixed = [idField(), currency, mode, testField(false)];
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
  const parts = composer({ denomination, currency: currency.control }, "item");
  let isDraft = false;

  /** @param {Record<string, unknown>} values */
  async function submit(values) {
    const terms = Object.entries(values).filter(([name]) => !name.startsWith(PREFIX));
    const { products, items } = parts.read();
    /** @type {any} */
    const body = { ...withCheckoutTerms(Object.fromEntries(terms)), products, items };
    if (isDraft) body.draft = true;
    await checkTimesAreMeant(body, zone.read());
    const sale = await admin("POST", ["sales"], { body }).catch(parts.relocate);
    rememberZone(sale, zone.read());
    toast(sale.draft ? `Saved ${sale.id} as a draft.` : `Created ${sale.id}.`);
    location.hash = `#/sales/${sale.id}${sale.draft ? "/items" : ""}`;
  }

  // Not a submit button, or Enter would press it: it comes before the other.
  const saveDraft = button("Save as a draft", () => {
    isDraft = true;
    element.requestSubmit();
    isDraft = false;
  });
  const content = [
    card(
      "The sale",
      note("These cannot be changed later. Fields marked * are required."),
      grid(fixed),
    ),
    card("Its page", grid(page)),
    card("When", grid([zone, ...times])),
    card("Items", note(ITEMS_HINT), parts.element),
    card("Paying and shipping", grid(paying)),
    card("Buying", grid(buying)),
    card("Who may buy", grid(access)),
    card("The crowd", grid([...crowd, shards])),
  ];
  const fields = () => [
    ...fixed,
    ...page,
    ...times,
    ...parts.fields(),
    ...paying,
    ...buying,
    ...access,
    ...crowd,
    shards,
  ];
  const label = "Create the sale";
  const element = form({ content, fields, label, submit, cancel: saveDraft, look: "guarded long" });
  const about = note(
    "Shoppers can see a sale as soon as it is created. To look it over first, save it as a draft.",
  );
  const cancel = el("a", { href: "#/", class: "button" }, "Cancel");
  return [bar(title("New sale"), cancel), about, element];
}
