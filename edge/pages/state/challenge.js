// Cloudflare's Turnstile widget. Nothing of it is fetched until `prepare` is called.
import { h } from "../base/dom.js";
import { shop } from "../base/shop.js";
import { strings } from "../base/strings.js";

/**
 * @typedef {{render: (element: Element, options: object) => string,
 *   reset: (widget: string) => void}} Turnstile
 */

const turnstile = () => /** @type {Window & {turnstile?: Turnstile}} */ (window).turnstile;

export class Challenge {
  element = h("div", { class: "challenge", hidden: "" });
  token = "";
  /** @type {"needed" | "started" | "failed"} */
  state = "needed";
  #widget = "";

  /** Starts on a token, unless there is one or it is on its way. */
  prepare() {
    if (this.state !== "needed") return;
    this.state = "started";
    this.element.hidden = false;
    if (!shop.turnstile) return this.#fail();
    if (this.#widget) return turnstile()?.reset(this.#widget);

    const script = h("script", { src: `${shop.turnstile.script_url}?render=explicit` });
    script.addEventListener("load", () => this.#render());
    script.addEventListener("error", () => this.#fail());
    document.head.append(script);
  }

  /** A token is good for one check, so the next `prepare` gets another. */
  discard() {
    this.token = "";
    this.state = "needed";
  }

  #render() {
    this.#widget =
      turnstile()?.render(this.element, {
        sitekey: shop.turnstile?.site_key,
        action: "doorbuster",
        language: strings.turnstileLanguage,
        // The wide widget needs 300 px inside the card.
        size: innerWidth < 375 ? "compact" : "flexible",
        "response-field": false,
        callback: (/** @type {string} */ token) => Object.assign(this, { token, state: "started" }),
        // The widget renews an expired token by itself.
        "expired-callback": () => (this.token = ""),
        "error-callback": () => (this.#fail(), true),
        "unsupported-callback": () => this.#fail(),
      }) ?? "";
    if (!this.#widget) this.#fail();
  }

  #fail() {
    this.token = "";
    this.state = "failed";
    this.element.hidden = !this.#widget;
  }
}
