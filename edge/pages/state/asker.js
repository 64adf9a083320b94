// Asks the edge for a link or a place in the queue, until it has an answer or the shopper gives up.
import { call } from "../base/api.js";
import { Challenge } from "./challenge.js";
import { syncClock } from "../base/clock.js";
import { backOffMs, sleep } from "../base/pace.js";

/** @import { Line, Problem } from "../types.js" */

/**
 * @typedef {"asking" | "checking" | "crowded" | "throttled" | "unreachable" | "unverified"
 *   | "sending" | "unanswered" | "pending"} Step
 */

/**
 * `done` has the lines of the order or the entry, where they are known. `interrupted` is a click
 * that a reload cut short.
 * @typedef {{kind: "idle" | "interrupted"}
 *   | {kind: "working", step: Step}
 *   | {kind: "done", lines?: Line[]}
 *   | {kind: "refused", problem: Problem}
 *   | {kind: "logged_out", linkKept: boolean}} Progress
 */

/** @param {Problem} problem @returns {Progress} */
export const refusal = (problem) =>
  problem.code === "unauthorized"
    ? { kind: "logged_out", linkKept: false }
    : { kind: "refused", problem };

/** Why a request has to be made again. @param {Problem | undefined} problem @returns {Step} */
export function causeOfWait(problem) {
  if (problem?.challenge_unavailable) return "unverified";
  if (problem?.code === "rate_limited") return "throttled";
  return problem?.code === "busy" ? "crowded" : "unreachable";
}

export class Asker {
  challenge = new Challenge();
  givenUp = false;
  /** Whether a request since the click may have worked unheard. */
  unsure = false;
  #needsToken;

  /**
   * @param {(progress: Progress) => void} report
   * @param {() => boolean} needsToken
   * @param {() => string | undefined} ticket The shopper's place in a waiting room.
   */
  constructor(report, needsToken, ticket) {
    this.ticket = ticket;
    this.report = report;
    this.#needsToken = needsToken;
  }

  /** Call at each click. */
  begin() {
    this.givenUp = false;
    this.unsure = false;
    if (this.challenge.state === "failed") this.challenge.discard();
    this.report({ kind: "working", step: "asking" });
  }

  /**
   * @param {string} path
   * @param {Line[]} lines
   * @returns {Promise<{kind: "ok", body: any} | Progress>}
   */
  async post(path, lines) {
    let lastCode;
    for (let attempt = 0; !this.givenUp; attempt++) {
      const token = this.#needsToken() ? await this.#token() : undefined;
      if (this.givenUp) break;
      if (token === "") return refusal({ code: "challenge_unavailable" });

      const payload = { lines, ticket: this.ticket(), turnstile_token: token };
      const answer = await call("POST", path, payload);
      const problem = answer.kind === "ok" ? undefined : answer.problem;
      const mayHavePassed = answer.kind === "ok" || !answer.endedAtEdge;
      if (
        token &&
        (mayHavePassed || problem?.challenge_spent || problem?.code === "challenge_failed")
      )
        this.challenge.discard();
      if (answer.kind === "ok") return answer;
      this.unsure ||= answer.kind === "undecided" && mayHavePassed;

      if (answer.kind === "undecided") this.report({ kind: "working", step: causeOfWait(problem) });
      // The page's clock can be a moment ahead, and a token can go stale. Neither should cost a
      // second click.
      else if (answer.problem.code === "not_started" && attempt < 2) syncClock();
      else if (answer.problem.code !== "challenge_failed" || lastCode === "challenge_failed")
        return refusal(answer.problem);
      lastCode = problem?.code;
      await this.pause(attempt, answer.retryAfterMs);
    }
    return { kind: "idle" };
  }

  /** @param {number} attempt @param {number} retryAfterMs */
  async pause(attempt, retryAfterMs) {
    const endMs = performance.now() + backOffMs(attempt, retryAfterMs, 3000);
    while (!this.givenUp && performance.now() < endMs) await sleep(100);
  }

  /** Empty if the widget failed. */
  async #token() {
    const { challenge } = this;
    challenge.prepare();
    if (!challenge.token) this.report({ kind: "working", step: "checking" });
    while (!this.givenUp && !challenge.token && challenge.state !== "failed") await sleep(100);
    return challenge.token;
  }
}
