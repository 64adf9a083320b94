// What has become of an order since it was paid: its parcel, and the units that were refunded.
import { h } from "../base/dom.js";
import { strings } from "../base/strings.js";
import { lineText } from "./parts.js";

/** @import { Order, Refund, Sale } from "../types.js" */

/** @param {Order} order */
export function parcel({ shipment }) {
  if (!shipment) return null;
  const { carrier, tracking_number, tracking_url } = shipment;
  const href = tracking_url && /^https?:\/\//i.test(tracking_url) && tracking_url;
  if (!carrier && !tracking_number && !href) return null;
  const words = strings.receipt;
  return h(
    "div",
    { class: "ship-to parcel" },
    carrier && h("p", {}, words.carrier, " ", h("bdi", {}, carrier)),
    tracking_number && h("p", {}, words.trackingNumber, " ", h("code", {}, tracking_number)),
    href && h("a", { href, target: "_blank", rel: "noreferrer" }, words.track),
  );
}

/**
 * Such as "Refunded · 1 × Tee + 2 × Cap". Where nobody pays here, units are only taken back.
 * @param {Refund} refund
 * @param {Order} order
 * @param {Sale | undefined} sale
 */
export function refundText(refund, { checkout, lines }, sale) {
  const label = checkout === "none" ? strings.free.takenBack.label : strings.receipt.refunded;
  const units = refund.lines.map(({ sku, quantity }) =>
    lineText({ ...lines.find((line) => line.sku === sku), sku, quantity }, sale),
  );
  return `${label} · ${units.join(" + ")}`;
}
