// The fields that say how a sale is paid for and shipped, and what its limits count over.
import { InputError } from "../lib/input-error.js";
import { checkField, choiceField, field, input, textField, wholeField } from "../ui/fields.js";
import { changesSince } from "../ui/form.js";
import { ratesField } from "../ui/list-fields.js";

/** @import { Denomination } from "../lib/money.js" */
/** @import { Sale } from "../lib/types.js" */

const LIMIT_BY = /** @type {const} */ ([
  ["email", "Count limits by e-mail address", "Aliases such as ada+2@ count as one buyer."],
  ["card", "Count limits by card", "A card that is past a limit is never charged."],
  ["address", "Count limits by address", "An order that is past a limit is never charged."],
]);

const regions = new Intl.DisplayNames("en", { type: "region", fallback: "none" });

/** A browser also has names for `EU`, and for codes that are not ISO's, such as `UK`. @param {string} code */
const isCountry = (code) =>
  /^[A-Z]{2}$/.test(code) &&
  code !== "EU" &&
  regions.of(code) !== undefined &&
  new Intl.Locale(`und-${code}`).region === code;

/** @param {string} text */
function parseCountries(text) {
  const codes = text
    .normalize("NFKC")
    .toUpperCase()
    .split(/[\s,;、]+/)
    .filter(Boolean);
  const unknown = codes.find((code) => !isCountry(code));
  if (unknown) throw new InputError(`${unknown} is not a country's code, such as DE, GB or US.`);
  return codes.length > 0 ? [...new Set(codes)] : null;
}

/** @param {Partial<Sale>} sale @param {() => Denomination} denomination */
export function checkoutFields(sale, denomination) {
  const checkout = choiceField(
    "checkout",
    "Checkout",
    [
      ["shop", "The shop's own"],
      ["stripe", "Stripe Checkout"],
      ["none", "None: free, or paid on collection"],
    ],
    sale.checkout ?? "shop",
    { hint: "It cannot change once the sale has an order." },
  );
  const time = wholeField("pay_within_seconds", "Seconds to pay", sale.pay_within_seconds ?? 900, {
    required: true,
    hint: "How long a win is held. 900 is 15 minutes.",
  });
  const address = textField("checkout_url", "Checkout address", sale.checkout_url, {
    attributes: { type: "url" },
    hint: "Where a winner goes to pay.",
  });
  const countries = field(
    "shipping.countries",
    "Ships to",
    input(sale.shipping?.countries.join(", ")),
    parseCountries,
    { wide: true, hint: "Country codes, such as DE, AT, CH. Empty if nothing is shipped." },
  );
  const typedRates = ratesField(sale.shipping?.rates ?? [], denomination);
  const rates = {
    ...typedRates,
    read() {
      const values = typedRates.read();
      if (values.length > 0 && !countries.control.value.trim())
        throw new InputError("A rate needs at least one country under “Ships to”.");
      return values;
    },
  };
  const tax = checkField("automatic_tax", "Let Stripe work out the tax", !!sale.automatic_tax, {
    hint: "Stripe Tax must be set up in the Stripe account.",
  });
  const [byEmail, ...byPayment] = LIMIT_BY.map(([kind, label, hint]) =>
    checkField(`limit_by.${kind}`, label, sale.limit_by?.includes(kind) ?? false, { hint }),
  );

  function showThoseInUse() {
    const kind = checkout.read();
    time.element.hidden = kind === "none";
    address.element.hidden = kind !== "shop";
    for (const { element } of [countries, rates, tax, ...byPayment])
      element.hidden = kind !== "stripe";
  }
  checkout.control.addEventListener("change", showThoseInUse);
  showThoseInUse();

  return {
    paying: [checkout, time, address, countries, rates, tax],
    limitBy: [byEmail, ...byPayment],
  };
}

/**
 * Joins the fields that the API takes as one value, and clears what only Stripe can do.
 * @param {Record<string, any>} values
 * @returns {Record<string, unknown>}
 */
export function withCheckoutTerms(values) {
  const isStripe = values.checkout === "stripe";
  const countries = isStripe && values["shipping.countries"];
  const whole = Object.entries(values).filter(([name]) => !/^(shipping|limit_by)\./.test(name));
  return {
    ...Object.fromEntries(whole),
    shipping: countries ? { countries, rates: values["shipping.rates"] } : null,
    automatic_tax: isStripe && values.automatic_tax,
    limit_by: LIMIT_BY.map(([kind]) => kind).filter(
      (kind) => values[`limit_by.${kind}`] && (isStripe || kind === "email"),
    ),
  };
}

/** @param {string} name */
const isOfStripe = (name) => /^(shipping\.|automatic_tax|limit_by\.(card|address))/.test(name);

/**
 * The patch for a form's changed fields. Where several fields make one value, those that did not
 * change come from `sale`, so that another's edit of them stands.
 * @param {Sale} sale The latest that is known.
 * @param {Record<string, unknown>} changes
 * @param {Record<string, unknown>} values All of the form's.
 */
export function withJoinedChanges(sale, changes, values) {
  const present = {
    checkout: sale.checkout ?? "shop",
    automatic_tax: !!sale.automatic_tax,
    "shipping.countries": sale.shipping?.countries ?? null,
    "shipping.rates": sale.shipping?.rates ?? [],
    ...Object.fromEntries(sale.limit_by.map((kind) => [`limit_by.${kind}`, true])),
  };
  // Another checkout brings its fields into view, and what they show is then meant.
  const shown = Object.entries(values).filter(
    ([name]) => "checkout" in changes && isOfStripe(name),
  );
  const wanted = { ...present, ...Object.fromEntries(shown), ...changes };
  return changesSince(withCheckoutTerms(present), withCheckoutTerms(wanted));
}
