// The hosted page, at a session's `url`.
import { html } from "../../../examples/shop/pages/html.js";
import { DECLINED_CARD } from "../payments.js";
import { GOOD_CARD, totals } from "../sessions.js";
import { money, page } from "./layout.js";

/** @import { Refusal } from "../errors.js" */
/** @import { Checkout } from "../objects.js" */
/** @import { Payer } from "../sessions.js" */

const COUNTRIES_WITHOUT_SHIPPING = ["US", "GB", "DE", "ES", "FR", "JP", "CN"];
const countryNames = new Intl.DisplayNames("en", { type: "region" });

/** @param {URLSearchParams} form @returns {Payer} */
export function payerOf(form) {
  /** @param {string} name */
  const filled = (name) => form.get(name)?.trim() || undefined;
  const address = ["line1", "city", "postal_code", "country"]
    .map((name) => [name, filled(name)])
    .filter(([, value]) => value);
  return {
    card: form.get("card") ?? undefined,
    wallet: form.has("wallet"),
    email: filled("email"),
    name: filled("name"),
    address: Object.fromEntries(address),
    shipping_option: Number(filled("shipping_option") ?? 0),
  };
}

/**
 * @param {Checkout} checkout
 * @param {URLSearchParams} form What the shopper sent, if it was refused.
 * @param {Refusal} [refusal]
 */
export function checkoutPage(checkout, form = new URLSearchParams(), refusal) {
  const { session } = checkout;
  const status = refusal?.status ?? 200;
  const back = html`${
    session.cancel_url !== null && html`<p><a href="${session.cancel_url}">Back</a></p>`
  }`;
  if (session.status !== "open") {
    const title =
      session.status === "expired" ? "This checkout has expired" : "This checkout is complete";
    const content = html`<p>Nothing more can be paid here.</p>
      ${back}`;
    return page(status, title, content);
  }
  const content = html`${items(checkout)}
    <form method="post">
      ${refusal && html`<p role="alert">${refusal.message}</p>`} ${payerFields(checkout, form)}
      ${shippingAndTotal(checkout, Number(form.get("shipping_option")))}
      <button>Pay</button>
    </form>
    ${back}`;
  return page(status, "Checkout", content);
}

/** @param {Checkout} checkout */
const items = ({ lines, session }) =>
  html`<ul>
    ${lines.map(
      ({ name, image, quantity, amount }) =>
        html`<li>
          ${image && html`<img src="${image}" alt="" />`}
          <span>${name} <small>× ${quantity}</small></span>
          <b>${money(amount, session.currency)}</b>
        </li>`,
    )}
  </ul>`;

/** @param {Checkout} checkout @param {URLSearchParams} form */
function payerFields({ session }, form) {
  /** @param {string} label @param {string} name @param {string} initial */
  const field = (label, name, initial, attributes = html``) =>
    html`<label for="${name}">${label}</label>
      <input id="${name}" name="${name}" value="${form.get(name) ?? initial}" ${attributes} />`;
  const email = session.customer_email;
  const countries =
    session.shipping_address_collection?.allowed_countries ?? COUNTRIES_WITHOUT_SHIPPING;
  return html`
    ${field("Email", "email", email ?? "", html`type="email" ${email !== null && "readonly"}`)}
    ${field("Card number", "card", GOOD_CARD, html`inputmode="numeric" autocomplete="off"`)}
    <small>Never type a real card. ${DECLINED_CARD} is declined.</small>
    <label class="choice">
      <input type="checkbox" name="wallet" ${form.has("wallet") && "checked"} />
      Use a wallet, which hides the card
    </label>
    ${field("Name", "name", "")} ${field("Address", "line1", "")} ${field("City", "city", "")}
    ${field("Postal code", "postal_code", "")}
    <label for="country">Country</label>
    <select id="country" name="country">
      ${countries.map(
        (code) =>
          html`<option value="${code}" ${code === form.get("country") && "selected"}>
            ${countryNames.of(code)}
          </option>`,
      )}
    </select>
    <small>Whatever is left empty is made up.</small>
  `;
}

/**
 * Each shipping option has its own total, and the style sheet shows the chosen one's.
 * @param {Checkout} checkout
 * @param {number} chosen
 */
function shippingAndTotal({ session, rates }, chosen) {
  /** @param {number} option */
  const total = (option) => {
    const { amount_total: amount, total_details: details } = totals(session, option);
    const tax = money(details?.amount_tax ?? 0, session.currency);
    return html`<p class="total">
      <span>Total ${session.automatic_tax.enabled && html`<small>with ${tax} tax</small>`}</span>
      <b>${money(amount, session.currency)}</b>
    </p>`;
  };
  if (rates.length === 0) return total(0);
  return html`<fieldset>
    <legend>Shipping</legend>
    ${rates.map(
      (rate, index) =>
        html`<label class="choice">
            <input
              type="radio"
              name="shipping_option"
              value="${index}"
              ${index === chosen && "checked"}
            />
            <span>${rate.display_name}</span>
            <b>${money(rate.fixed_amount?.amount ?? 0, session.currency)}</b>
          </label>
          ${total(index)}`,
    )}
  </fieldset>`;
}
