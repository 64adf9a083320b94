/** @type {((text: string) => unknown) | undefined} */
const rawJSON = Reflect.get(JSON, "rawJSON");

/**
 * Parses JSON so that `JSON.stringify` gives every number back as it was written. A shop's metadata
 * can hold a 64-bit id, which a JavaScript number would round.
 * @param {string} text
 * @returns {any}
 */
export function parseExactly(text) {
  /** @type {(key: string, value: unknown, context?: {source?: string}) => unknown} */
  const keep = (_, value, { source } = {}) =>
    rawJSON && source && typeof value === "number" && String(value) !== source
      ? rawJSON(source)
      : value;
  return JSON.parse(text, keep);
}
