// Where a sale ships to and for how much, which a shopper should know before they queue for it.
import { h } from "../base/dom.js";
import { count, countryName, list, money } from "../base/format.js";
import { language } from "../base/locale.js";
import { strings } from "../base/strings.js";
import { sentences } from "./reasons.js";

/** @import { Sale, Shipping } from "../types.js" */

/** More countries than this are counted, and named on a tap. */
const NAMED_COUNTRIES = 4;

/** @param {Shipping} shipping @param {Sale} sale */
function costText({ rates }, sale) {
  const prices = rates.map(({ price }) => price);
  const highest = Math.max(0, ...prices);
  if (!highest) return strings.shipping.free;
  const lowest = Math.min(...prices);
  return (lowest === highest ? strings.shipping.costs : strings.shipping.from)(money(lowest, sale));
}

/** @param {Sale} sale */
export function shippingNote(sale) {
  const { shipping } = sale;
  if (!shipping) return null;
  const names = shipping.countries.map(countryName);
  const cost = costText(shipping, sale);
  if (names.length <= NAMED_COUNTRIES)
    return h("p", {}, sentences(strings.shipping.to(list(names)), cost));
  const summary = sentences(strings.shipping.toMany(count(names.length)), cost);
  names.sort(new Intl.Collator(language).compare);
  return h("details", {}, h("summary", {}, summary), h("p", {}, list(names)));
}
