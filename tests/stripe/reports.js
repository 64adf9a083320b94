// Reports: Stripe's events, signed by the official SDK and posted to the webhook endpoint.
import { setTimeout as sleep } from "node:timers/promises";
import Stripe from "stripe";
import { newId, nowInSeconds } from "./account.js";

/** @import { Account } from "./account.js" */
/** @import { StripeObject } from "./objects.js" */

/** @satisfies {Stripe.Event["type"][]} */
export const EVENT_TYPES = /** @type {const} */ ([
  "checkout.session.completed",
  "checkout.session.expired",
  "payment_intent.amount_capturable_updated",
  "payment_intent.succeeded",
  "payment_intent.canceled",
  "charge.refunded",
  "refund.created",
  "refund.updated",
  "refund.failed",
]);

// Stripe tries for three days. These come to about a quarter of an hour.
const TRIES = 180;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 5000;
const TIMEOUT_MS = 10_000;

export class Reports {
  /** `pending` ones are late, on their way, or waiting for another try. */
  #counts = { pending: 0, delivered: 0, lost: 0, abandoned: 0 };
  /** @type {string[]} */
  #held = [];
  #stopped = new AbortController();
  #account;
  #secret;

  /** @param {Account} account @param {string} secret @param {string} [url] */
  constructor(account, secret, url) {
    this.#account = account;
    this.#secret = secret;
    this.url = url;
  }

  counts() {
    return { ...this.#counts, held: this.#held.length };
  }

  /**
   * Reports the object as it is now, however late the report arrives.
   * @param {(typeof EVENT_TYPES)[number]} type
   * @param {StripeObject} object
   */
  send(type, object) {
    if (!this.url) return;
    /** @type {Stripe.EventBase} */
    const event = {
      id: newId("evt"),
      object: "event",
      api_version: Stripe.API_VERSION,
      created: nowInSeconds(),
      data: { object },
      livemode: this.#account.livemode,
      pending_webhooks: 1,
      request: { id: null, idempotency_key: null },
      type,
    };
    // Indented as Stripe's are, so a receiver that checks anything but the raw bytes fails.
    const payload = JSON.stringify(event, null, 2);
    const { isHeld, delays } = this.#account.faults.forReport();
    if (delays.length === 0) this.#counts.lost += 1;
    for (const delay of delays) {
      if (isHeld) this.#held.push(payload);
      else void this.#deliver(payload, delay);
    }
  }

  releaseHeld() {
    for (const payload of this.#held.splice(0)) void this.#deliver(payload, 0);
  }

  stop() {
    this.#stopped.abort();
  }

  /** @param {string} payload @param {number} delayMs */
  async #deliver(payload, delayMs) {
    this.#counts.pending += 1;
    let isDelivered = false;
    let pauseMs = delayMs;
    for (let tries = 0; tries < TRIES && !isDelivered; tries++) {
      await sleep(pauseMs, undefined, { ref: false });
      if (this.#stopped.signal.aborted) break;
      isDelivered = await this.#post(payload);
      pauseMs = Math.min(FIRST_PAUSE_MS * 2 ** tries, LONGEST_PAUSE_MS);
    }
    this.#counts.pending -= 1;
    this.#counts[isDelivered ? "delivered" : "abandoned"] += 1;
  }

  /** Each try is signed afresh. @param {string} payload */
  async #post(payload) {
    if (!this.url) return false;
    const signature = Stripe.webhooks.generateTestHeaderString({ payload, secret: this.#secret });
    try {
      const response = await fetch(this.url, {
        method: "POST",
        headers: {
          "content-type": "application/json; charset=utf-8",
          "stripe-signature": signature,
        },
        body: payload,
        redirect: "manual",
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      await response.arrayBuffer();
      return response.ok;
    } catch {
      return false;
    }
  }
}
