// `expand[]`, which puts an object in the place of its id.
import { InvalidParameter } from "./errors.js";

/** @import { Account } from "./account.js" */

/**
 * For each kind of object, the fields that lead on, and the kind that each leads to.
 * @type {Record<string, Record<string, string> | undefined>}
 */
const LINKS = {
  "checkout.session": { payment_intent: "payment_intent", shipping_cost: "shipping_cost" },
  shipping_cost: { shipping_rate: "shipping_rate" },
  payment_intent: { latest_charge: "charge", payment_method: "payment_method" },
  charge: { payment_intent: "payment_intent", refunds: "refund list" },
  refund: { charge: "charge", payment_intent: "payment_intent" },
  "checkout.session list": { data: "checkout.session" },
  "refund list": { data: "refund" },
};

const DEEPEST = 4;

/**
 * Called before the work, which a bad path must not let happen.
 * @param {string} kind
 * @param {string[]} paths
 */
export function checkExpansions(kind, paths) {
  for (const path of paths) {
    const fields = path.split(".");
    const end = fields.reduce((from, field) => LINKS[from]?.[field] ?? "", kind);
    if (!end || fields.length > DEEPEST) {
      throw new InvalidParameter("expand", `This property cannot be expanded (${path}).`);
    }
  }
}

/**
 * A copy of the object as it is now, with these paths expanded.
 * @param {Account} account
 * @param {string} kind
 * @param {object} object
 * @param {string[]} paths
 */
export function expanded(account, kind, object, paths) {
  const copy = structuredClone(object);
  for (const path of paths) expandIn(account, kind, copy, path.split("."));
  return copy;
}

/** @param {Account} account @param {string} kind @param {any} object @param {string[]} fields */
function expandIn(account, kind, object, [field, ...rest]) {
  if (!object || !field) return;
  /** @type {any} */
  const next = LINKS[kind]?.[field];
  if (field === "refunds") {
    const data = account.find("charge", object.id).checkout.refunds.toReversed();
    const url = `/v1/charges/${object.id}/refunds`;
    object.refunds ??= structuredClone({ object: "list", data, has_more: false, url });
  } else if (typeof object[field] === "string") {
    object[field] = structuredClone(account.find(next, object[field]).object);
  }
  for (const inner of [object[field]].flat()) expandIn(account, next, inner, rest);
}
