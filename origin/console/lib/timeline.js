// The last few minutes of a sale, as this tab saw them. The origin keeps no history.
import { growth, quantile } from "./metrics.js";
import { stockOf } from "./stock.js";

/** @import { Metrics } from "./metrics.js" */
/** @import { Sale } from "./types.js" */

const KEPT_MS = 5 * 60_000;
/** Readings further apart than this are not joined: the tab was hidden, or the origin away. */
export const GAP_MS = 20_000;

/**
 * A rate is for each second since the reading before, and null where there is none to go by.
 * @typedef {object} Point
 * @property {number} at
 * @property {ReturnType<typeof stockOf>} stock
 * @property {number | null} orderRate
 * @property {number | null} entryRate
 * @property {Map<string, number> | null} refusalRates
 * @property {number} queueDepth
 * @property {number} inFlight
 * @property {number | null} medianMs
 * @property {number | null} p99Ms
 */

export class Timeline {
  /** @type {Point[]} */
  points = [];
  /** @type {{at: number, sale: Sale, metrics: Metrics} | undefined} */
  last;

  /** @param {string} saleId */
  constructor(saleId) {
    this.saleId = saleId;
  }

  /** @param {number} at @param {Sale} sale @param {Metrics} metrics */
  add(at, sale, metrics) {
    const before =
      this.last && at > this.last.at && at - this.last.at <= GAP_MS ? this.last : undefined;
    const seconds = (at - (before?.at ?? 0)) / 1000;
    const rate = (/** @type {"order_count" | "entries"} */ name) =>
      before && sale[name] >= before.sale[name] ? (sale[name] - before.sale[name]) / seconds : null;
    const refusals = before && growth(before.metrics.refusals, metrics.refusals);
    const latency = before && growth(before.metrics.latency, metrics.latency);
    const [medianMs, p99Ms] = [0.5, 0.99].map((share) => {
      const found = latency ? quantile(latency, share) : null;
      return found === null ? null : found * 1000;
    });
    this.points = this.points.filter((point) => point.at < at && at - point.at <= KEPT_MS);
    this.points.push({
      at,
      stock: stockOf(sale.items),
      orderRate: rate("order_count"),
      entryRate: rate("entries"),
      refusalRates: refusals
        ? new Map([...refusals].map(([code, count]) => [code, count / seconds]))
        : null,
      queueDepth: metrics.queueDepth,
      inFlight: metrics.inFlight,
      medianMs,
      p99Ms,
    });
    this.last = { at, sale, metrics };
  }
}
