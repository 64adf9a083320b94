// Whether the shopper is to be mailed before a sale starts.
//
// Only the origin knows, and a crowd that merely looks must not reach it. So the page asks only if
// this browser has set a reminder. Setting one again changes nothing.
import { call, saleApi } from "../base/api.js";
import { recall, remember } from "../base/storage.js";

/** @import { Login, Sale } from "../types.js" */

/** @typedef {"busy" | "unanswered" | "started" | "noAddress" | "unavailable" | "loggedOut"} Fault */

/** @type {Record<string, Fault | undefined>} */
const FAULTS = {
  busy: "busy",
  rate_limited: "busy",
  wrong_state: "started",
  invalid_request: "noAddress",
  unauthorized: "loggedOut",
};

export class Reminder {
  isSet = false;
  isWorking = false;
  /** Why the last tap did nothing. @type {Fault | null} */
  fault = null;
  /** For support, with a fault. @type {string | undefined} */
  reference;

  #path;
  #wishKey;
  #setKey;
  #owner;

  /** @param {Sale} sale @param {Login | null} login */
  constructor(sale, login) {
    this.#path = saleApi(sale.id, "reminder");
    this.#wishKey = `remind ${sale.id}`;
    this.#setKey = `reminder ${sale.id}`;
    this.#owner = `${login?.buyer} ${sale.created_at}`;

    const isWished = recall("sessionStorage", this.#wishKey);
    // Whoever comes back without a login has changed their mind.
    this.#dropWish();
    addEventListener("pageshow", ({ persisted }) => persisted && this.#dropWishIfLoggedOut());
    if (!login) return;
    if (isWished && !login.email) this.fault = "noAddress";
    else if (isWished) this.set();
    else if (recall("localStorage", this.#setKey) === this.#owner) this.#ask("GET");
  }

  /** For a tap that must wait for a login. The page that comes back finishes it. */
  wish() {
    remember("sessionStorage", this.#wishKey, true);
  }

  set() {
    // Beforehand, since the answer may be lost.
    remember("localStorage", this.#setKey, this.#owner);
    return this.#ask("POST");
  }

  unset() {
    return this.#ask("DELETE");
  }

  #dropWish() {
    remember("sessionStorage", this.#wishKey, null);
  }

  /** A page that the browser kept is shown again both after a login and after giving one up. */
  async #dropWishIfLoggedOut() {
    if (!recall("sessionStorage", this.#wishKey)) return;
    if ((await call("GET", "/api/me")).kind === "refused") this.#dropWish();
  }

  /** @param {"GET" | "POST" | "DELETE"} method */
  async #ask(method) {
    if (this.isWorking) return;
    this.isWorking = true;
    this.fault = null;
    const answer = await call(method, this.#path);
    this.isWorking = false;
    if (answer.kind === "ok") {
      this.isSet = Boolean(answer.body?.is_set);
      if (!this.isSet) remember("localStorage", this.#setKey, null);
    } else if (method !== "GET") {
      const otherwise = answer.kind === "refused" ? "unavailable" : "unanswered";
      this.fault = FAULTS[answer.problem?.code ?? ""] ?? otherwise;
      this.reference = answer.problem?.reference;
    }
  }
}
