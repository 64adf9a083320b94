// What the shopper has in one sale: the page's one source for orders, entry and limits.
//
// It holds only what the server has said, and stores none of it, so every device shows the same.
// The edge answers by itself for a shopper who has nothing. For one who has something it asks the
// origin, so the page reads only as often as that something can change.
import { call, saleApi } from "../base/api.js";
import { msUntil, now } from "../base/clock.js";
import { backOffMs, restMs, whenShownAgain } from "../base/pace.js";
import { recall, remember } from "../base/storage.js";
import { counts, longestPollMs } from "./orders.js";
import { isOver } from "./phase.js";

/** @import { Entry, Order, Sale, Standing as Answered } from "../types.js" */

/** How long the edge may take to learn that this buyer has something, with room to spare. */
const EDGE_LAG_MS = 30_000;

/**
 * Changes when the draw is decided and when anyone leaves the queue, but not when someone joins.
 * @param {Sale} sale
 */
const newsOf = ({ draw, entries, waiting, status }) =>
  draw && draw.phase !== "decided" ? "undecided" : `${entries - waiting} ${status === "ended"}`;

/**
 * Every entrant hears the news at once. They spread their reads, and the front of the queue goes
 * first.
 * @param {Sale} sale
 * @param {Entry} entry
 */
function spreadMs(sale, { place }) {
  // Each item has its own first place.
  const ahead = place && Math.min(place * sale.items.length, sale.waiting);
  const crowdMs = ahead ? ahead * 20 : sale.entries * 5;
  return Math.random() * Math.min(crowdMs, sale.pay_within_seconds * 250, 300_000);
}

export class Standing {
  /** The newest first. @type {Order[]} */
  orders = [];
  /** @type {Entry | null} */
  entry = null;
  /** The units that count against the limits, by sku. @type {Map<string, number>} */
  owned = new Map();
  /** How the last read went. @type {"loading" | "known" | "unreachable" | "logged_out"} */
  status = "loading";
  /** Whether the server has ever answered. */
  isKnown = false;

  #sale;
  #onChange;
  #sentKey;
  #dueMs = 0;
  /** The reads in a row that brought nothing new. */
  #unchanged = 0;
  #news = "";
  /** Counts what came by other ways, since a read that left before may come back after. */
  #changes = 0;
  #reads = 0;
  #isInLine = false;

