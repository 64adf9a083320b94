// A small shop with Doorbuster in front of it. The part to copy is in doorbuster/.
import { readFileSync } from "node:fs";
import { errors } from "jose";
import { WebhookVerificationError } from "standardwebhooks";
import { loggedIn, logIn, logOut } from "./accounts.js";
import { confirmPayment } from "./doorbuster/confirm-payment.js";
import { orders, receiveWebhook } from "./doorbuster/receive-webhook.js";
import { signBuyer } from "./doorbuster/sign-buyer.js";
import { takeHandOff } from "./doorbuster/take-hand-off.js";
import { problem, serve } from "./http.js";
import * as pages from "./pages.js";
import { pictures } from "./pictures.js";

/** @import { HeldOrder } from "./doorbuster/take-hand-off.js" */
/** @import { Reply, Request } from "./http.js" */

// Like a payment provider's page, an open checkout takes money for a while after the hold has
// lapsed.
const LATE_PAYMENT_SECONDS = 30 * 60;

/** @param {number} status @param {string} body @returns {Reply} */
const text = (status, body) => ({
  status,
  headers: { "content-type": "text/plain; charset=utf-8" },
  body,
});

/** @param {string} name @param {string} type */
function file(name, type) {
  const body = readFileSync(new URL(`static/${name}`, import.meta.url), "utf8");
  return () => ({ headers: { "content-type": `${type}; charset=utf-8` }, body });
}

/**
 * @param {(request: Request, returnTo: string) => Promise<Reply>} route
 * @returns {(request: Request) => Promise<Reply>}
 */
const withReturnTo = (route) => async (request) => {
  const returnTo = request.params.get("return_to") || "/";
  if (/^\/(?![/\\])[!-~]*$/.test(returnTo)) return route(request, returnTo);
  return problem(
    400,
    "Bad link",
    "return_to must be a path on the sale's site, such as /sales/spring-drop.",
  );
};

/**
 * @param {number} graceSeconds
 * @param {(order: HeldOrder, token: string) => Promise<Reply>} route
 * @returns {(request: Request) => Promise<Reply>}
 */
const withOrder = (graceSeconds, route) => async (request) => {
  const token = request.params.get("doorbuster_order") ?? "";
  try {
    // A shop that shows addresses or saved cards must also check that `buyer` is the logged-in
    // customer.
    const { order } = await takeHandOff(token, graceSeconds);
    return route(order, token);
  } catch (error) {
    if (error instanceof errors.JWTExpired)
      return problem(410, "The time to pay is over", "Nothing was charged.");
    if (!(error instanceof errors.JOSEError)) throw error;
    return problem(
      400,
      "This checkout link is not valid",
      "Its doorbuster_order is missing or was altered.",
    );
  }
};

serve({
  "GET /healthz": () => text(200, "ok"),
  "GET /shop.css": file("shop.css", "text/css"),
  "GET /hand-over.js": file("hand-over.js", "text/javascript"),
  ...Object.fromEntries(
    ["logo", "runner", "coffee", "lamp"].map((name) => [
      `GET /${name}.svg`,
      file(`${name}.svg`, "image/svg+xml"),
    ]),
  ),
  ...Object.fromEntries(
    [...pictures].map(([path, body]) => [
      `GET ${path}`,
      () => ({ headers: { "content-type": "image/svg+xml" }, body }),
    ]),
  ),

  "GET /": ({ headers }) => {
    const customer = loggedIn(headers.cookie);
    const own = [...orders.values()].filter((order) => order.buyer === customer?.id);
    return { body: pages.homePage(customer, own.reverse()) };
  },

  // A customer who is still logged in here goes straight back. That is how the sale page renews a
  // token.
  "GET /login": withReturnTo(async ({ headers }, returnTo) => {
    const customer = loggedIn(headers.cookie);
    return {
      body: customer
        ? pages.handOverPage(await signBuyer(customer), returnTo)
        : pages.loginPage(returnTo),
    };
  }),

  "POST /login": withReturnTo(async ({ params }, returnTo) => {
    const phone = params.get("phone") ?? "";
    const login = logIn(phone, params.get("password") ?? "");
    if (!login) return { status: 403, body: pages.loginPage(returnTo, { phone }) };
    return {
      headers: { "set-cookie": login.cookie },
      body: pages.handOverPage(await signBuyer(login.customer), returnTo),
    };
  }),

  "POST /logout": ({ headers }) => ({
    status: 303,
    headers: { "set-cookie": logOut(headers.cookie), location: "/" },
  }),

  "GET /checkout": withOrder(0, async (order, token) => ({
    body: pages.checkoutPage(order, token),
  })),

  "POST /checkout": withOrder(LATE_PAYMENT_SECONDS, async (order, token) => {
    // A real shop uses its provider's id. This one follows from the order, so a form sent twice is
    // one payment.
    const payment = { payment_id: `test-${order.id}`, amount: order.total };
    try {
      return { body: pages.receiptPage(order, await confirmPayment(order.id, payment)) };
    } catch (error) {
      console.error(`Order ${order.id}: ${error}`);
      return { status: 502, body: pages.unconfirmedPage(token) };
    }
  }),

  "POST /webhooks": ({ body, headers }) => {
    try {
      return text(200, receiveWebhook(body, headers));
    } catch (error) {
      if (error instanceof WebhookVerificationError) return text(400, error.message);
      throw error;
    }
  },
});
