// What each of the API's requests does.
import Stripe from "stripe";
import { InvalidParameter, noSuch } from "./errors.js";
import { cancel, capture } from "./payments.js";
import { createRefund } from "./refunds.js";
import { EVENT_TYPES } from "./reports.js";
import { createSession, expireSession } from "./sessions.js";

/** @import { Account } from "./account.js" */
/** @import { Requests } from "./requests.js" */

/**
 * @template Parameters
 * @typedef {object} Route
 * @property {string} answers The kind of object, for `expand[]`.
 * @property {boolean} [canBeDeclined] By the fault `decline`.
 * @property {(call: {account: Account, id: string, parameters: Parameters, isDeclined: boolean})
 *   => object} run
 */

/** @type {{[Name in keyof Requests]: Route<Requests[Name]>}} */
export const ROUTES = {
  "POST /v1/checkout/sessions": {
    answers: "checkout.session",
    run: ({ account, parameters }) => createSession(account, parameters),
  },
  "GET /v1/checkout/sessions": {
    answers: "checkout.session list",
    run({ account, parameters }) {
      const sessions = account.checkouts.map((checkout) => checkout.session);
      return list("/v1/checkout/sessions", sessions, parameters, ["payment_intent", "status"]);
    },
  },
  "GET /v1/checkout/sessions/{id}": {
    answers: "checkout.session",
    run: ({ account, id }) => account.checkout(id).session,
  },
  "POST /v1/checkout/sessions/{id}/expire": {
    answers: "checkout.session",
    run: ({ account, id }) => expireSession(account, account.checkout(id)),
  },
  "GET /v1/payment_intents/{id}": {
    answers: "payment_intent",
    run: ({ account, id }) => account.payment(id).intent,
  },
  "POST /v1/payment_intents/{id}/capture": {
    answers: "payment_intent",
    canBeDeclined: true,
    run: ({ account, id, parameters, isDeclined }) =>
      capture(account, account.payment(id), parameters, isDeclined),
  },
  "POST /v1/payment_intents/{id}/cancel": {
    answers: "payment_intent",
    run: ({ account, id, parameters }) =>
      cancel(account, account.payment(id), parameters.cancellation_reason ?? null),
  },
  "GET /v1/charges/{id}": {
    answers: "charge",
    run: ({ account, id }) => account.find("charge", id).object,
  },
  "POST /v1/refunds": {
    answers: "refund",
    canBeDeclined: true,
    run: ({ account, parameters, isDeclined }) => createRefund(account, parameters, isDeclined),
  },
  "GET /v1/refunds": {
    answers: "refund list",
    run({ account, parameters }) {
      const refunds = account.checkouts.flatMap((checkout) => checkout.refunds);
      refunds.sort((one, other) => one.created - other.created);
      return list("/v1/refunds", refunds, parameters, ["payment_intent", "charge"]);
    },
  },
  "GET /v1/refunds/{id}": {
    answers: "refund",
    run: ({ account, id }) => account.find("refund", id).object,
  },
  "GET /v1/webhook_endpoints": {
    answers: "webhook_endpoint list",
    run: ({ account, parameters }) =>
      list("/v1/webhook_endpoints", webhookEndpoints(account), parameters, []),
  },
  "GET /v1/account": { answers: "account", run: describeAccount },
  "GET /v1/balance": { answers: "balance", run: ({ account }) => balance(account) },
};

/**
 * One page, newest first.
 * @template {{id: string}} T
 * @param {string} url
 * @param {T[]} oldestFirst
 * @param {Stripe.PaginationParams & {expand?: string[]}} parameters
 * @param {(keyof T & string)[]} filters Any other is refused, since to ignore it would mislead.
 * @returns {Stripe.ApiList<T>}
 */
function list(url, oldestFirst, parameters, filters) {
  const { limit = 10, starting_after: after } = parameters;
  if (limit < 1 || limit > 100) throw new InvalidParameter("limit", "It must be from 1 to 100.");
  let found = oldestFirst.toReversed();
  for (const [name, value] of Object.entries(parameters)) {
    if (["limit", "starting_after", "expand"].includes(name)) continue;
    const field = filters.find((filter) => filter === name);
    if (!field) throw new InvalidParameter(name, `The stand-in cannot list by ${name}.`);
    found = found.filter((object) => object[field] === value);
  }
  const start = found.findIndex((object) => object.id === after) + 1;
  if (after && start === 0) throw noSuch("object", after);
  const data = found.slice(start, start + limit);
  return { object: "list", data, has_more: found.length > start + limit, url };
}

/** @param {Account} account @returns {Stripe.WebhookEndpoint[]} */
function webhookEndpoints({ reports, livemode }) {
  if (!reports.url) return [];
  return [
    {
      id: "we_standin",
      object: "webhook_endpoint",
      api_version: Stripe.API_VERSION,
      application: null,
      created: 0,
      description: null,
      enabled_events: [...EVENT_TYPES],
      livemode,
      metadata: {},
      status: "enabled",
      url: reports.url,
    },
  ];
}

/** @returns {Stripe.Account} */
function describeAccount() {
  return {
    id: "acct_standin",
    object: "account",
    charges_enabled: true,
    country: "US",
    default_currency: "usd",
    details_submitted: true,
    email: null,
    payouts_enabled: true,
    type: "standard",
  };
}

/** There are no fees and no payouts. @param {Account} account @returns {Stripe.Balance} */
function balance(account) {
  const amounts = new Map([["usd", 0]]);
  for (const { charge } of account.checkouts) {
    if (!charge) continue;
    const kept = charge.amount_captured - charge.amount_refunded;
    amounts.set(charge.currency, (amounts.get(charge.currency) ?? 0) + kept);
  }
  const available = [...amounts].map(([currency, amount]) => ({ amount, currency }));
  return { object: "balance", available, livemode: account.livemode, pending: [] };
}