  /** @param {Sale} sale @param {() => void} onChange */
  constructor(sale, onChange) {
    this.#sale = sale;
    this.#onChange = onChange;
    this.#sentKey = `sent ${sale.id}`;
    whenShownAgain(() => this.#lookAgain());
    addEventListener("online", () => this.#lookAgain());
  }

  get isEmpty() {
    return !this.orders.length && !this.entry;
  }

  /**
   * Call on every tick. It reads if that is due.
   * @param {Sale} sale
   * @param {boolean} isInLine Whether the shopper waits in a waiting room.
   */
  follow(sale, isInLine) {
    this.#sale = sale;
    // At the shopper's turn, another tab or device may be the one that buys.
    if (this.#isInLine && !isInLine) this.#readWithin(backOffMs(3, 0, 4000));
    this.#isInLine = isInLine;
    const { entry } = this;
    const isAlive = entry?.state === "entered" || entry?.state === "waiting";
    if (isAlive && this.#news !== newsOf(sale)) {
      this.#news = newsOf(sale);
      this.#readWithin(spreadMs(sale, entry));
    }
    // A tab that opens in the background should have its answer by the time that it is shown.
    const mayRead = !this.#reads && (!document.hidden || this.status === "loading");
    if (mayRead && performance.now() >= this.#dueMs) this.#read(false);
  }

  /** Asks the origin now, after an answer which hints that the shopper has more than is known. */
  check() {
    this.#changes++;
    return this.#read(true);
  }

  /** Call before sending an entry. If a reload loses its answer, the next page asks the origin. */
  noteSending() {
    remember("localStorage", this.#sentKey, now());
  }

  /** Takes the answer to the shopper's own request. @param {Order} order */
  takeOrder(order) {
    const earlier = this.orders.find(({ id }) => id === order.id);
    if (earlier && earlier.version > order.version) return;
    if (earlier) this.#count(earlier, -1);
    this.#count(order, 1);
    this.orders = earlier
      ? this.orders.map((each) => (each === earlier ? order : each))
      : [order, ...this.orders];
    this.#taken();
  }

  /** The same for an entry. @param {Entry} entry */
  takeEntry(entry) {
    this.entry = entry;
    // The answer may have been long on its way, so news since the last read is still news.
    this.#taken();
  }

  /** @param {Order} order @param {1 | -1} sign */
  #count(order, sign) {
    if (!counts(order)) return;
    for (const { sku, quantity } of order.lines)
      this.owned.set(sku, (this.owned.get(sku) ?? 0) + sign * quantity);
  }

  #taken() {
    this.#changes++;
    this.#unchanged = 0;
    this.noteSending();
    // A fresh win needs no read, least of all in the second when the origin is busiest.
    this.#dueMs = performance.now() + (this.isKnown ? this.#pauseMs() : backOffMs(3, 0, 4000));
    this.#onChange();
  }

  /** Another tab or device may have done something. A draw's entry changes only with news. */
  #lookAgain() {
    const onlyEntered = this.#sale.draw && this.entry && !this.orders.length;
    if (!onlyEntered || this.status !== "known") this.#readWithin(0);
  }

  /** @param {number} ms */
  #readWithin(ms) {
    this.#dueMs = Math.min(this.#dueMs, performance.now() + ms);
  }

  /** How long until the next read, if there is no news. */
  #pauseMs() {
    const sale = this.#sale;
    if (this.orders.length) return backOffMs(this.#unchanged + 2, 0, longestPollMs(this.orders));
    if (this.entry) return Infinity;
    // One more look covers what the edge had yet to learn at the end.
    if (isOver(sale) && this.#unchanged > 1) return Infinity;
    const pauseMs = this.#isInLine ? restMs() : backOffMs(3 * this.#unchanged, 0, 20_000);
    return Math.max(0, msUntil(sale.starts_at)) + pauseMs;
  }

  /** @param {boolean} mustAskOrigin */
  async #read(mustAskOrigin) {
    const sentAtMs = recall("localStorage", this.#sentKey) ?? 0;
    const isFresh = mustAskOrigin || !this.isEmpty || now() - sentAtMs < EDGE_LAG_MS;
    const changes = this.#changes;
    const news = newsOf(this.#sale);

    this.#reads++;
    this.#dueMs = Infinity;
    const answer = await call("GET", saleApi(this.#sale.id, isFresh ? "mine?fresh=true" : "mine"));
    this.#reads--;

    this.#unchanged++;
    if (answer.kind === "refused" && answer.problem.code === "unauthorized") {
      this.status = "logged_out";
    } else if (answer.kind !== "ok") {
      this.status = "unreachable";
      this.#readWithin(backOffMs(this.#unchanged, answer.retryAfterMs, 10_000));
    } else if (changes !== this.#changes) {
      this.#readWithin(1000);
    } else {
      this.#changes++;
      this.#news = news;
      this.#replace(answer.body);
      if (isFresh && this.isEmpty) remember("localStorage", this.#sentKey, null);
      this.#readWithin(this.#pauseMs());
    }
    this.#onChange();
  }

  /** @param {Answered} answered */
  #replace({ orders, entry, owned }) {
    /** @param {Order[]} list */
    const versions = (list) => list.map(({ id, version }) => id + version).join();
    if (versions(orders) !== versions(this.orders)) this.#unchanged = 0;
    this.orders = orders;
    this.entry = entry;
    this.owned = new Map(owned.map(({ sku, quantity }) => [sku, quantity]));
    this.status = "known";
    this.isKnown = true;
  }
}
