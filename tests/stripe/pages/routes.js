// What a browser asks the stand-in for.
import { html } from "../../../examples/shop/pages/html.js";
import { invalidRequest, Refusal } from "../errors.js";
import { match, redirect } from "../http.js";
import { createRefund } from "../refunds.js";
import { paySession } from "../sessions.js";
import { checkoutPage, payerOf } from "./checkout.js";
import { dashboardPage } from "./dashboard.js";
import { page } from "./layout.js";

/** @import { Account } from "../account.js" */
/** @import { Answer, Request } from "../http.js" */

/** @type {Record<string, (account: Account, id: string, form: URLSearchParams) => Answer>} */
const PAGES = {
  "GET /": dashboardPage,
  "POST /payments/{id}/refund"(account, id) {
    createRefund(account, { payment_intent: id });
    return redirect("/");
  },
  "GET /pay/{id}": (account, id) => checkoutPage(account.checkout(id)),
  "POST /pay/{id}"(account, id, form) {
    const checkout = account.checkout(id);
    try {
      return redirect(new URL(paySession(account, checkout, payerOf(form))).href);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return checkoutPage(checkout, form, error);
    }
  },
};

/** @param {Account} account @param {Request} request */
export function answerPage(account, request) {
  try {
    const found = match(PAGES, request);
    if (!found) throw invalidRequest(404, "There is no such page.");
    return PAGES[found.name](account, found.id, new URLSearchParams(request.body));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return page(error.status, "That did not work", html`<p>${error.message}</p>`);
  }
}
