// Stands in for Cloudflare's Turnstile: the widget's script, its frame, and siteverify with
// single-use tokens.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { after } from "node:test";

const {
  DOORBUSTER_TURNSTILE_URL: url,
  DOORBUSTER_TURNSTILE_SITE_KEY: siteKey,
  DOORBUSTER_TURNSTILE_SECRET: secret,
} = process.env;
assert.ok(
  url?.startsWith("http://127.0.0.1:"),
  "The edge must have Turnstile keys and a loopback DOORBUSTER_TURNSTILE_URL. " +
    "`./dev test` sets them.",
);

/**
 * Runs in the page. A test sets `window.standIn` to steer the widget, and calls
 * `window.expireToken`.
 */
function api(home) {
  const widgets = [];
  function start({ frame, options }) {
    const query = new URLSearchParams({
      sitekey: options.sitekey,
      action: options.action ?? "",
      hostname: location.hostname,
      mode: window.standIn ?? "pass",
      run: Math.random(),
    });
    frame.src = `${home}/frame?${query}`;
    if (window.standIn === "ask") options["before-interactive-callback"]?.();
  }
  addEventListener("message", ({ source, data }) => {
    const widget = widgets.find(({ frame }) => frame.contentWindow === source);
    if (data.token) widget?.options.callback(data.token);
    else widget?.options["error-callback"](data.error);
  });
  window.turnstile = {
    render(element, options) {
      const frame = Object.assign(document.createElement("iframe"), {
        title: "Security challenge",
        width: "100%",
        height: 65,
        frameBorder: 0,
      });
      element.append(frame);
      start(widgets[widgets.push({ frame, options }) - 1]);
      return `widget-${widgets.length - 1}`;
    },
    reset: (id) => start(widgets[id.replace("widget-", "")]),
  };
  window.expireToken = () => {
    widgets[0].options["expired-callback"]();
    start(widgets[0]);
  };
}

/** By token: how it was issued, and how often siteverify has been asked about it. */
export const tokens = new Map();

/**
 * The modes: `pass`; `ask` for a click; `error`; `hang`; `bot`, whose token fails; `outage`,
 * whose token meets a 500.
 */
function frame(query) {
  const token = randomUUID();
  const mode = query.get("mode");
  tokens.set(token, {
    mode,
    checks: 0,
    action: query.get("action"),
    hostname: query.get("hostname"),
  });
  const message =
    query.get("sitekey") !== siteKey
      ? { error: "110100" }
      : mode === "error"
        ? { error: "300010" }
        : { token };
  const send = mode === "hang" ? "" : `parent.postMessage(${JSON.stringify(message)}, "*")`;
  const content =
    mode === "ask"
      ? `<button onclick='${send}'>I am human</button>`
      : `Checked<script>${send}</script>`;
  const head = '<!doctype html><html lang="en"><title>Challenge</title>';
  return `${head}<body style="background: #fafafa">${content}`;
}

function siteverify(form) {
  const refuse = (code) => ({ success: false, "error-codes": [code] });
  const token = tokens.get(form.get("response"));
  if (form.get("secret") !== secret)
    return refuse(form.get("secret") ? "invalid-input-secret" : "missing-input-secret");
  if (!token)
    return refuse(form.get("response") ? "invalid-input-response" : "missing-input-response");
  if (token.checks++) return refuse("timeout-or-duplicate");
  if (token.mode === "bot") return refuse("invalid-input-response");
  if (token.mode === "outage") return refuse("internal-error");
  return {
    success: true,
    "error-codes": [],
    challenge_ts: new Date().toISOString(),
    hostname: token.hostname,
    action: token.action,
    cdata: "",
  };
}

const server = createServer(async (request, response) => {
  const { pathname, searchParams } = new URL(request.url, url);
  const send = (status, type, body) =>
    response.writeHead(status, { "content-type": type }).end(body);
  if (pathname === "/turnstile/v0/api.js")
    return send(200, "text/javascript", `(${api})(${JSON.stringify(url)})`);
  if (pathname === "/frame") return send(200, "text/html", frame(searchParams));
  if (pathname !== "/turnstile/v0/siteverify" || request.method !== "POST")
    return send(404, "text/plain", "Not found");
  const verdict = siteverify(new URLSearchParams(await text(request)));
  send(
    verdict["error-codes"].includes("internal-error") ? 500 : 200,
    "application/json",
    JSON.stringify(verdict),
  );
});
await once(server.listen(Number(new URL(url).port), "127.0.0.1"), "listening");
after(() => server.close().closeAllConnections());
