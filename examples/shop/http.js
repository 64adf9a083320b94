// What a web framework would do: routing, bounded bodies, headers and errors.
import { createServer } from "node:http";
import { problemPage } from "./pages.js";
import { settings } from "./settings.js";

/**
 * @typedef {{params: URLSearchParams, headers: Record<string, string>, body: Buffer}} Request
 * @typedef {{status?: number, headers?: Record<string, string>, body?: string}} Reply
 * @typedef {Record<string, (request: Request) => Reply | Promise<Reply>>} Routes
 */

// The largest body is a `sale.settled` webhook, which lists every item of a sale.
const MAX_BODY_BYTES = 4 * 1024 * 1024;

const HEADERS = {
  "content-type": "text/html; charset=utf-8",
  "cache-control": "no-store",
  "x-content-type-options": "nosniff",
  // Keeps order tokens out of Referer. With `no-referrer`, forms would send `Origin: null`, which
  // the edge refuses.
  "referrer-policy": "strict-origin",
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; base-uri 'none'; " +
    `form-action 'self' ${settings.edgeUrl.origin}; frame-ancestors 'none'`,
};

/** @param {number} status @param {string} title @param {string} detail @returns {Reply} */
export const problem = (status, title, detail) => ({ status, body: problemPage(title, detail) });

/**
 * @param {Routes} routes
 * @param {import("node:http").IncomingMessage} incoming
 * @returns {Promise<Reply>}
 */
async function answer(routes, incoming) {
  const url = URL.parse(incoming.url ?? "", settings.shopUrl.href);
  const route = url && routes[`${incoming.method} ${url.pathname}`];
  if (!route) return problem(404, "Not found", "The shop has no such page.");

  const headers = /** @type {Record<string, string>} */ (incoming.headers);
  const posted = incoming.method === "POST";
  if (posted && headers.origin && headers.origin !== settings.shopUrl.origin) {
    return problem(403, "Refused", `Forms are taken only from ${settings.shopUrl.origin}.`);
  }

  const chunks = [];
  let size = 0;
  for await (const chunk of incoming) {
    size += chunk.length;
    if (size <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  if (size > MAX_BODY_BYTES)
    return problem(413, "Too large", `A body may have ${MAX_BODY_BYTES} bytes at most.`);

  const body = Buffer.concat(chunks);
  return route({
    params: posted ? new URLSearchParams(body.toString()) : url.searchParams,
    headers,
    body,
  });
}

/** @param {Routes} routes Keyed by method and path, such as `GET /login`. */
export function serve(routes) {
  const { hostname, port, origin } = settings.shopUrl;
  const server = createServer({ requestTimeout: 10_000 }, async (incoming, outgoing) => {
    const reply = await answer(routes, incoming).catch((error) => {
      console.error(error);
      return problem(500, "Something went wrong", "The shop's log has the cause.");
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
