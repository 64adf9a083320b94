// Buying at the shopper's turn in a waiting room, with no touch. Their consent is the wish: all
// tabs share it, it follows their choice, and the first order ends it.
import { now } from "../base/clock.js";
import { backOffMs } from "../base/pace.js";
import { CLOCK_ERROR_MS, fingerprint } from "./click.js";
import { SaleNote } from "./sale-note.js";

/** @import { Line } from "../types.js" */
/** @import { Progress } from "./asker.js" */
/** @import { Basket } from "./basket.js" */
/** @import { NextStep } from "./next-step.js" */
/** @import { Room } from "./room.js" */
/** @import { Standing } from "./standing.js" */

/**
 * @typedef {object} Wish
 * @property {Line[]} lines
 * @property {number} madeMs
 * @property {number} changedMs
 * @property {string} [lastOrder] The shopper's newest order when they made it.
 */

/** A changed choice is left for this long, so that passing over a size does not buy it. */
const SETTLE_MS = 2000;
/** The refusals that a wish outlasts. */
const PASSING = [
  "sold_out",
  "paused",
  "not_started",
  "not_your_turn",
  "invalid_ticket",
  "link_expired",
  "invalid_link",
  "rate_limited",
];

export class Turn {
  /** @type {SaleNote<Wish>} */
  #wish;
  #basket;
  #standing;
  #room;
  #restUntilMs = 0;
  #refusals = 0;

  /** @param {Basket} basket @param {string} buyer @param {Standing} standing @param {Room} room */
  constructor(basket, buyer, standing, room) {
    this.#wish = new SaleNote("wish", basket.sale, buyer);
    this.#basket = basket;
    this.#standing = standing;
    this.#room = room;
    basket.onChange(() => {
      const wish = this.#wish.read();
      if (wish) this.#wish.write({ ...wish, lines: basket.lines, changedMs: now() });
    });
    this.follow();
  }

  get isArmed() {
    return this.#wish.read() !== null;
  }

  get isLoggedOut() {
    return this.#room.refusal?.code === "unauthorized";
  }

  /** Whether the shopper is called for what they have asked the page to buy. */
  get hasCome() {
    const wish = this.#wish.read();
    if (!wish || now() < Math.max(wish.changedMs + SETTLE_MS, this.#restUntilMs)) return false;
    return this.#room.current?.state === "called" && !this.#room.refusal;
  }

  arm() {
    const lastOrder = this.#standing.orders.at(0)?.id;
    this.#wish.write({ lines: this.#basket.lines, madeMs: now(), changedMs: 0, lastOrder });
  }

  disarm() {
    this.#wish.write(null);
  }

  /**
   * Ends a wish that is spent, and takes up one that another tab has made or changed. Says whether
   * that changed the basket.
   */
  follow() {
    const wish = this.#wish.read();
    if (!wish) return false;
    const { lines, madeMs, changedMs, lastOrder } = wish;
    const order = this.#standing.orders.at(0);
    const isBought =
      order && order.id !== lastOrder && Date.parse(order.created_at) > madeMs - CLOCK_ERROR_MS;
    const isEmptied = !lines.length && now() > changedMs + SETTLE_MS;
    // The rest of a basket is not what the shopper agreed to.
    const hasLostItem = !lines.every(({ sku }) => this.#basket.knows(sku));
    if (isBought || isEmptied || hasLostItem) {
      this.disarm();
      return false;
    }
    if (fingerprint(lines) === fingerprint(this.#basket.lines)) return false;
    this.#basket.replace(lines);
    return true;
  }

  /**
   * Takes the outcome of a purchase, or of joining the waitlist.
   * @param {Progress} outcome
   * @param {boolean} wasPurchase
   */
  settle(outcome, wasPurchase) {
    const problem = outcome.kind === "refused" ? outcome.problem : null;
    const isPassing = outcome.kind === "logged_out" || PASSING.includes(problem?.code ?? "");
    if (outcome.kind === "done" || (wasPurchase && !isPassing)) this.disarm();
    if (outcome.kind === "done") return;
    const cooldownMs = 1000 * (problem?.retry_after_seconds ?? 0);
    this.#restUntilMs = now() + backOffMs(this.#refusals++, cooldownMs, 3000);
    this.#room.hurry();
  }

  /**
   * What the page's button would do now. The room's answer is newer than the sale's stock.
   * @param {NextStep} usual What it would do in a first-come sale.
   * @returns {NextStep}
   */
  step(usual) {
    const { current, refusal } = this.#room;
    if (usual === "ended" || usual === "not_invited") return usual;
    if (refusal && !this.isLoggedOut) return "barred";
    if (current?.state === "sold_out") {
      if (this.#standing.entry?.state === "waiting") return "waiting";
      if (current.waitlist) return "join";
      const isPartly = this.#basket.choices.length > 1 && this.#basket.hasStock;
      if (!current.may_return) return isPartly ? "partly_gone" : "sold_out";
    }
    if (this.isArmed) return "armed";
    return current?.state === "called" && usual !== "paused" ? "buy" : "arm";
  }
}
