// `/stand-in/`: what a test does in the place of a shopper, a merchant, a bank or the network.
import { InvalidParameter, invalidRequest } from "./errors.js";
import { Faults, onlyKnown } from "./faults.js";
import { json, match } from "./http.js";
import { cancel } from "./payments.js";
import { createRefund, failRefund } from "./refunds.js";
import { createSession, paySession } from "./sessions.js";

/** @import { Account } from "./account.js" */
/** @import { Api } from "./api.js" */
/** @import { Request } from "./http.js" */

/** @type {Record<string, (call: {account: Account, api: Api, id: string, body: any}) => object>} */
const CONTROLS = {
  "POST /stand-in/sessions/{id}/pay"({ account, id, body }) {
    onlyKnown(body, ["card", "wallet", "email", "name", "address", "shipping_option"]);
    const checkout = account.checkout(id);
    const successUrl = paySession(account, checkout, body);
    return { session: id, payment_intent: checkout.intent?.id ?? null, success_url: successUrl };
  },
  // Money that the origin never asked for, to show that a check of the books can fail.
  "POST /stand-in/sessions/{id}/charge-again"({ account, id }) {
    const { parameters } = account.checkout(id);
    const session = createSession(account, { ...parameters, payment_intent_data: undefined });
    paySession(account, account.checkout(session.id), {});
    return { session: session.id, payment_intent: session.payment_intent };
  },
  "GET /stand-in/books": ({ account }) => books(account),
  "GET /stand-in/books/{id}": ({ account, id }) => books(account, [account.checkoutWith(id)]),
  "GET /stand-in/requests": ({ api }) => ({ requests: api.log }),
  "POST /stand-in/refunds": ({ account, body }) =>
    createRefund(account, onlyKnown(body, ["payment_intent", "amount"])),
  "POST /stand-in/refunds/{id}/fail": ({ account, id }) => failRefund(account, id),
  "POST /stand-in/payments/{id}/cancel": ({ account, id }) =>
    cancel(account, account.payment(id), "automatic"),
  "POST /stand-in/webhook"({ account, body }) {
    const { url } = onlyKnown(body, ["url"]);
    if (url !== null && !["127.0.0.1", "localhost"].includes(URL.parse(url)?.hostname ?? "")) {
      throw new InvalidParameter("url", "It must be on loopback, or null for no reports.");
    }
    account.reports.url = url ?? undefined;
    return { url };
  },
  "PUT /stand-in/faults"({ account, body }) {
    account.faults = new Faults(body);
    account.reports.releaseHeld();
    return body;
  },
};

/** @param {Account} account @param {Api} api @param {Request} request */
export function answerControl(account, api, request) {
  const found = match(CONTROLS, request);
  if (!found) throw invalidRequest(404, "There is no such control.");
  return json(200, CONTROLS[found.name]({ account, api, id: found.id, body: bodyOf(request) }));
}

/** @param {Request} request */
function bodyOf({ body }) {
  try {
    return JSON.parse(body || "{}") ?? {};
  } catch {
    throw invalidRequest(400, "The body must be JSON.");
  }
}

/** All that happened, oldest first. @param {Account} account */
export function books(account, checkouts = account.checkouts) {
  return {
    sessions: checkouts.map(({ session, parameters }) => ({
      id: session.id,
      client_reference_id: session.client_reference_id,
      status: session.status,
      payment_intent: session.payment_intent,
      parameters,
    })),
    payments: account
      .payments(checkouts)
      .map(({ session, intent, charge, capturedAtMs, refunds }) => ({
        id: intent.id,
        session: session.id,
        order: session.client_reference_id,
        status: intent.status,
        currency: intent.currency,
        amount: intent.amount,
        captured: intent.amount_received,
        captured_at_ms: capturedAtMs ?? null,
        refunded: charge?.amount_refunded ?? 0,
        refunds,
      })),
    reports: account.reports.counts(),
  };
}
