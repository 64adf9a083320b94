// The shopper's place in a sale's waiting room: it joins, keeps the ticket, and asks how the line
// stands. The server remembers nothing of a ticket, so to lose one is to lose the place.
import { call, getSale, saleApi } from "../base/api.js";
import { msUntil, now } from "../base/clock.js";
import { backOffMs, whenShownAgain } from "../base/pace.js";
import { causeOfWait } from "./asker.js";
import { Challenge } from "./challenge.js";
import { opensAt } from "./phase.js";
import { SaleNote } from "./sale-note.js";
import { broughtPlace, forgetBroughtPlace } from "./ticket-link.js";

/** @import { Answer, Login, Problem, RoomAnswer, Sale } from "../types.js" */
/** @import { Step } from "./asker.js" */
/** @import { Place } from "./ticket-link.js" */

/** The line moves on 4 s after a call, so a page that asks much later than told is passed over. */
const JITTER_MS = 200;
/** A shopper who is called stays called, so one who is to tap Buy needs only news of the stock. */
const CALLED_MS = 5000;
/** How long to leave a refusal that only the shop or a login can lift. */
const REFUSED_MS = 30_000;
/** Turnstile starts this long before the room opens, so that the token is ready by then. */
const CHALLENGE_LEAD_MS = 60_000;
/** For this long after loading, the page takes its login and its sale to be what they were. */
const FRESH_PAGE_MS = 10_000;

export class Room {
  challenge = new Challenge();
  /** The last answer, which may be about an earlier choice. @type {RoomAnswer | null} */
  status = null;
  /** Why the last request has to be made again. @type {Step | null} */
  delay = null;
  /** Why the shopper has no place, or cannot use it. @type {Problem | null} */
  refusal = null;
  /** Of the last token that the edge refused. @type {string | undefined} */
  challengeReference;
  /** What became of a ticket. @type {"moved" | "foreign" | "lost" | null} */
  news = null;

  #sale;
  #login;
  /** @type {SaleNote<Place>} */
  #kept;
  #brought = broughtPlace();
  #onChange;
  #refreshSale;
  #isWanted = false;
  #isArmed = false;
  /** @type {string[]} */
  #skus = [];
  /** The choice that `status` is about. */
  #statusSkus = "";
  /** By the device's wall clock, which goes on while it sleeps. Its timers may not. */
  #dueMs = 0;
  #timer = 0;
  /** @type {Sale["room_opens_at"]} */
  #opensAt;
  #requests = 0;
  #isJoining = false;
  #failures = 0;
  /** How many tokens in a row the edge has asked for or refused. */
  #challenges = 0;

  /**
   * @param {Sale} sale
   * @param {Login} login
   * @param {() => void} onChange
   * @param {() => void} refreshSale
   */
  constructor(sale, login, onChange, refreshSale) {
    this.#sale = sale;
    this.#login = login;
    this.#kept = new SaleNote("ticket", sale, login.buyer);
    this.#onChange = onChange;
    this.#refreshSale = refreshSale;
    whenShownAgain(() => this.hurry());
    addEventListener("online", () => this.hurry());
    addEventListener("hashchange", () => {
      this.#brought = broughtPlace();
      this.hurry();
    });
  }

  get place() {
    return this.#kept.read();
  }

  /** Whether the ticket will outlive a reload. */
  get isDurable() {
    return this.#kept.isDurable;
  }

  /** The last answer, if it is about the present choice. */
  get current() {
    return this.#statusSkus === this.#skus.join() ? this.status : null;
  }

  /** Whether the shopper is in the line, or about to be, and has not been called. */
  get isWaiting() {
    const isLetIn = this.#isWanted && !this.refusal && this.#msUntilOpen <= 0;
    return isLetIn && this.status?.state !== "called";
  }

  /** Whether Turnstile stands in the way until the shopper tries again. */
  get isStuck() {
    return this.#challenges > 2 || (this.#needsToken && this.challenge.state === "failed");
  }

