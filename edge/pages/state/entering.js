// Entering a draw, and joining or leaving a waitlist. The ledger takes one entry from a buyer, so
// sending again is safe. What comes of it goes to the buyer's standing.
import { call, saleApi } from "../base/api.js";
import { backOffMs, sleep } from "../base/pace.js";
import { refusal } from "./asker.js";

/** @import { Entry, Line } from "../types.js" */
/** @import { Asker, Progress } from "./asker.js" */
/** @import { Standing } from "./standing.js" */

export class Entering {
  #saleId;
  #standing;
  #asker;
  #working = false;

  /** @param {string} saleId @param {Standing} standing @param {Asker} asker */
  constructor(saleId, standing, asker) {
    this.#saleId = saleId;
    this.#standing = standing;
    this.#asker = asker;
  }

  /** @param {Line[]} lines */
  enter(lines) {
    return this.#run(async () => {
      const link = await this.#asker.post(saleApi(this.#saleId, "links"), lines);
      if (link.kind !== "ok") return link;
      if (this.#asker.givenUp) return { kind: "idle" };
      this.#asker.report({ kind: "working", step: "sending" });
      for (let attempt = 0; ; attempt++) {
        this.#standing.noteSending();
        const answer = await call("POST", link.body.url);
        if (answer.kind === "ok") return this.#entered(answer.body);
        if (answer.kind === "refused") {
          // An earlier send, or another device, may have entered.
          await this.#standing.check();
          const { entry } = this.#standing;
          return entry ? { kind: "done", lines: entry.lines } : refusal(answer.problem);
        }
        this.#asker.report({ kind: "working", step: "unanswered" });
        await sleep(backOffMs(attempt, answer.retryAfterMs, 8000));
      }
    });
  }

  /** @param {Line[]} lines */
  join(lines) {
    return this.#run(async () => {
      this.#standing.noteSending();
      const answer = await this.#asker.post(saleApi(this.#saleId, "waitlist"), lines);
      if (answer.kind === "ok") return this.#entered(answer.body);

      // A refusal can hide a join that worked, such as the one that filled the queue.
      const code = answer.kind === "refused" ? answer.problem.code : "";
      if (this.#asker.unsure || code === "already_exists" || code === "limit_reached")
        await this.#standing.check();
      const { entry } = this.#standing;
      if (code !== "already_exists" && this.#asker.unsure && entry?.state === "waiting")
        return { kind: "done", lines: entry.lines };
      const isShut = answer.kind === "refused" && code === "wrong_state";
      return isShut ? refusal({ ...answer.problem, code: "no_waitlist" }) : answer;
    });
  }

  /** False if there was no answer. */
  async leave() {
    const answer = await call("POST", saleApi(this.#saleId, "waitlist/leave"));
    if (answer.kind === "ok") this.#standing.takeEntry(answer.body);
    // The buyer's turn may have come first.
    else if (answer.kind === "refused") await this.#standing.check();
    return answer.kind !== "undecided";
  }

  /** @param {() => Promise<Progress>} work */
  async #run(work) {
    if (this.#working) return;
    this.#working = true;
    this.#asker.begin();
    const progress = await work();
    this.#working = false;
    this.#asker.report(progress);
  }

  /** @param {Entry} entry @returns {Progress} */
  #entered(entry) {
    this.#standing.takeEntry(entry);
    return { kind: "done", lines: entry.lines };
  }
}
