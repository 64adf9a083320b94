// A Checkout Session's life: made, and then paid or expired.
import { newId, nowInSeconds } from "./account.js";
import { InvalidParameter, invalidRequest } from "./errors.js";
import { authorise, markCanceled, metadataOf } from "./payments.js";
import { checkSession, isEmail, LONGEST_LIFE_SECONDS } from "./session-rules.js";

/** @import Stripe from "stripe" */
/** @import { Account } from "./account.js" */
/** @import { Checkout, Session, ShippingRate } from "./objects.js" */

/**
 * What a shopper fills in. Whatever is left out is made up.
 * @typedef {object} Payer
 * @property {string} [card]
 * @property {boolean} [wallet]
 * @property {string} [email]
 * @property {string} [name]
 * @property {Partial<Stripe.Address>} [address]
 * @property {number} [shipping_option] Its place in the session's list, from 0.
 */

export const GOOD_CARD = "4242424242424242";
const TAX_RATE = 0.1;

/** @param {Account} account @param {Stripe.Checkout.SessionCreateParams} parameters */
export function createSession(account, parameters) {
  const created = nowInSeconds();
  const { currency, lines, rates, subtotal } = checkSession(parameters, created);
  const id = newId(account.livemode ? "cs_live" : "cs_test");
  const isTaxed = parameters.automatic_tax?.enabled ?? false;
  /** @type {ShippingRate[]} */
  const shippingRates = rates.map(({ name, amount, metadata }) => ({
    id: newId("shr"),
    object: "shipping_rate",
    display_name: name,
    fixed_amount: { amount, currency },
    metadata: metadataOf(metadata),
    type: "fixed_amount",
  }));
  /** @type {Session} */
  const session = {
    id,
    object: "checkout.session",
    amount_subtotal: subtotal,
    amount_total: subtotal,
    automatic_tax: {
      enabled: isTaxed,
      liability: null,
      provider: null,
      status: isTaxed ? "requires_location_inputs" : null,
    },
    billing_address_collection: parameters.billing_address_collection ?? null,
    cancel_url: parameters.cancel_url ?? null,
    client_reference_id: parameters.client_reference_id ?? null,
    collected_information: null,
    created,
    currency,
    customer_details: null,
    customer_email: parameters.customer_email ?? null,
    expires_at: parameters.expires_at ?? created + LONGEST_LIFE_SECONDS,
    livemode: account.livemode,
    locale: parameters.locale ?? null,
    metadata: metadataOf(parameters.metadata),
    mode: "payment",
    payment_intent: null,
    payment_status: "unpaid",
    shipping_address_collection: parameters.shipping_address_collection ?? null,
    shipping_cost: null,
    shipping_options: shippingRates.map((rate, index) => ({
      shipping_amount: rates[index].amount,
      shipping_rate: rate.id,
    })),
    status: "open",
    success_url: parameters.success_url ?? null,
    total_details: null,
    url: `${account.url}/pay/${id}`,
  };
  Object.assign(session, totals(session, 0));

  /** @type {Checkout} */
  const checkout = { session, parameters, lines, rates: shippingRates, refunds: [] };
  account.checkouts.push(checkout);
  for (const object of [session, ...shippingRates]) account.keep(checkout, object);
  const lapse = () => session.status === "open" && expireSession(account, checkout);
  setTimeout(lapse, (session.expires_at - created) * 1000).unref();
  return session;
}

/**
 * What the session comes to with one of its shipping options.
 * @param {Session} session
 * @param {number} shippingOption
 * @returns {Pick<Session, "shipping_cost" | "total_details"> & {amount_total: number}}
 */
