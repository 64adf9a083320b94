// Asking for a code by e-mail, and logging in with it.
import { call } from "../base/api.js";
import { backOffMs, sleep } from "../base/pace.js";
import { shop } from "../base/shop.js";
import { adoptChoice, awaitCode, forgetAwaitedCode } from "./awaited-code.js";

/** @import { Answer } from "../types.js" */
/** @import { Challenge } from "./challenge.js" */

/**
 * `waitMs` comes with a limit: `throttled` is the network's, and the others say whose.
 * @typedef {{kind: "done" | "badAddress" | "wrongCode" | "throttled" | "recipientLimit"
 *   | "shopLimit" | "busy" | "unanswered" | "noMail" | "challengeFailed" | "challengeUnavailable",
 *   waitMs?: number, reference?: string}} Outcome
 */

/** How long the page asks again by itself while the site is busy. */
const RETRY_FOR_MS = 20_000;

/** Keyboards for Japanese and Chinese type full-width signs. @param {string} typed */
export const plainAddress = (typed) => typed.normalize("NFKC").trim().toLowerCase();

/** Without the spaces and dashes that come with pasting. @param {string} typed */
export const plainCode = (typed) => typed.normalize("NFKC").replace(/\D/g, "");

/** The edge's own throttle names none. @param {string} [codeLimit] @returns {Outcome["kind"]} */
function limitOf(codeLimit) {
  if (codeLimit === "recipient") return "recipientLimit";
  return codeLimit === "shop" ? "shopLimit" : "throttled";
}

/** @param {Answer<unknown>} answer @returns {Outcome} */
function outcomeOf(answer) {
  if (answer.kind === "ok") return { kind: "done" };
  return { ...faultOf(answer), reference: answer.problem?.reference };
}

/** @param {Exclude<Answer<unknown>, {kind: "ok"}>} answer @returns {Outcome} */
function faultOf(answer) {
  if (answer.problem?.challenge_unavailable) return { kind: "challengeUnavailable" };
  switch (answer.problem?.code) {
    case "invalid_request":
      return { kind: "badAddress" };
    case "unauthorized":
      return { kind: "wrongCode" };
    case "rate_limited":
      return { kind: limitOf(answer.problem.code_limit), waitMs: answer.retryAfterMs || 1000 };
    case "busy":
      return { kind: "busy" };
    case "not_found":
      return { kind: "noMail" };
    case "challenge_failed":
      return { kind: "challengeFailed" };
    default:
      return { kind: "unanswered" };
  }
}

/** Empty if the widget failed. @param {Challenge} challenge @param {() => void} onWait */
async function tokenOf(challenge, onWait) {
  if (challenge.state === "failed") challenge.discard();
  challenge.prepare();
  if (!challenge.token) onWait();
  while (!challenge.token && challenge.state !== "failed") await sleep(100);
  return challenge.token;
}

/**
 * @param {string} email
 * @param {string} next Where the mail's link leads on to.
 * @param {Challenge} challenge
 * @param {(cause: "checking" | "crowded") => void} onWait
 * @returns {Promise<Outcome>}
 */
export async function sendCode(email, next, challenge, onWait) {
  const endMs = performance.now() + RETRY_FOR_MS;
  for (let attempt = 0; ; attempt++) {
    const needsToken = shop.sign_in?.turnstile;
    const token = needsToken ? await tokenOf(challenge, () => onWait("checking")) : undefined;
    if (token === "") return { kind: "challengeUnavailable" };
    const answer = await call("POST", "/api/login/email", { email, next, turnstile_token: token });
    if (token) challenge.discard();

    const outcome = outcomeOf(answer);
    if (outcome.kind === "done") awaitCode(email, next);
    const pauseMs = backOffMs(attempt, answer.retryAfterMs, 5000);
    if (outcome.kind !== "busy" || performance.now() + pauseMs > endMs) return outcome;
    onWait("crowded");
    await sleep(pauseMs);
  }
}

/**
 * It is sent once for each tap, since a wrong code uses up one of a few tries.
 * @param {string} email
 * @param {string} code
 */
export async function logInWithCode(email, code) {
  const outcome = outcomeOf(await call("POST", "/api/login/code", { email, code }));
  if (outcome.kind === "done") {
    adoptChoice(email);
    forgetAwaitedCode();
  }
  return outcome;
}
