// The way to Stripe's page. An order has one such page, however often it is asked for.
import { call, orderPath } from "../base/api.js";
import { backOffMs, sleep } from "../base/pace.js";
import { forgetReturn } from "./confirming.js";

/** @import { Problem } from "../types.js" */

/** How long the page asks again by itself. */
const RETRY_FOR_MS = 30_000;
/** If the page is still here after this long, the shopper has stopped Stripe's from loading. */
const LEAVING_MS = 8000;

export class Paying {
  isWorking = false;
  /** What is holding it up, or made it give up. @type {"stripe" | "site" | null} */
  obstacle = null;
  /** @type {Problem | null} */
  refusal = null;
  /** Of the last answer, whether that was a refusal or an obstacle. @type {string | undefined} */
  reference;

  #onDoubt;
  /** Counts the taps and the stops, so that a loop can tell that it is no longer wanted. */
  #turn = 0;

  /** @param {() => void} onDoubt Hears that the order may not be as it is shown. */
  constructor(onDoubt) {
    this.#onDoubt = onDoubt;
    // Back from Stripe can bring this very page back, as it was when it left.
    addEventListener("pageshow", ({ persisted }) => {
      if (!persisted) return;
      this.stop();
      onDoubt();
    });
  }

  stop() {
    this.#turn++;
    this.isWorking = false;
    this.obstacle = null;
    this.refusal = null;
    this.reference = undefined;
  }

  /** @param {string} orderId */
  async start(orderId) {
    if (this.isWorking) return;
    this.stop();
    this.isWorking = true;
    const turn = this.#turn;
    await this.#open(orderId, () => turn === this.#turn);
    if (turn === this.#turn) this.isWorking = false;
  }

  /** @param {string} orderId @param {() => boolean} isWanted */
  async #open(orderId, isWanted) {
    const endMs = performance.now() + RETRY_FOR_MS;
    for (let attempt = 0; isWanted(); attempt++) {
      const answer = await call("POST", `/api${orderPath(orderId)}/checkout`);
      if (!isWanted()) return;
      this.obstacle = null;
      if (answer.kind === "ok") {
        forgetReturn(orderId);
        location.assign(answer.body.url);
        return sleep(LEAVING_MS);
      }
      this.reference = answer.problem?.reference;
      if (answer.kind === "refused") {
        this.refusal = answer.problem;
        return this.#onDoubt();
      }
      this.obstacle = answer.problem?.payment_unavailable ? "stripe" : "site";
      // The first tap moves the time to pay, even if Stripe does not answer.
      if (attempt === 0) this.#onDoubt();
      const pauseMs = backOffMs(attempt, answer.retryAfterMs, 4000);
      if (performance.now() + pauseMs > endMs) return;
      await sleep(pauseMs);
    }
  }
}
