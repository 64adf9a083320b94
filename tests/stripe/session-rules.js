// The rules for a new session that the SDK's types cannot state.
import { InvalidParameter, missingParameter } from "./errors.js";

/** @import Stripe from "stripe" */

const SHORTEST_LIFE_SECONDS = 30 * 60;
export const LONGEST_LIFE_SECONDS = 24 * 60 * 60;
/** Stripe's depends on the currency. This is the dollar's and the euro's. */
const SMALLEST_TOTAL = 50;
const LARGEST_TOTAL = 99_999_999;

/** @param {string} text */
export const isEmail = (text) => /^[^\s@]+@[^\s@]+\.[^\s@]+$/.test(text);

/**
 * Refuses parameters that Stripe would refuse, and returns what they sell.
 * @param {Stripe.Checkout.SessionCreateParams} parameters
 * @param {number} now In seconds.
 */
export function checkSession(parameters, now) {
  if (!parameters.mode) throw missingParameter("mode");
  if (parameters.mode !== "payment") {
    throw new InvalidParameter("mode", "The stand-in has only the mode `payment`.");
  }
  if (!parameters.success_url) throw missingParameter("success_url");
  checkUrl("success_url", parameters.success_url);
  if (parameters.cancel_url) checkUrl("cancel_url", parameters.cancel_url);
  checkLength("client_reference_id", parameters.client_reference_id, 200);
  if (parameters.customer_email && !isEmail(parameters.customer_email)) {
    const message = `Invalid email address: ${parameters.customer_email}`;
    throw new InvalidParameter("customer_email", message, "email_invalid");
  }
  const life = (parameters.expires_at ?? now + LONGEST_LIFE_SECONDS) - now;
  if (life < SHORTEST_LIFE_SECONDS || life > LONGEST_LIFE_SECONDS) {
    const message = "`expires_at` must be 30 minutes to 24 hours after the session's creation.";
    throw new InvalidParameter("expires_at", message);
  }

  if (!parameters.line_items) throw missingParameter("line_items");
  checkLength("line_items", parameters.line_items, 100);
  checkLength("shipping_options", parameters.shipping_options, 5);
  const lines = parameters.line_items.map(checkLine);
  const rates = (parameters.shipping_options ?? []).map(checkRate);
  const { currency } = lines[0];
  if (!/^[a-z]{3}$/.test(currency) || [...lines, ...rates].some((it) => it.currency !== currency)) {
    throw new InvalidParameter("currency", "All prices must be in one valid currency.");
  }

  const subtotal = lines.reduce((sum, line) => sum + line.amount, 0);
  const total = subtotal + (rates[0]?.amount ?? 0);
  if (total > 0 && total < SMALLEST_TOTAL) {
    const message = `The total amount due must add up to at least ${SMALLEST_TOTAL} minor units.`;
    throw new InvalidParameter("line_items", message, "amount_too_small");
  }
  if (total > LARGEST_TOTAL) {
    const message = `The total amount due must be no more than ${LARGEST_TOTAL} minor units.`;
    throw new InvalidParameter("line_items", message, "amount_too_large");
  }
  return { currency, lines, rates, subtotal };
}

/** @param {Stripe.Checkout.SessionCreateParams.LineItem} line @param {number} index */
function checkLine({ price_data: price, quantity }, index) {
  const name = `line_items[${index}]`;
  if (!price) throw missingParameter(`${name}[price_data]`);
  if (!price.product_data) throw missingParameter(`${name}[price_data][product_data]`);
  const images = price.product_data.images ?? [];
  const imagesName = `${name}[price_data][product_data][images]`;
  checkLength(imagesName, images, 8);
  images.forEach((image, at) => checkUrl(`${imagesName}[${at}]`, image));
  const count = atLeast(`${name}[quantity]`, quantity, 1);
  return {
    name: price.product_data.name,
    image: images[0],
    quantity: count,
    amount: count * atLeast(`${name}[price_data][unit_amount]`, price.unit_amount, 0),
    currency: price.currency.toLowerCase(),
  };
}

/** @param {Stripe.Checkout.SessionCreateParams.ShippingOption} option @param {number} index */
function checkRate({ shipping_rate_data: rate }, index) {
  const name = `shipping_options[${index}][shipping_rate_data]`;
  if (!rate) throw missingParameter(name);
  if (!rate.fixed_amount) throw missingParameter(`${name}[fixed_amount]`);
  return {
    name: rate.display_name,
    amount: atLeast(`${name}[fixed_amount][amount]`, rate.fixed_amount.amount, 0),
    currency: rate.fixed_amount.currency.toLowerCase(),
    metadata: rate.metadata,
  };
}

/** @param {string} name @param {number | undefined} value @param {number} least */
export function atLeast(name, value, least) {
  if (value === undefined) throw missingParameter(name);
  if (!Number.isInteger(value) || value < least) {
    const message = `This value must be greater than or equal to ${least}.`;
    throw new InvalidParameter(name, message, "parameter_invalid_integer");
  }
  return value;
}

/** @param {string} name @param {{length: number} | undefined} value @param {number} most */
function checkLength(name, value, most) {
  if (value && value.length > most) {
    throw new InvalidParameter(name, `Invalid ${name}: its length must be at most ${most}.`);
  }
}

/** @param {string} name @param {string} url */
function checkUrl(name, url) {
  if (!/^https?:$/.test(URL.parse(url)?.protocol ?? "")) {
    throw new InvalidParameter(name, "Not a valid URL", "url_invalid");
  }
}
