// How often the page asks. A buyer may make 20 calls in 10 s, and a crowd must not ask in step.
import { call } from "./api.js";

/** @import { Answer } from "../types.js" */

/** @param {number} ms @returns {Promise<void>} */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Rejects if `work` has not settled in time.
 * @template Result
 * @param {number} ms
 * @param {Promise<Result>} work
 * @returns {Promise<Result>}
 */
export const within = (ms, work) =>
  Promise.race([work, sleep(ms).then(() => Promise.reject(new Error("timed out")))]);

/**
 * At least a second, and never sooner than the server asked.
 * @param {number} attempt Counted from 0.
 * @param {number} retryAfterMs
 * @param {number} longestMs Before jitter, which adds up to half.
 */
export function backOffMs(attempt, retryAfterMs, longestMs) {
  return (
    Math.max(retryAfterMs, Math.min(1000 * 1.5 ** attempt, longestMs)) * (1 + Math.random() / 2)
  );
}

/** About a minute: the pace of all other polls while a shopper waits in a waiting room. */
export const restMs = () => backOffMs(0, 48_000, 0);

/** @returns {Promise<void>} */
async function untilVisible() {
  while (document.hidden)
    await new Promise((resolve) =>
      document.addEventListener("visibilitychange", resolve, { once: true }),
    );
}

/** @param {() => void} listener */
export function whenShownAgain(listener) {
  document.addEventListener("visibilitychange", () => document.hidden || listener());
}

/**
 * Reads until there is an answer.
 * @param {string} path
 * @returns {Promise<Exclude<Answer<any>, {kind: "undecided"}>>}
 */
export async function read(path) {
  for (let attempt = 0; ; attempt++) {
    const answer = await call("GET", path);
    if (answer.kind !== "undecided") return answer;
    await sleep(backOffMs(attempt, answer.retryAfterMs, 15_000));
    await untilVisible();
  }
}

/**
 * Asks at once and then again and again: more slowly while nothing changes, and not at all in a
 * hidden tab.
 * @template Body
 * @param {() => Promise<Answer<Body>>} ask
 * @param {(answer: Answer<Body>) => void} show
 * @param {() => number} longestMs
 * @param {() => boolean} [mayRest] Whether to ask only once a minute, whatever changes.
 */
export function poll(ask, show, longestMs, mayRest) {
  let stopped = false;
  let isUrgent = false;
  let wake = () => {};
  const hurry = () => wake();
  document.addEventListener("visibilitychange", hurry);
  addEventListener("online", hurry);

  (async () => {
    let last = "";
    let unchanged = 0;
    while (!stopped) {
      /** @type {Promise<void>} */
      const woken = new Promise((resolve) => (wake = resolve));
      isUrgent = false;
      const answer = await ask();
      if (stopped) break;
      show(answer);

      const current = answer.kind === "ok" ? JSON.stringify(answer.body) : last;
      unchanged = current === last ? unchanged + 1 : 0;
      last = current;
      const soonest = sleep(backOffMs(0, answer.retryAfterMs, 1000));
      const usualMs = backOffMs(unchanged + 2, answer.retryAfterMs, longestMs());
      await Promise.race([woken, sleep(mayRest?.() && answer.kind === "ok" ? restMs() : usualMs)]);
      await soonest;
      while (document.hidden && !isUrgent)
        await new Promise((resolve) => (wake = () => resolve(null)));
    }
  })();

  return {
    /** Asks again as soon as the pace allows. */
    hurry,
    /** The same, even in a hidden tab. */
    insist() {
      isUrgent = true;
      wake();
    },
    stop() {
      stopped = true;
      document.removeEventListener("visibilitychange", hurry);
      removeEventListener("online", hurry);
    },
  };
}
