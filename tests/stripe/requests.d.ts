import type Stripe from "stripe";

/** Each request that the stand-in answers, with the SDK's type for its parameters. */
export interface Requests {
  "POST /v1/checkout/sessions": Stripe.Checkout.SessionCreateParams;
  "GET /v1/checkout/sessions": Stripe.Checkout.SessionListParams;
  "GET /v1/checkout/sessions/{id}": Stripe.Checkout.SessionRetrieveParams;
  "POST /v1/checkout/sessions/{id}/expire": Stripe.Checkout.SessionExpireParams;
  "GET /v1/payment_intents/{id}": Stripe.PaymentIntentRetrieveParams;
  "POST /v1/payment_intents/{id}/capture": Stripe.PaymentIntentCaptureParams;
  "POST /v1/payment_intents/{id}/cancel": Stripe.PaymentIntentCancelParams;
  "GET /v1/charges/{id}": Stripe.ChargeRetrieveParams;
  "POST /v1/refunds": Stripe.RefundCreateParams;
  "GET /v1/refunds": Stripe.RefundListParams;
  "GET /v1/refunds/{id}": Stripe.RefundRetrieveParams;
  "GET /v1/webhook_endpoints": Stripe.WebhookEndpointListParams;
  "GET /v1/account": Stripe.AccountRetrieveParams;
  "GET /v1/balance": Stripe.BalanceRetrieveParams;
}
