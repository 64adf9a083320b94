// Refunds, which succeed at once and may fail later.
import { newId, nowInSeconds } from "./account.js";
import { InvalidParameter, invalidRequest, missingParameter } from "./errors.js";
import { metadataOf } from "./payments.js";
import { atLeast } from "./session-rules.js";

/** @import Stripe from "stripe" */
/** @import { Account } from "./account.js" */
/** @import { Charge, Refund } from "./objects.js" */

/**
 * @param {Account} account
 * @param {Stripe.RefundCreateParams} parameters
 * @param {boolean} isRefused By a fault.
 */
export function createRefund(account, parameters, isRefused = false) {
  const checkout = checkoutToRefund(account, parameters);
  const { charge } = checkout;
  if (!charge?.captured) {
    const message = "This PaymentIntent has no captured charge. Cancel it instead of refunding it.";
    throw invalidRequest(400, message);
  }
  if (charge.refunded) {
    const message = `Charge ${charge.id} has already been refunded.`;
    throw invalidRequest(400, message, "charge_already_refunded");
  }
  const left = charge.amount_captured - charge.amount_refunded;
  const amount = atLeast("amount", parameters.amount ?? left, 1);
  if (amount > left) {
    const message = `Refund amount (${amount}) is greater than unrefunded amount (${left}).`;
    throw new InvalidParameter("amount", message);
  }
  if (isRefused) {
    const message = `Charge ${charge.id} has been charged back; cannot issue a refund.`;
    throw invalidRequest(400, message, "charge_disputed");
  }

  /** @type {Refund} */
  const refund = {
    id: newId("re"),
    object: "refund",
    amount,
    charge: charge.id,
    created: nowInSeconds(),
    currency: charge.currency,
    metadata: metadataOf(parameters.metadata),
    payment_intent: charge.payment_intent,
    reason: parameters.reason ?? null,
    status: "succeeded",
  };
  checkout.refunds.push(account.keep(checkout, refund));
  addRefunded(charge, amount);
  account.reports.send("refund.created", refund);
  account.reports.send("charge.refunded", charge);
  return refund;
}

/**
 * The bank sends a refund back, so its amount can be refunded again.
 * @param {Account} account
 * @param {string} id
 */
export function failRefund(account, id) {
  const { object: refund, checkout } = account.find("refund", id);
  if (refund.status === "failed" || !checkout.charge) {
    throw invalidRequest(409, "This refund has failed already.");
  }
  refund.status = "failed";
  refund.failure_reason = "expired_or_canceled_card";
  addRefunded(checkout.charge, -refund.amount);
  account.reports.send("refund.updated", refund);
  account.reports.send("refund.failed", refund);
  return refund;
}

/** @param {Account} account @param {Stripe.RefundCreateParams} parameters */
function checkoutToRefund(account, parameters) {
  if (parameters.payment_intent) return account.payment(parameters.payment_intent);
  if (parameters.charge) return account.find("charge", parameters.charge).checkout;
  throw missingParameter("payment_intent");
}

/** @param {Charge} charge @param {number} amount */
function addRefunded(charge, amount) {
  charge.amount_refunded += amount;
  charge.refunded = charge.amount_refunded === charge.amount_captured;
}
