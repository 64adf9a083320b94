// The one Stripe account that the stand-in plays, and all that it holds.
import { randomBytes } from "node:crypto";
import { noSuch } from "./errors.js";
import { Faults } from "./faults.js";
import { Reports } from "./reports.js";

/** @import { Checkout, Payment, StripeObject } from "./objects.js" */

/** @param {string} prefix */
export const newId = (prefix) => `${prefix}_${randomBytes(12).toString("hex")}`;

export const nowInSeconds = () => Math.floor(Date.now() / 1000);

export class Account {
  /** Where the stand-in listens. */
  url = "";
  /** Oldest first. @type {Checkout[]} */
  checkouts = [];
  /** @type {Map<string, {object: StripeObject, checkout: Checkout}>} */
  #byId = new Map();

  /** @param {{key: string, webhookSecret: string, webhookUrl?: string}} settings */
  constructor({ key, webhookSecret, webhookUrl }) {
    this.key = key;
    this.livemode = /^[sr]k_live_/.test(key);
    this.faults = new Faults({});
    this.reports = new Reports(this, webhookSecret, webhookUrl);
  }

  /**
   * Makes an object findable by its id.
   * @template {StripeObject} T
   * @param {Checkout} checkout
   * @param {T} object
   */
  keep(checkout, object) {
    this.#byId.set(object.id, { object, checkout });
    return object;
  }

  /**
   * Refuses with 404 unless the id is of this kind of object.
   * @template {StripeObject["object"]} Kind
   * @param {Kind} kind
   * @param {string} id
   */
  find(kind, id) {
    const found = this.#byId.get(id);
    if (found?.object.object !== kind) throw noSuch(kind, id);
    const object = /** @type {Extract<StripeObject, {object: Kind}>} */ (found.object);
    return { object, checkout: found.checkout };
  }

  /** @param {string} id A session's. */
  checkout(id) {
    return this.find("checkout.session", id).checkout;
  }

  /** @param {string} id A payment intent's. */
  payment(id) {
    return /** @type {Payment} */ (this.find("payment_intent", id).checkout);
  }

  /** @param {string} id A session's, or that of anything that came of one. */
  checkoutWith(id) {
    const found = this.#byId.get(id);
    if (!found) throw noSuch("object", id);
    return found.checkout;
  }

  payments(checkouts = this.checkouts) {
    return /** @type {Payment[]} */ (checkouts.filter((checkout) => checkout.intent));
  }
}
