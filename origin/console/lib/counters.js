// Rates and quantiles, from two readings of counters that only rise.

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
  let lower = 0;
  let below = 0;
  for (const [upper, count] of buckets) {
    if (upper === Infinity) break;
    if (count >= rank) return lower + ((upper - lower) * (rank - below)) / (count - below);
    lower = upper;
    below = count;
  }
  return lower;
}