  get #needsToken() {
    return this.#challenges > 0 || (this.#sale.turnstile && !this.place && !this.#brought);
  }

  get #msUntilOpen() {
    return msUntil(this.#sale.room_opens_at ?? this.#sale.starts_at);
  }

  /**
   * Call on every tick. It asks if that is due.
   * @param {Sale} sale
   * @param {string[]} skus The shopper's choice.
   * @param {boolean} isWanted Whether there is anything to wait for.
   * @param {boolean} isArmed Whether the page is to buy by itself.
   */
  follow(sale, skus, isWanted, isArmed) {
    const isNews = skus.join() !== this.#skus.join() || (isWanted && !this.#isWanted);
    this.#sale = sale;
    if (sale.room_opens_at !== this.#opensAt) this.#awaitOpening();
    this.#skus = skus;
    this.#isWanted = isWanted;
    this.#isArmed = isArmed;
    if (isNews) this.#dueMs = 0;
    this.#askIfDue();
  }

  /** Asks now. */
  hurry() {
    this.#dueMs = 0;
    this.#askIfDue();
  }

  retryChallenge() {
    this.#challenges = Math.min(this.#challenges, 1);
    this.challenge.discard();
    this.hurry();
  }

  /** For a hidden tab, whose ticks can be a minute late. */
  #awaitOpening() {
    this.#opensAt = this.#sale.room_opens_at;
    const ms = this.#msUntilOpen + JITTER_MS;
    if (ms > JITTER_MS) setTimeout(() => this.#askIfDue(), ms);
  }

  /** @param {number} ms */
  #askIn(ms) {
    this.#dueMs = Date.now() + ms;
    // A hidden tab's ticks can slow to one a minute, but a timer that an answer sets does not.
    this.#timer = setTimeout(() => this.hurry(), ms);
  }

  #askIfDue() {
    const { challenge } = this;
    if (!this.#isWanted || this.#isJoining || Date.now() < this.#dueMs) return;
    if (this.#msUntilOpen > CHALLENGE_LEAD_MS || this.#challenges > 2) return;
    const isOutOfLine = this.current?.state === "called" || this.current?.state === "sold_out";
    if (document.hidden && isOutOfLine && !this.#isArmed) return;
    if (this.#needsToken) challenge.prepare();
    if (this.#msUntilOpen > 0 || (this.#needsToken && !challenge.token)) return;
    this.#ask();
  }

  /** A poll gives way to a later one, which may be a waking phone's. Nothing overtakes a join. */
  async #ask() {
    clearTimeout(this.#timer);
    this.#dueMs = Infinity;
    const request = ++this.#requests;
    const skus = this.#skus;
    const place = this.#brought ?? this.place;
    const token = this.#needsToken ? this.challenge.token : undefined;
    this.#isJoining = !place || Boolean(token);

    const mayAsk = place || performance.now() < FRESH_PAGE_MS || (await this.#isSamePage());
    const sentMs = Math.round(now());
    const payload = { ticket: place?.ticket, skus, turnstile_token: token };
    /** @type {Answer<RoomAnswer> | null} */
    const answer = mayAsk ? await call("POST", saleApi(this.#sale.id, "room"), payload) : null;
    if (request !== this.#requests) return;

    let waitMs = REFUSED_MS;
    if (answer?.kind === "ok") {
      const isKept = this.#keep(place, answer.body.ticket, sentMs);
      if (isKept) this.#take(answer.body, skus);
      const leastMs = answer.body.state === "called" && !this.#isArmed ? CALLED_MS : 1000;
      waitMs = isKept ? Math.max(leastMs, answer.retryAfterMs) + Math.random() * JITTER_MS : 0;
      this.#challenges = 0;
      this.challenge.discard();
      this.challenge.element.hidden = true;
    } else if (answer) {
      const { problem } = answer;
      if (token && (!problem || problem.challenge_spent)) this.challenge.discard();
      this.delay = answer.kind === "undecided" ? causeOfWait(problem) : null;
      const isLasting = answer.kind === "refused" && (await this.#refused(answer.problem, place));
      if (!isLasting) waitMs = backOffMs(this.#failures++, answer.retryAfterMs, 8000);
    } else if (!this.refusal) {
      this.delay = "unreachable";
      waitMs = backOffMs(this.#failures++, 0, 8000);
    }
    this.#isJoining = false;
    // The choice may have changed during a join.
    this.#askIn(answer?.kind === "ok" && skus.join() !== this.#skus.join() ? 0 : waitMs);
    this.#onChange();
  }

  /**
   * Stores an answer's ticket, unless the browser has an older one, as it may from another tab.
   * @param {Place | null} sent
   * @param {string} ticket
   * @param {number} sentMs
   */
  #keep(sent, ticket, sentMs) {
    const kept = this.place;
    const joinedMs = sent?.joinedMs ?? sentMs;
    if (sent && sent === this.#brought) this.#endBrought("moved");
    // The shopper has logged out meanwhile.
    else if (sent && !kept) return false;
    if (kept && kept.joinedMs < joinedMs) return false;
    if (kept?.ticket !== ticket) this.#kept.write({ ticket, joinedMs });
    return true;
  }

  /** @param {"moved" | "foreign"} news */
  #endBrought(news) {
    this.news = news;
    this.#brought = null;
    forgetBroughtPlace();
  }

  /** @param {RoomAnswer} status @param {string[]} skus */
  #take(status, skus) {
    const before = this.status;
    this.status = status;
    this.#statusSkus = skus.join();
    this.delay = this.refusal = null;
    this.#failures = 0;

    // The sale is polled slowly while the shopper waits, so this is what shows that it has changed.
    // The start is no news, unless the shop has moved it.
    const startMs = msUntil(opensAt(this.#sale, this.#login));
    const isStartMoved = status.state === "before_start" ? startMs < -3000 : startMs > 3000;
    const isStart = before?.state === "before_start" && status.state === "waiting";
    const hasChanged = before && !isStart && before.state !== status.state;
    const hasMovedUp = (status.place ?? Infinity) < (before?.place ?? 0);
    const hasResumed = hasMovedUp && this.#sale.status === "paused";
    if (isStartMoved || hasChanged || hasResumed) this.#refreshSale();
  }

  /**
   * Says whether to ask again soon would be of no use.
   * @param {Problem} problem
   * @param {Place | null} sent
   */
  async #refused(problem, sent) {
    const { code } = problem;
    if (code === "challenge_failed") {
      this.#challenges++;
      this.challengeReference = problem.reference;
      this.challenge.discard();
    } else if (code === "invalid_ticket") {
      if (!(await this.#isSamePage())) return false;
      if (sent === this.#brought) {
        this.#endBrought("foreign");
      } else if (sent?.ticket === this.place?.ticket) {
        this.news = "lost";
        this.status = null;
        this.#kept.write(null);
      }
    } else {
      this.#refreshSale();
      // The shop has moved the room's opening, or taken an item out.
      if (code === "not_started" || code === "invalid_request") return false;
      this.refusal = problem;
      return true;
    }
    return false;
  }

  /**
   * A hidden tab does not hear of another account's login, or of a new sale with this id. It must
   * not take a place for either, and then buy there what was chosen here.
   */
  async #isSamePage() {
    const [me, sale] = await Promise.all([call("GET", "/api/me"), getSale(this.#sale.id)]);
    if (me.kind === "refused") this.refusal = me.problem;
    if (me.kind !== "ok" || sale.kind !== "ok") return false;
    const isSame =
      me.body.buyer === this.#login.buyer && sale.body.created_at === this.#sale.created_at;
    if (!isSame) location.reload();
    return isSame;
  }
}
