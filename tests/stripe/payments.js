// A payment's life: authorised, and then captured or canceled.
import { createHash } from "node:crypto";
import { newId, nowInSeconds } from "./account.js";
import { cardDeclined, InvalidParameter, invalidRequest } from "./errors.js";
import { atLeast } from "./session-rules.js";

/** @import Stripe from "stripe" */
/** @import { Account } from "./account.js" */
/** @import { Charge, Checkout, Payment, PaymentIntent, PaymentMethod } from "./objects.js" */

export const DECLINED_CARD = "4000000000000002";

/**
 * A form's values are all text, whatever the SDK lets its caller pass.
 * @param {Stripe.MetadataParam | "" | null | undefined} metadata
 */
export const metadataOf = (metadata) => /** @type {Stripe.Metadata} */ ({ ...(metadata || {}) });

/**
 * Reserves the amount on the card, and captures it too unless the session asked for a manual
 * capture. A declined card leaves the intent waiting for another.
 * @param {Account} account
 * @param {Checkout} checkout
 * @param {number} amount
 * @param {string} number The card's.
 * @param {boolean} isWallet
 */
export function authorise(account, checkout, amount, number, isWallet) {
  const intent = (checkout.intent ??= account.keep(checkout, newIntent(checkout)));
  checkout.session.payment_intent = intent.id;
  intent.amount = amount;
  if (number === DECLINED_CARD) {
    const refusal = cardDeclined();
    intent.last_payment_error = refusal.details;
    throw refusal;
  }

  const card = {
    brand: "visa",
    exp_month: 12,
    exp_year: new Date().getFullYear() + 3,
    fingerprint: isWallet ? null : createHash("sha256").update(number).digest("hex").slice(0, 16),
    last4: number.slice(-4),
    wallet: isWallet ? { type: "apple_pay", apple_pay: {}, dynamic_last4: "0000" } : null,
  };
  /** @type {PaymentMethod} */
  const method = {
    id: newId("pm"),
    object: "payment_method",
    card,
    created: nowInSeconds(),
    livemode: intent.livemode,
    type: "card",
  };
  /** @type {Charge} */
  const charge = {
    id: newId("ch"),
    object: "charge",
    amount,
    amount_captured: 0,
    amount_refunded: 0,
    captured: false,
    created: nowInSeconds(),
    currency: intent.currency,
    description: intent.description,
    livemode: intent.livemode,
    metadata: { ...intent.metadata },
    paid: true,
    payment_intent: intent.id,
    payment_method: method.id,
    payment_method_details: { type: "card", card },
    refunded: false,
    status: "succeeded",
  };
  checkout.charge = account.keep(checkout, charge);
  intent.payment_method = account.keep(checkout, method).id;
  intent.latest_charge = charge.id;
  intent.last_payment_error = null;
  intent.amount_capturable = amount;
  intent.status = "requires_capture";

  if (intent.capture_method === "manual") {
    account.reports.send("payment_intent.amount_capturable_updated", intent);
  } else {
    capture(account, account.payment(intent.id), {});
  }
}

/** @param {Checkout} checkout @returns {PaymentIntent} */
function newIntent({ session, parameters }) {
  const wanted = parameters.payment_intent_data;
  return {
    id: newId("pi"),
    object: "payment_intent",
    amount: 0,
    amount_capturable: 0,
    amount_received: 0,
    canceled_at: null,
    cancellation_reason: null,
    capture_method: wanted?.capture_method ?? "automatic_async",
    created: nowInSeconds(),
    currency: String(session.currency),
    description: wanted?.description ?? null,
    last_payment_error: null,
    latest_charge: null,
    livemode: session.livemode,
    metadata: metadataOf(wanted?.metadata),
    payment_method: null,
    status: "requires_payment_method",
  };
}

/**
 * @param {Account} account
 * @param {Payment} payment
 * @param {Stripe.PaymentIntentCaptureParams} parameters
 * @param {boolean} isDeclined By a fault. The authorisation then stays as it is.
 */
export function capture(account, payment, parameters, isDeclined = false) {
  const { session, intent, charge } = payment;
  if (intent.status !== "requires_capture" || !charge) {
    throw unexpectedState(
      `This PaymentIntent could not be captured because it has a status of ${intent.status}.`,
    );
  }
  const amount = atLeast("amount_to_capture", parameters.amount_to_capture ?? intent.amount, 1);
  if (amount > intent.amount_capturable) {
    const message = "The amount to capture is greater than the amount that can be captured.";
    throw new InvalidParameter("amount_to_capture", message, "amount_too_large");
  }
  if (isDeclined) throw cardDeclined();

  payment.capturedAtMs = Date.now();
  charge.captured = true;
  charge.amount_captured = amount;
  intent.status = "succeeded";
  intent.amount_capturable = 0;
  intent.amount_received = amount;
  Object.assign(intent.metadata, metadataOf(parameters.metadata));
  session.payment_status = "paid";
  account.reports.send("payment_intent.succeeded", intent);
  return intent;
}

/**
 * Releases an authorisation. A session's intent can be canceled in no other state.
 * @param {Account} account
 * @param {Payment} payment
 * @param {PaymentIntent["cancellation_reason"]} reason
 */
export function cancel(account, { intent }, reason) {
  if (intent.status !== "requires_capture") {
    throw unexpectedState(
      `You cannot cancel this PaymentIntent because it has a status of ${intent.status}.`,
    );
  }
  markCanceled(account, intent, reason);
  return intent;
}

/**
 * @param {Account} account
 * @param {PaymentIntent} intent
 * @param {PaymentIntent["cancellation_reason"]} reason
 */
export function markCanceled(account, intent, reason) {
  intent.status = "canceled";
  intent.amount_capturable = 0;
  intent.canceled_at = nowInSeconds();
  intent.cancellation_reason = reason;
  account.reports.send("payment_intent.canceled", intent);
}

/** @param {string} message */
const unexpectedState = (message) =>
  invalidRequest(400, message, "payment_intent_unexpected_state");
