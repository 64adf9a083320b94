// A small shop with Doorbuster in front of it. The part to copy is in doorbuster/.
import { readdirSync, readFileSync } from "node:fs";
import { extname } from "node:path";
import { WebhookVerificationError } from "standardwebhooks";
import { loggedIn } from "./accounts.js";
import { checkoutRoutes } from "./checkout.js";
import { orders, receiveWebhook } from "./doorbuster/receive-webhook.js";
import { serve } from "./http.js";
import { loginRoutes } from "./login.js";
import { homePage, welcomePage } from "./pages/account.js";
import { sizeGuidePage, textPage } from "./pages/information.js";
import { pictures } from "./pictures.js";

/** @import { Reply, Routes } from "./http.js" */

/** @type {Record<string, Record<string, string>>} */
const FILE_HEADERS = {
  ".css": { "content-type": "text/css; charset=utf-8" },
  ".js": { "content-type": "text/javascript; charset=utf-8" },
  ".svg": { "content-type": "image/svg+xml; charset=utf-8", "cache-control": "max-age=3600" },
};

/** @param {number} status @param {string} body @returns {Reply} */
const text = (status, body) => ({
  status,
  headers: { "content-type": "text/plain; charset=utf-8" },
  body,
});

/** @returns {Routes} */
function fileRoutes() {
  const folder = new URL("static/", import.meta.url);
  const files = new Map(pictures);
  for (const name of readdirSync(folder)) {
    files.set(`/${name}`, readFileSync(new URL(name, folder), "utf8"));
  }
  return Object.fromEntries(
    [...files].map(([path, body]) => [
      `GET ${path}`,
      () => ({ headers: FILE_HEADERS[extname(path)], body }),
    ]),
  );
}

serve({
  ...fileRoutes(),
  ...loginRoutes,
  ...checkoutRoutes,

  "GET /healthz": () => text(200, "ok"),
  "GET /size-guide": ({ voice }) => ({ body: sizeGuidePage(voice) }),
  "GET /terms": ({ voice }) => ({ body: textPage(voice, "terms") }),
  "GET /privacy": ({ voice }) => ({ body: textPage(voice, "privacy") }),

  "GET /": ({ headers, voice }) => {
    const customer = loggedIn(headers.cookie);
    if (!customer) return { body: welcomePage(voice) };
    const own = [...orders.values()].filter((order) => order.buyer === customer.id);
    return { body: homePage(voice, customer, own.reverse()) };
  },

  "POST /webhooks": ({ body, headers }) => {
    try {
      return text(200, receiveWebhook(body, headers));
    } catch (error) {
      if (error instanceof WebhookVerificationError) return text(400, error.message);
      throw error;
    }
  },
});
