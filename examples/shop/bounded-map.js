/**
 * Stands in for the shop's database. When it is full, it forgets its oldest entry.
 * @template Value
 * @extends {Map<string, Value>}
 */
export class BoundedMap extends Map {
  #capacity;

  /** @param {number} capacity */
  constructor(capacity) {
    super();
    this.#capacity = capacity;
  }

  /** @override @param {string} key @param {Value} value */
  set(key, value) {
    super.set(key, value);
    if (this.size > this.#capacity) {
      const [oldest] = this.keys();
      this.delete(oldest);
    }
    return this;
  }
}
