// The last few minutes of a sale, as this tab saw them. The origin keeps no history.
import { growth, quantile } from "./counters.js";
import { stockOf } from "./stock.js";

/** @import { LiveFigures, Sale } from "./types.js" */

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
 * @property {number} streamDepth
 * @property {number} inFlight
 * @property {number | null} medianMs
 * @property {number | null} p99Ms
 */

/** @typedef {{at: number, sale: Sale, figures: LiveFigures}} Reading */

/** @param {LiveFigures} figures */
const refusalsOf = (figures) => new Map(Object.entries(figures.refusals));

/** @param {LiveFigures} figures */
const latencyOf = (figures) =>
  new Map(figures.latency.map((bucket) => [bucket.within_seconds ?? Infinity, bucket.count]));

export class Timeline {
  /** @type {Point[]} */
  points = [];
  /** @type {Reading | undefined} */
  last;

  /** @param {string} saleId */
  constructor(saleId) {
    this.saleId = saleId;
  }

  /** @param {number} at @param {Sale} sale @param {LiveFigures} figures */
  add(at, sale, figures) {
    const before =
      this.last && at > this.last.at && at - this.last.at <= GAP_MS ? this.last : undefined;
    const seconds = (at - (before?.at ?? 0)) / 1000;
    const rate = (/** @type {"order_count" | "entries"} */ name) =>
      before && sale[name] >= before.sale[name] ? (sale[name] - before.sale[name]) / seconds : null;
    const refusals = before && growth(refusalsOf(before.figures), refusalsOf(figures));
    const latency = before && growth(latencyOf(before.figures), latencyOf(figures));
    const quantileMs = (/** @type {number} */ share) => {
      const found = latency ? quantile(latency, share) : null;
      return found === null ? null : found * 1000;
    };
    this.points = this.points.filter((point) => point.at < at && at - point.at <= KEPT_MS);
    this.points.push({
      at,
      stock: stockOf(sale.items),
      orderRate: rate("order_count"),
      entryRate: rate("entries"),
      refusalRates: refusals
        ? new Map([...refusals].map(([code, count]) => [code, count / seconds]))
        : null,
      streamDepth: figures.stream_depth,
      inFlight: figures.purchases_in_flight,
      medianMs: quantileMs(0.5),
      p99Ms: quantileMs(0.99),
    });
    this.last = { at, sale, figures };
  }
}
