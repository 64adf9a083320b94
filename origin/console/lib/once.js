// A change that must apply exactly once. It is stored with its Idempotency-Key until it has a
// definite answer, so that a second try has the same key, even after a reload.
import { admin, ApiError } from "./api.js";

/** Refusals that come before the origin looks at the key, and so say nothing of an earlier try. */
const UNHEARD = ["unauthorized", "forbidden", "rate_limited"];

/** `crypto.randomUUID` is missing on plain HTTP, which a private network may well use. */
const newKey = () => `console-${crypto.getRandomValues(new BigUint64Array(2)).join("-")}`;

/** @param {string[]} path What follows `/admin/`. */
export function onceOnly(path) {
  const slot = `doorbuster.unanswered/${path.join("/")}`;
  /** @returns {{body: any, key: string} | null} */
  const stored = () => JSON.parse(sessionStorage.getItem(slot) ?? "null");

  /** Sends the unanswered change if there is one, and otherwise `body`. @param {object} body */
  async function send(body) {
    const earlier = stored();
    const change = earlier ?? { body, key: newKey() };
    sessionStorage.setItem(slot, JSON.stringify(change));
    try {
      const headers = { "idempotency-key": change.key };
      const answer = await admin("POST", path, { body: change.body, headers });
      sessionStorage.removeItem(slot);
      return answer;
    } catch (error) {
      const isOpen =
        !(error instanceof ApiError) ||
        error.isUncertain ||
        (earlier !== null && UNHEARD.includes(error.code));
      if (!isOpen) sessionStorage.removeItem(slot);
      throw error;
    }
  }

  return { send, unanswered: () => stored()?.body ?? null };
}
