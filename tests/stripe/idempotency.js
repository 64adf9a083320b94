// Idempotency keys: a request with a key that was used before gets that request's answer.
import { isDeepStrictEqual } from "node:util";
import { InvalidParameter, invalidRequest, Refusal } from "./errors.js";

/** @import { Answer } from "./http.js" */

const LONGEST_KEY = 255;

export class IdempotencyKeys {
  /**
   * One with no answer is still at work.
   * @type {Map<string, {request: object, answer?: Answer}>}
   */
  #used = new Map();

  /**
   * Keeps whatever `work` answers, even a 500. If it throws, the key is free again.
   * @param {string | undefined} key
   * @param {object} request What a repeat must match.
   * @param {() => Promise<Answer>} work
   * @returns {Promise<Answer>}
   */
  async once(key, request, work) {
    if (!key) return work();
    if (key.length > LONGEST_KEY) {
      throw new InvalidParameter("Idempotency-Key", `It can have ${LONGEST_KEY} characters.`);
    }
    const earlier = this.#used.get(key);
    if (earlier) return replay(key, earlier, request);

    this.#used.set(key, { request });
    try {
      const answer = await work();
      this.#used.set(key, { request, answer });
      return answer;
    } catch (error) {
      this.#used.delete(key);
      throw error;
    }
  }
}

/**
 * @param {string} key
 * @param {{request: object, answer?: Answer}} earlier
 * @param {object} request
 */
function replay(key, { request: first, answer }, request) {
  if (!answer) {
    const message = `There is currently another in-progress request using this key: ${key}.`;
    throw invalidRequest(409, message, "idempotency_key_in_use");
  }
  if (!isDeepStrictEqual(first, request)) {
    throw new Refusal(400, {
      type: "idempotency_error",
      message:
        "Keys for idempotent requests can only be used with the same parameters " +
        `they were first used with. Try using a key other than '${key}'.`,
    });
  }
  const headers = { "idempotent-replayed": "true", "stripe-should-retry": "false" };
  return { ...answer, headers: { ...answer.headers, ...headers } };
}