export function totals(session, shippingOption) {
  /** @param {number} amount */
  const taxOn = (amount) => (session.automatic_tax.enabled ? Math.round(amount * TAX_RATE) : 0);
  const option = session.shipping_options.at(shippingOption);
  const subtotal = session.amount_subtotal ?? 0;
  const shipping = option?.shipping_amount ?? 0;
  const tax = taxOn(subtotal) + taxOn(shipping);
  return {
    amount_total: subtotal + shipping + tax,
    total_details: { amount_discount: 0, amount_shipping: shipping, amount_tax: tax },
    shipping_cost: option
      ? {
          amount_subtotal: shipping,
          amount_tax: taxOn(shipping),
          amount_total: shipping + taxOn(shipping),
          shipping_rate: option.shipping_rate,
        }
      : null,
  };
}

/** @param {Account} account @param {Checkout} checkout */
export function expireSession(account, { session, intent }) {
  if (session.status !== "open") {
    throw invalidRequest(
      400,
      'Only Checkout Sessions with a status in ["open"] can be expired. ' +
        `This Checkout Session has a status of \`${session.status}\`.`,
    );
  }
  session.status = "expired";
  session.url = null;
  // A declined card leaves an intent behind.
  if (intent) markCanceled(account, intent, "expired");
  account.reports.send("checkout.session.expired", session);
  return session;
}

/**
 * Completes an open session, and returns where the shopper goes next. After a refusal or a declined
 * card, the session is still open.
 * @param {Account} account
 * @param {Checkout} checkout
 * @param {Payer} payer
 */
export function paySession(account, checkout, payer) {
  const { session } = checkout;
  if (session.status !== "open") throw invalidRequest(409, `This session is ${session.status}.`);
  const { card, email, name, address, shippingOption } = checkPayer(session, payer);

  const due = totals(session, shippingOption);
  if (due.amount_total === 0) session.payment_status = "no_payment_required";
  else authorise(account, checkout, due.amount_total, card, payer.wallet ?? false);

  Object.assign(session, due);
  session.status = "complete";
  session.url = null;
  if (session.automatic_tax.enabled) session.automatic_tax.status = "complete";
  const isShipped = session.shipping_address_collection !== null;
  session.collected_information = {
    business_name: null,
    individual_name: null,
    shipping_details: isShipped ? { name, address } : null,
  };
  const hasWholeAddress = isShipped || session.billing_address_collection === "required";
  session.customer_details = {
    address: hasWholeAddress
      ? address
      : { ...address, line1: null, line2: null, city: null, state: null },
    business_name: null,
    email,
    individual_name: null,
    name,
    phone: null,
    tax_exempt: "none",
    tax_ids: [],
  };
  account.reports.send("checkout.session.completed", session);
  return String(session.success_url).replaceAll("{CHECKOUT_SESSION_ID}", session.id);
}

/** @param {Session} session @param {Payer} payer */
function checkPayer(session, payer) {
  const card = String(payer.card ?? GOOD_CARD).replaceAll(" ", "");
  if (!/^\d{12,19}$/.test(card)) throw new InvalidParameter("card", "Your card number is invalid.");

  // Stripe's page does not let the shopper change an address that the shop gave.
  const email = session.customer_email ?? payer.email ?? "shopper@example.com";
  if (!isEmail(email)) throw new InvalidParameter("email", "Your email address is invalid.");

  const countries = session.shipping_address_collection?.allowed_countries;
  /** @type {Stripe.Address} */
  const address = {
    line1: "1 Harbour Street",
    line2: null,
    city: "Springfield",
    state: null,
    postal_code: "12345",
    country: countries?.[0] ?? "US",
    ...payer.address,
  };
  if (countries && !countries.some((country) => country === address.country)) {
    throw new InvalidParameter("address", `The shop does not ship to ${address.country}.`);
  }

  const shippingOption = payer.shipping_option ?? 0;
  if (shippingOption !== 0 && !session.shipping_options[shippingOption]?.shipping_rate) {
    throw new InvalidParameter("shipping_option", "There is no such shipping option.");
  }
  return { card, email, name: payer.name ?? "Sam Shopper", address, shippingOption };
}
