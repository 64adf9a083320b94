// Refusals, in the shape that Stripe gives them.

/** @import Stripe from "stripe" */
/**
 * @typedef {Pick<Stripe.PaymentIntent.LastPaymentError,
 *   "type" | "code" | "decline_code" | "message" | "param">} Details
 */

export class Refusal extends Error {
  /** @param {number} status @param {Details} details */
  constructor(status, details) {
    super(details.message);
    this.status = status;
    this.details = details;
  }
}

/** A refusal from before the work began, which an idempotency key does not remember. */
export class InvalidParameter extends Refusal {
  /** @param {string} param @param {string} message @param {Details["code"]} [code] */
  constructor(param, message, code) {
    super(400, { type: "invalid_request_error", code, message, param });
  }
}

/** @param {number} status @param {string} message @param {Details["code"]} [code] */
export const invalidRequest = (status, message, code) =>
  new Refusal(status, { type: "invalid_request_error", code, message });

/** @param {string} param */
export const missingParameter = (param) =>
  new InvalidParameter(param, `Missing required param: ${param}.`, "parameter_missing");

/** @param {string} kind @param {string} id */
export const noSuch = (kind, id) =>
  invalidRequest(404, `No such ${kind}: '${id}'`, "resource_missing");

export const cardDeclined = () =>
  new Refusal(402, {
    type: "card_error",
    code: "card_declined",
    decline_code: "generic_decline",
    message: "Your card was declined.",
  });
