// Cloudflare's Turnstile widget. Nothing of it is fetched until `prepare` is called.
import { h } from "../base/dom.js";
import { shop } from "../base/shop.js";
import { strings } from "../base/strings.js";

/**
 * @typedef {{render: (element: Element, options: object) => string,
 *   reset: (widget: string) => void}} Turnstile
 */

const turnstile = () => /** @type {Window & {turnstile?: Turnstile}} */ (window).turnstile;

/** How long the script, or a widget that asks nothing of the shopper, may take. */
const PATIENCE_MS = 15_000;

export class Challenge {
  element = h("div", { class: "challenge", hidden: "" });
  token = "";
  /** @type {"needed" | "started" | "failed"} */
  state = "needed";
  #widget = "";
  #scripts = 0;
  #deadline = 0;

  /** Starts on a token, unless there is one or it is on its way. */
  prepare() {
    if (this.state !== "needed") return;
    this.state = "started";
    this.element.hidden = false;
    if (!shop.turnstile) return this.#fail();
    this.#startClock();
    if (this.#widget) return turnstile()?.reset(this.#widget);

    // A browser would answer the same address from a request that still hangs.
    const retry = this.#scripts++ ? `&retry=${this.#scripts}` : "";
    const script = h("script", { src: `${shop.turnstile.script_url}?render=explicit${retry}` });
    script.addEventListener("load", () => this.#render());
    script.addEventListener("error", () => this.#fail());
    document.head.append(script);
  }

  /** A token is good for one check, so the next `prepare` gets another. */
  discard() {
    this.token = "";
    this.state = "needed";
  }

  #startClock() {
    clearTimeout(this.#deadline);
    this.#deadline = setTimeout(() => this.#fail(), PATIENCE_MS);
  }

  /** A token counts even after the page has given up on it. @param {string} token */
  #pass(token) {
    clearTimeout(this.#deadline);
    this.token = token;
    this.state = "started";
  }

  #render() {
    // A script that was given up on may still come.
    if (this.#widget) return;
    this.element.hidden = false;
    this.#widget =
      turnstile()?.render(this.element, {
        sitekey: shop.turnstile?.site_key,
        action: "doorbuster",
        language: strings.turnstileLanguage,
        // The wide widget needs 300 px inside the card.
        size: innerWidth < 375 ? "compact" : "flexible",
        "response-field": false,
        callback: (/** @type {string} */ token) => this.#pass(token),
        // The shopper may take their time.
        "before-interactive-callback": () => clearTimeout(this.#deadline),
        "after-interactive-callback": () => this.token || this.#startClock(),
        // The widget renews an expired token by itself.
        "expired-callback": () => {
          this.token = "";
          this.#startClock();
        },
        "error-callback": () => (this.#fail(), true),
        "unsupported-callback": () => this.#fail(),
      }) ?? "";
    if (!this.#widget) this.#fail();
  }

  #fail() {
    clearTimeout(this.#deadline);
    this.token = "";
    this.state = "failed";
    this.element.hidden = !this.#widget;
  }
}
