// A stand-in for Stripe, on loopback and in memory. docs/development.md says what it is held to.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { Account } from "./account.js";
import { Api } from "./api.js";
import { answerControl } from "./controls.js";
import { json, refused } from "./http.js";
import { answerPage } from "./pages/routes.js";
import { loadShapes } from "./shapes.js";

/** @import { Request } from "./http.js" */

/** @param {{key: string, webhookSecret: string, webhookUrl?: string, port?: number}} settings */
export async function startStandIn({ port = 0, ...settings }) {
  const account = new Account(settings);
  const api = new Api(account, await loadShapes());

  /** @param {Request} request */
  async function answer(request) {
    if (request.path.startsWith("/v1/")) return api.answer(request);
    if (request.path.startsWith("/stand-in/")) return answerControl(account, api, request);
    if (request.path === "/healthz") return json(200, {});
    return answerPage(account, request);
  }

  const server = createServer(async (incoming, outgoing) => {
    try {
      const url = new URL(incoming.url ?? "/", account.url);
      const answered = await answer({
        method: incoming.method ?? "GET",
        path: url.pathname,
        query: url.search.slice(1),
        headers: incoming.headers,
        closed: new Promise((resolve) => outgoing.once("close", resolve)),
        body: await text(incoming),
      }).catch(refused);
      if (answered) outgoing.writeHead(answered.status, answered.headers).end(answered.body);
      else outgoing.destroy();
    } catch (error) {
      console.error(error);
      outgoing.writeHead(500).end("The stand-in has a bug. See its log.");
    }
  });
  // Longer than a client keeps an idle connection, so that only a fault closes one under a request.
  server.keepAliveTimeout = 300_000;
  await once(server.listen(port, "127.0.0.1"), "listening");
  const address = /** @type {import("node:net").AddressInfo} */ (server.address());
  account.url = `http://127.0.0.1:${address.port}`;

  return {
    url: account.url,
    stop() {
      account.reports.stop();
      server.close();
      server.closeAllConnections();
    },
  };
}
