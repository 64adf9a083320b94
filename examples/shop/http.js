// What a web framework would do: routing, bounded bodies, headers and errors.
import { createServer } from "node:http";
import { voiceFor } from "./language.js";
import { problemPage } from "./pages/layout.js";
import { settings } from "./settings.js";

/** @import { Voice } from "./language.js" */
/**
 * @typedef {object} Request
 * @property {URLSearchParams} params
 * @property {Record<string, string>} headers
 * @property {Buffer} body
 * @property {Voice} voice
 */
/**
 * @typedef {{status?: number, headers?: Record<string, string>, body?: string}} Reply
 * @typedef {Record<string, (request: Request) => Reply | Promise<Reply>>} Routes
 */

// The largest body is a `sale.settled` webhook, which lists every item of a sale.
const MAX_BODY_BYTES = 4 * 1024 * 1024;

const HEADERS = {
  "content-type": "text/html; charset=utf-8",
  // Back must ask again: the order may have changed, or the shopper logged out.
  "cache-control": "no-store",
  "x-content-type-options": "nosniff",
  // Keeps order tokens out of Referer. With `no-referrer`, forms would send `Origin: null`, which
  // the edge refuses.
  "referrer-policy": "strict-origin",
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; " +
    `base-uri 'none'; form-action 'self' ${settings.edgeUrl.origin}; frame-ancestors 'none'`,
};

/**
 * @param {Voice} voice
 * @param {number} status
 * @param {Parameters<typeof problemPage>[1]} name
 * @param {Record<string, string | number>} [values]
 * @returns {Reply}
 */
export const problem = (voice, status, name, values) => ({
  status,
  body: problemPage(voice, name, values),
});

/** @param {string} location @param {Record<string, string>} [headers] @returns {Reply} */
export const redirect = (location, headers) => ({ status: 303, headers: { ...headers, location } });

/**
 * @param {Routes} routes
 * @param {import("node:http").IncomingMessage} incoming
 * @param {Voice} voice
 * @returns {Promise<Reply>}
 */
async function answer(routes, incoming, voice) {
  const url = URL.parse(incoming.url ?? "", settings.shopUrl.href);
  const route = url && routes[`${incoming.method} ${url.pathname}`];
  if (!route) return problem(voice, 404, "notFound");

  const headers = /** @type {Record<string, string>} */ (incoming.headers);
  const posted = incoming.method === "POST";
  if (posted && headers.origin && headers.origin !== settings.shopUrl.origin) {
    return problem(voice, 403, "foreignForm", { origin: settings.shopUrl.origin });
  }

  const chunks = [];
  let size = 0;
  for await (const chunk of incoming) {
    size += chunk.length;
    if (size <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  if (size > MAX_BODY_BYTES) return problem(voice, 413, "tooLarge", { bytes: MAX_BODY_BYTES });

  const body = Buffer.concat(chunks);
  return route({
    params: posted ? new URLSearchParams(body.toString()) : url.searchParams,
    headers,
    body,
    voice,
  });
}

/** @param {Routes} routes Keyed by method and path, such as `GET /login`. */
export function serve(routes) {
  const { hostname, port, origin } = settings.shopUrl;
  const server = createServer({ requestTimeout: 10_000 }, async (incoming, outgoing) => {
    const voice = voiceFor(incoming.headers["accept-language"]);
    const reply = await answer(routes, incoming, voice).catch((error) => {
      console.error(error);
      return problem(voice, 500, "fault");
    });
    outgoing.writeHead(reply.status ?? 200, { ...HEADERS, ...reply.headers }).end(reply.body);
  });
  server.on("error", (error) => {
    console.error(
      `The demo shop cannot listen on DOORBUSTER_SHOP_URL (${origin}): ${error.message}`,
    );
    process.exit(1);
  });
  server.listen(Number(port || 80), hostname.replace(/[[\]]/g, ""), () =>
    console.log(`The demo shop is at ${origin}`),
  );
}
