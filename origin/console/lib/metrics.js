// What the console reads from Prometheus's text format.

/** Answers to a purchase or an entry that are not refusals. */
const ACCEPTED = ["held", "again", "pending", "entered", "waiting"];

/**
 * @typedef {object} Metrics
 * @property {Map<string, number>} refusals Counts by code, at this origin and at the edge together.
 * @property {Map<number, number>} latency How many purchases were answered within each number of seconds.
 * @property {number} queueDepth
 * @property {number} inFlight
 * @property {number} deadWebhooks
 * @property {boolean} isGateUp
 */

/** @param {string} text @returns {Metrics} */
export function readMetrics(text) {
  const lines = [...text.matchAll(/^doorbuster_(\w+)(?:\{\w+="([^"]*)".*\})? (\S+)$/gm)];
  const family = (/** @type {string} */ wanted) =>
    lines
      .filter(([, name]) => name === wanted)
      .map(([, , label, value]) => ({ label, value: Number(value) }));
  const gauge = (/** @type {string} */ name) => family(name)[0]?.value ?? 0;
  const refusals = new Map();
  for (const { label, value } of [
    "purchases_total",
    "entries_total",
    "edge_refusals_total",
  ].flatMap(family)) {
    if (!ACCEPTED.includes(label)) refusals.set(label, (refusals.get(label) ?? 0) + value);
  }
  return {
    refusals,
    latency: new Map(
      family("purchase_seconds_bucket").map(({ label, value }) => [
        label === "+Inf" ? Infinity : Number(label),
        value,
      ]),
    ),
    queueDepth: gauge("queue_depth"),
    inFlight: gauge("purchases_in_flight"),
    deadWebhooks: gauge("dead_webhooks"),
    isGateUp: gauge("gate_up") === 1,
  };
}

/**
 * How much each counter grew. Null if one fell: the origin restarted, or another one answered.
 * @template Key
 * @param {Map<Key, number>} before
 * @param {Map<Key, number>} after
 */
export function growth(before, after) {
  if ([...before].some(([key, count]) => (after.get(key) ?? 0) < count)) return null;
  return new Map([...after].map(([key, count]) => [key, count - (before.get(key) ?? 0)]));
}

/**
 * Estimates a quantile by a straight line through its bucket. Past the last bound, it gives that
 * bound.
 * @param {Map<number, number>} buckets Cumulative counts, by rising bound.
 * @param {number} share
 */
export function quantile(buckets, share) {
  const rank = (buckets.get(Infinity) ?? 0) * share;
  if (rank === 0) return null;
  let [lower, below] = [0, 0];
  for (const [upper, count] of buckets) {
    if (upper === Infinity) break;
    if (count >= rank) return lower + ((upper - lower) * (rank - below)) / (count - below);
    [lower, below] = [upper, count];
  }
  return lower;
}
