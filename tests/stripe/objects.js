// The objects that the stand-in answers with. Each is a part of the SDK's own type, so tsc checks
// every name and shape.

/** @import Stripe from "stripe" */

/**
 * @typedef {Pick<Stripe.Checkout.Session,
 *   "id" | "object" | "amount_subtotal" | "amount_total" | "automatic_tax" |
 *   "billing_address_collection" | "cancel_url" | "client_reference_id" | "collected_information" |
 *   "created" | "currency" | "customer_details" | "customer_email" | "expires_at" | "livemode" |
 *   "locale" | "metadata" | "mode" | "payment_intent" | "payment_status" |
 *   "shipping_address_collection" | "shipping_cost" | "shipping_options" | "status" |
 *   "success_url" | "total_details" | "url">} Session
 *
 * @typedef {Pick<Stripe.ShippingRate,
 *   "id" | "object" | "display_name" | "fixed_amount" | "metadata" | "type">} ShippingRate
 *
 * @typedef {Pick<Stripe.PaymentIntent,
 *   "id" | "object" | "amount" | "amount_capturable" | "amount_received" | "canceled_at" |
 *   "cancellation_reason" | "capture_method" | "created" | "currency" | "description" |
 *   "last_payment_error" | "latest_charge" | "livemode" | "metadata" | "payment_method" |
 *   "status">} PaymentIntent
 *
 * @typedef {Pick<Stripe.Charge.PaymentMethodDetails.Card,
 *   "brand" | "exp_month" | "exp_year" | "fingerprint" | "last4" | "wallet">} ChargedCard
 *
 * @typedef {Pick<Stripe.Charge,
 *   "id" | "object" | "amount" | "amount_captured" | "amount_refunded" | "captured" | "created" |
 *   "currency" | "description" | "livemode" | "metadata" | "paid" | "payment_intent" |
 *   "payment_method" | "refunded" | "status"> & {
 *   payment_method_details: Pick<Stripe.Charge.PaymentMethodDetails, "type"> & {card: ChargedCard}
 * }} Charge
 *
 * @typedef {Pick<Stripe.PaymentMethod, "id" | "object" | "created" | "livemode" | "type"> & {
 *   card: Pick<Stripe.PaymentMethod.Card,
 *     "brand" | "exp_month" | "exp_year" | "fingerprint" | "last4" | "wallet">
 * }} PaymentMethod
 *
 * @typedef {Pick<Stripe.Refund,
 *   "id" | "object" | "amount" | "charge" | "created" | "currency" | "failure_reason" |
 *   "metadata" | "payment_intent" | "reason" | "status">} Refund
 *
 * @typedef {Session | ShippingRate | PaymentIntent | Charge | PaymentMethod | Refund} StripeObject
 */

/**
 * A session with all that came of it.
 * @typedef {object} Checkout
 * @property {Session} session
 * @property {Stripe.Checkout.SessionCreateParams} parameters What it was made with.
 * @property {{name: string, image?: string, quantity: number, amount: number}[]} lines
 * @property {ShippingRate[]} rates
 * @property {PaymentIntent} [intent] From the first try to pay.
 * @property {Charge} [charge] From the first card that is accepted.
 * @property {number} [capturedAtMs]
 * @property {Refund[]} refunds
 */

/** @typedef {Checkout & {intent: PaymentIntent}} Payment */

export {};
