// One buyer's purchases in one sale. A link makes at most one order however often it is sent, so
// the whole job is to store the link before sending it, and to take no other until its fate is
// known.
import { call, getOrder, saleApi } from "../base/api.js";
import { msUntil } from "../base/clock.js";
import { causeOfWait } from "./asker.js";
import { changeLink, storedLink } from "./link-store.js";
import { backOffMs, poll, sleep } from "../base/pace.js";
import { loadSession } from "./session.js";

/** @import { Answer, Line, Order, Problem, Sale } from "../types.js" */
/** @import { Asker, Progress } from "./asker.js" */
/** @import { Key, Link } from "./link-store.js" */
/** @import { Standing } from "./standing.js" */

/** @param {Order} order */
const isWin = (order) => order.state !== "pending" && order.state !== "rejected";

export class Purchase {
  /** @type {Key} */
  #key;
  #asker;
  #report;
  #standing;
  /**
   * The orders that this tab had shown by the last click. Only the link of one of those may give
   * way to a new one.
   * @type {Set<string>}
   */
  #shown = new Set();
  #running = false;
  /** @type {{stop: () => void} | undefined} */
  #watch;

  /** @param {Sale} sale @param {string} buyer @param {Standing} standing @param {Asker} asker */
  constructor(sale, buyer, standing, asker) {
    this.#key = [sale.id, buyer, sale.created_at];
    this.#standing = standing;
    this.#asker = asker;
    this.#report = asker.report;
  }

