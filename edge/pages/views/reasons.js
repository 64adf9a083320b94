// Why something cannot be bought, in words that name the item.
import { count, list } from "../base/format.js";
import { strings } from "../base/strings.js";
import { MAX_LINES, MAX_QUANTITY } from "../state/basket.js";

/** @import { Line, Problem, Sale } from "../types.js" */
/** @import { Fault } from "../state/basket.js" */

/** @param {string} sku @param {Sale | undefined} sale */
export const nameOf = (sku, sale) => sale?.items.find((item) => item.sku === sku)?.name ?? sku;

/** Such as "Hoodie, Black, M + Tee, White, S × 2". @param {Line[]} lines @param {Sale} sale */
export const choiceText = (lines, sale) =>
  lines
    .map(({ sku, quantity }) => nameOf(sku, sale) + (quantity > 1 ? ` × ${count(quantity)}` : ""))
    .join(" + ");

/** @param {(string | false | null | undefined)[]} parts */
export const sentences = (...parts) => parts.filter(Boolean).join(" ");

/** @param {number} units @param {string | null | undefined} name Null for the sale's limit. */
export const limitText = (units, name) =>
  name ? strings.limits.named(count(units), name) : strings.limits.sale(count(units));

/** @param {Fault} fault */
export function faultText(fault) {
  switch (fault.kind) {
    case "limit":
      return sentences(
        limitText(fault.limit.units, fault.limit.name),
        fault.owned > 0 && strings.limits.owned(count(fault.owned)),
      );
    case "short":
      return strings.onlyLeft(count(fault.item.available ?? 0), fault.item.name);
    case "quantity":
      return strings.badQuantity(fault.item.name, count(MAX_QUANTITY));
    case "lines":
      return strings.tooManyLines(count(MAX_LINES));
    case "empty":
      return strings.chooseFirst;
  }
}

/** @param {Problem} problem @param {Sale} [sale] */
export function refusalText({ code, detail, skus, limit, product, sku, limit_by }, sale) {
  if (code === "sold_out" && sale && skus?.length)
    return strings.notEnough(list(skus.map((each) => nameOf(each, sale))));
  const shared = code === "limit_reached" && limit_by && strings.limits.shared[limit_by];
  if (code === "limit_reached" && limit) {
    const name = sku ? nameOf(sku, sale) : sale?.products.find(({ id }) => id === product)?.name;
    return sentences(limitText(limit, name ?? product), shared || strings.limits.counted);
  }
  if (shared) return shared;
  return strings.refusals[code] ?? strings.refused(detail ?? code);
}
