// The checkout's routes. The hand-off only names the order: what may be done with it is asked of
// Doorbuster each time, since it can be paid, cancelled or extended after the link was made.
import { setTimeout as sleep } from "node:timers/promises";
import { errors } from "jose";
import { mayCheckOut } from "./accounts.js";
import { readOrder } from "./doorbuster/read-order.js";
import { takeHandOff } from "./doorbuster/take-hand-off.js";
import { problem, redirect } from "./http.js";
import * as pages from "./pages/checkout.js";
import { pay, payments } from "./payments.js";

/** @import { Order } from "./doorbuster/read-order.js" */
/** @import { HeldOrder } from "./doorbuster/take-hand-off.js" */
/** @import { Reply, Request, Routes } from "./http.js" */

/** For how long after its first time to pay a link still shows its order. */
const LINK_GRACE_SECONDS = 90 * 86_400;
/** Like a provider's page, a checkout that is open takes money for a while after the hold. */
const LATE_PAYMENT_MS = 30 * 60_000;
/** How long a shopper waits for a confirmation. It goes on without them. */
const CONFIRMATION_WAIT_MS = 5000;

/**
 * @param {(request: Request, handedOff: HeldOrder, token: string) => Promise<Reply>} route
 * @returns {(request: Request) => Promise<Reply>}
 */
const withHandOff = (route) => async (request) => {
  const { params, headers, voice } = request;
  const token = params.get("doorbuster_order") ?? "";
  try {
    const { buyer, order } = await takeHandOff(token, LINK_GRACE_SECONDS);
    if (mayCheckOut(headers.cookie, buyer)) return route(request, order, token);
    return { status: 403, body: pages.notYoursPage(voice, order) };
  } catch (error) {
    if (error instanceof errors.JWTExpired) return problem(voice, 410, "oldLink");
    if (error instanceof errors.JOSEError) return problem(voice, 400, "badLink");
    throw error;
  }
};

/** @param {HeldOrder} handedOff @returns {Promise<Order | "deleted" | "unknown">} */
async function lookUp({ id }) {
  try {
    return (await readOrder(id)) ?? "deleted";
  } catch (error) {
    console.error(`Order ${id}: ${error}`);
    return "unknown";
  }
}

/** @param {Order} order */
const takesMoney = ({ state, pay_by }) =>
  state === "held" || (state === "expired" && Date.now() < Date.parse(pay_by) + LATE_PAYMENT_MS);

/** @type {Routes} */
export const checkoutRoutes = {
  "GET /checkout": withHandOff(async ({ params, voice }, handedOff, token) => {
    const order = await lookUp(handedOff);
    if (order === "deleted") return problem(voice, 404, "deletedOrder");

    const payment = payments.get(handedOff.id);
    if (order === "unknown") {
      const page = payment && !payment.isConfirmed ? pages.unconfirmedPage : pages.uncheckedPage;
      return { status: 503, body: page(voice, handedOff, token) };
    }
    if (payment && !order.payments.some(({ payment_id }) => payment_id === payment.id)) {
      return { status: 202, body: pages.unconfirmedPage(voice, order, token) };
    }
    if (order.state === "held") {
      return { body: pages.payPage(voice, order, token, params.has("retry")) };
    }
    return { status: order.payments.length > 0 ? 200 : 410, body: pages.outcomePage(voice, order) };
  }),

  // It always ends in a redirect, so that Reload and Back never send the form again.
  "POST /checkout": withHandOff(async (_, handedOff, token) => {
    const checkout = `/checkout?${new URLSearchParams({ doorbuster_order: token })}`;
    // Money that was taken is reported whatever has become of the order since.
    if (!payments.has(handedOff.id)) {
      const order = await lookUp(handedOff);
      if (order === "unknown") return redirect(`${checkout}&retry`);
      if (order === "deleted" || !takesMoney(order)) return redirect(checkout);
    }
    await Promise.race([pay(handedOff), sleep(CONFIRMATION_WAIT_MS)]);
    return redirect(checkout);
  }),
};
