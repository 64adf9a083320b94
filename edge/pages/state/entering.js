// One buyer's entry in a draw or a waitlist. The ledger takes one entry from a buyer, so sending
// again is safe. Reading it reaches the origin, so the page does that only for a buyer who has
// tried to enter, when the sale has news.
import { call, predates, saleApi } from "../base/api.js";
import { refusal } from "./asker.js";
import { backOffMs, read, sleep, untilVisible } from "../base/pace.js";
import { recall, remember } from "../base/storage.js";

/** @import { Entry, Line, Problem, Sale } from "../types.js" */
/** @import { Asker, Progress } from "./asker.js" */
/**
 * A null entry was sent, and has had no answer.
 * @typedef {{entry: Entry | null, news?: string, saleCreatedAt?: string | null} | null} Note
 */

/** @param {string} sale @param {string} buyer */
const keyOf = (sale, buyer) => `entry ${sale} ${buyer}`;

/**
 * Tells the sale's page of an entry, which may be from another device.
 * @param {Entry} entry
 * @param {string} buyer
 */
export const noteEntry = (entry, buyer) =>
  remember("localStorage", keyOf(entry.sale, buyer), { entry });

/**
 * Changes when the draw is decided and when anyone leaves the queue, but not when someone joins.
 * @param {Sale} sale
 */
const newsOf = ({ draw, entries, waiting, status }) =>
  draw && draw.phase !== "decided" ? "undecided" : `${entries - waiting} ${status === "ended"}`;

export class Entering {
  #sale;
  #key;
  #asker;
  /** @type {Note} */
  #note = null;
  #stored = true;
  /** Counts the buyer's own changes, since a read that left before one may come back after it. */
  #changes = 0;
  #reading = false;
  #working = false;
  loggedOut = false;

  /** @param {Sale} sale @param {string} buyer @param {Asker} asker */
  constructor(sale, buyer, asker) {
    this.#sale = sale;
    this.#key = keyOf(sale.id, buyer);
    this.#asker = asker;
  }

  get entry() {
    return this.#note?.entry ?? null;
  }

  /** Call with each poll of the sale. @param {Sale} sale */
  async follow(sale) {
    const isFirst = sale === this.#sale;
    this.#sale = sale;
    // Another tab may know more.
    if (this.#stored) this.#note = recall("localStorage", this.#key);
    const madeAt = this.entry?.created_at ?? this.#note?.saleCreatedAt ?? "";
    if (predates(Date.parse(madeAt), sale.created_at)) this.forget();
    const { entry } = this;
    const isFinal = entry && entry.state !== "entered" && entry.state !== "waiting";
    if (
      !this.#note ||
      isFinal ||
      this.#note.news === newsOf(sale) ||
      this.#reading ||
      this.#working ||
      this.loggedOut
    )
      return;

    this.#reading = true;
    // Every entrant hears the news at once. They spread their reads, and the front of the queue
    // goes first.
    const spreadMs = Math.min(
      entry?.place ? entry.place * 20 : sale.entries * 5,
      sale.pay_within_seconds * 250,
      300_000,
    );
    await sleep(isFirst ? 0 : Math.random() * spreadMs);
    await untilVisible();
    await this.#read();
    this.#reading = false;
  }

  /** @param {Line[]} lines */
  enter(lines) {
    return this.#run(async () => {
      const link = await this.#asker.post(saleApi(this.#sale.id, "links"), lines);
      if (link.kind !== "ok") return link;
      if (this.#asker.givenUp) return { kind: "idle" };
      this.#save({ entry: null });
      this.#asker.report({ kind: "working", step: "sending" });
      for (let attempt = 0; ; attempt++) {
        const answer = await call("POST", link.body.url);
        if (answer.kind === "ok") return this.#entered(answer.body, "undecided");
        // An earlier send, or another device, may have entered.
        if (answer.kind === "refused") return this.#lookUp(answer.problem);
        this.#asker.report({ kind: "working", step: "unanswered" });
        await sleep(backOffMs(attempt, answer.retryAfterMs, 8000));
      }
    });
  }

  /** @param {Line[]} lines */
  join(lines) {
    return this.#run(async () => {
      const before = this.#note;
      const news = newsOf(this.#sale);
      if (this.entry?.state !== "waiting") this.#save({ entry: null });
      const answer = await this.#asker.post(saleApi(this.#sale.id, "waitlist"), lines);
      if (answer.kind === "ok") return this.#entered(answer.body, news);
      const code = answer.kind === "refused" && answer.problem.code;
      // A refusal can hide a join that worked, such as the one that filled the queue.
      if (code === "already_exists" || this.#asker.unsure) await this.#read();
      else this.#save(before);
      if (code !== "already_exists" && this.#asker.unsure && this.entry?.state === "waiting")
        return { kind: "idle" };
      return code === "wrong_state" ? refusal({ code: "no_waitlist" }) : answer;
    });
  }

  /** For a buyer who may have entered on another device. */
  check() {
    return this.#run(() => this.#lookUp({ code: "no_entry" }));
  }

  /** False if there was no answer. */
  async leave() {
    const answer = await call("POST", saleApi(this.#sale.id, "waitlist/leave"));
    this.#changes++;
    if (answer.kind === "ok") this.#save({ entry: answer.body });
    // The buyer's turn may have come first.
    else if (answer.kind === "refused") await this.#read();
    return answer.kind !== "undecided";
  }

  forget() {
    this.#save(null);
  }

  /** @param {() => Promise<Progress>} work */
  async #run(work) {
    if (this.#working) return;
    this.#working = true;
    this.#changes++;
    this.#asker.begin();
    const progress = await work();
    this.#working = false;
    this.#asker.report(progress);
  }

  /** @param {Entry} entry @param {string} news @returns {Progress} */
  #entered(entry, news) {
    this.#save({ entry, news });
    return { kind: "idle" };
  }

  /** @param {Problem} problem What to say if there is no entry. @returns {Promise<Progress>} */
  async #lookUp(problem) {
    await this.#read();
    return this.entry
      ? { kind: "idle" }
      : refusal(this.loggedOut ? { code: "unauthorized" } : problem);
  }

  async #read() {
    const changes = this.#changes;
    const news = newsOf(this.#sale);
    const answer = await read(saleApi(this.#sale.id, "entry"));
    if (changes !== this.#changes) return;
    this.loggedOut = answer.kind === "refused" && answer.problem.code === "unauthorized";
    if (answer.kind === "ok") this.#save({ entry: answer.body, news });
    // A send may still be on its way, so the note stays for the next news.
    else if (this.#note && !this.loggedOut) this.#save({ entry: null, news });
  }

  /** @param {Note} note */
  #save(note) {
    this.#note = note;
    this.#stored = remember(
      "localStorage",
      this.#key,
      note && { ...note, saleCreatedAt: this.#sale.created_at },
    );
  }
}