  /** Takes up a link with no answer yet, from before a reload or from another tab. */
  async resume() {
    const link = await storedLink(this.#key);
    if (!link || link.state === "won" || this.#running) return;
    if (link.state === "doubted") this.#watchDoubted(link);
    else await this.#run(() => this.#send(link));
  }

  /** @param {Line[]} lines */
  buy(lines) {
    return this.#run(async () => {
      this.#asker.begin();
      for (const { id } of this.#standing.orders) this.#shown.add(id);
      const link = await storedLink(this.#key);
      if (link && link.state !== "doubted" && !this.#shown.has(link.order_id))
        return this.#send(link);
      const win = link?.state === "doubted" ? await this.#lateWin(link) : null;
      return win ?? this.#askForLink(lines);
    });
  }

  /** @param {string} orderId */
  async #forget(orderId) {
    await changeLink(this.#key, (stored) => (stored?.order_id === orderId ? undefined : stored));
  }

  /** @param {() => Promise<Progress>} work */
  async #run(work) {
    if (this.#running) return;
    this.#running = true;
    this.#watch?.stop();
    try {
      this.#report(await work());
    } finally {
      this.#running = false;
    }
  }

  /** @param {Line[]} lines @returns {Promise<Progress>} */
  async #askForLink(lines) {
    for (let attempt = 0; ; attempt++) {
      const answer = await this.#asker.post(saleApi(this.#key[0], "links"), lines);
      if (answer.kind !== "ok") return answer;
      if (this.#asker.givenUp) return { kind: "idle" };
      const { url, order_id, expires_at } = answer.body;
      const outcome = await this.#send({ url, order_id, expires_at, sends: 0, state: "open" });

      // In a waiting room, units that come back void the links that are out. That is no fault of
      // the shopper's, and should not cost a second click.
      const isVoided = outcome.kind === "refused" && outcome.problem.code === "link_expired";
      if (!isVoided || !this.#asker.ticket() || attempt >= 2) return outcome;
      if (attempt) await this.#asker.pause(0, 0);
    }
  }

  /** @param {Link} link @returns {Promise<Progress>} */
  async #send(link) {
    for (let attempt = 0; ; attempt++) {
      // If another tab stored its link first, that one is sent and ours never is.
      link = await changeLink(this.#key, (stored) => {
        const superseded =
          !stored ||
          (stored.order_id !== link.order_id &&
            (this.#shown.has(stored.order_id) || stored.state === "doubted"));
        const chosen = superseded ? link : stored;
        return { ...chosen, sends: chosen.sends + 1 };
      });
      if (link.state === "won") return this.#won(link);
      if (attempt === 0) this.#report({ kind: "working", step: "sending" });

      /** @type {Answer<Order>} */
      const answer = await call("POST", link.url);
      if (answer.kind === "refused") return this.#refused(link, answer.problem);
      if (answer.kind === "ok" && answer.status !== 202) return this.#won(link, answer.body);
      this.#report({ kind: "working", step: answer.kind === "ok" ? "pending" : "unanswered" });
      await sleep(backOffMs(attempt, answer.retryAfterMs, 8000));
    }
  }

  /** @param {Link} link @param {Order} [order] @returns {Promise<Progress>} */
  async #won(link, order) {
    await changeLink(this.#key, (stored) =>
      !stored || stored.order_id === link.order_id
        ? { ...link, state: /** @type {const} */ ("won") }
        : stored,
    );
    this.#shown.add(link.order_id);
    if (order) this.#standing.takeOrder(order);
    else await this.#standing.check();
    const lines = this.#standing.orders.find(({ id }) => id === link.order_id)?.lines;
    return { kind: "done", lines };
  }

  /** @param {Link} link @param {Problem} problem @returns {Promise<Progress>} */
  async #refused(link, problem) {
    // These speak of the cookie, not of the link: it waits for its buyer to log in again.
    const otherBuyer =
      problem.code === "invalid_link" && (await loadSession()).login?.buyer !== this.#key[1];
    if (problem.code === "unauthorized" || otherBuyer)
      return { kind: "logged_out", linkKept: true };

    // Any refusal but `link_expired` speaks for its own send only. Another may still be on its way
    // to the ledger.
    const kept = await changeLink(this.#key, (stored) => {
      if (stored?.order_id !== link.order_id || stored.state === "won") return stored;
      return stored.sends > 1 && problem.code !== "link_expired"
        ? { ...stored, state: /** @type {const} */ ("doubted") }
        : undefined;
    });
    if (kept?.state === "won" && kept.order_id === link.order_id) return this.#won(kept);
    if (kept?.state === "doubted") this.#watchDoubted(kept);
    // Then the buyer has an order that this page does not know of.
    if (problem.code === "limit_reached") await this.#standing.check();
    return { kind: "refused", problem };
  }

  /** Looks for the order that a doubted link may have made after all. @param {Link} link */
  #watchDoubted(link) {
    this.#watch?.stop();
    let expired = false;
    const watch = poll(
      () => {
        // While the link is good, sending it could buy what the shopper was told they did not get.
        // Afterwards it cannot, and its answer is final.
        expired = msUntil(link.expires_at) < -5000;
        return expired ? call("POST", link.url) : getOrder(link.order_id);
      },
      (answer) => {
        if (answer.kind === "ok" && isWin(answer.body)) {
          this.#run(() => this.#won(link, answer.body));
        } else if (answer.kind === "refused" && answer.problem.code === "unauthorized") {
          watch.stop();
        } else if (
          answer.kind === "ok"
            ? answer.body.state === "rejected"
            : answer.kind === "refused" && expired
        ) {
          watch.stop();
          this.#forget(link.order_id);
        }
      },
      () => 10_000,
    );
    this.#watch = watch;
  }

  /**
   * A last look before a doubted link gives way to a new one.
   * @param {Link} link
   * @returns {Promise<Progress | null>}
   */
  async #lateWin(link) {
    for (let attempt = 0; !this.#asker.givenUp; attempt++) {
      const answer = await getOrder(link.order_id);
      if (answer.kind === "ok" && isWin(answer.body)) return this.#won(link, answer.body);
      if (answer.kind === "refused" || (answer.kind === "ok" && answer.body.state === "rejected"))
        break;
      this.#report({
        kind: "working",
        step: causeOfWait(answer.kind === "ok" ? undefined : answer.problem),
      });
      await this.#asker.pause(attempt, answer.retryAfterMs);
    }
    return null;
  }
}
