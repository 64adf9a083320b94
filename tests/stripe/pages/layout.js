// What every page of the stand-in has, its label above all.
import { readFileSync } from "node:fs";
import { html, Markup } from "../../../examples/shop/pages/html.js";

const STYLE = readFileSync(new URL("style.css", import.meta.url), "utf8");

/** Stripe counts these in hundredths, although they have no minor unit. */
const HUNDREDTHS_AT_STRIPE = ["isk", "ugx", "huf", "twd"];

/** @param {number} amount In Stripe's minor units. @param {string | null} currency */
export function money(amount, currency) {
  const format = new Intl.NumberFormat("en", { style: "currency", currency: String(currency) });
  const digits = HUNDREDTHS_AT_STRIPE.includes(String(currency))
    ? 2
    : (format.resolvedOptions().maximumFractionDigits ?? 2);
  return format.format(amount / 10 ** digits);
}

/**
 * @param {number} status
 * @param {string} title
 * @param {Markup} content
 * @returns {import("../http.js").Answer}
 */
export function page(status, title, content) {
  const document = html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${title} · Stripe stand-in</title>
        <link rel="icon" href="data:," />
        ${new Markup(`<style>${STYLE}</style>`)}
      </head>
      <body>
        <header>Stripe stand-in: no real money</header>
        <main>
          <h1>${title}</h1>
          ${content}
        </main>
      </body>
    </html>`;
  const headers = { "content-type": "text/html; charset=utf-8", "cache-control": "no-store" };
  return { status, headers, body: document.source };
}
