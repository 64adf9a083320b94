// The routes that log a customer in and out. The sale page sends `return_to` to both.
import { loggedIn, logIn, logOut } from "./accounts.js";
import { signBuyer } from "./doorbuster/sign-buyer.js";
import { problem, redirect } from "./http.js";
import { handOverPage, loginPage } from "./pages/account.js";
import { atEdge } from "./pages/layout.js";

/** @import { Reply, Request, Routes } from "./http.js" */

/**
 * Browsers read `//host` and `/\host` as another site.
 * @param {(request: Request, returnTo: string) => Promise<Reply>} route
 * @returns {(request: Request) => Promise<Reply>}
 */
const withReturnTo = (route) => async (request) => {
  const returnTo = request.params.get("return_to") || "/";
  if (/^\/(?![/\\])[!-~]{0,1999}$/.test(returnTo)) return route(request, returnTo);
  return problem(request.voice, 400, "badReturn");
};

const backToSale = withReturnTo(async (_, returnTo) => redirect(atEdge(returnTo).href));

/** @type {Routes} */
export const loginRoutes = {
  // A customer who is still logged in here goes straight back. That is how the sale page renews a
  // token.
  "GET /login": withReturnTo(async ({ headers, voice }, returnTo) => {
    const customer = loggedIn(headers.cookie);
    if (!customer) return { body: loginPage(voice, returnTo) };
    return { body: handOverPage(voice, await signBuyer(customer), returnTo) };
  }),

  "POST /login": withReturnTo(async ({ params, voice }, returnTo) => {
    const phone = params.get("phone") ?? "";
    const login = logIn(phone, params.get("password") ?? "");
    if (!login) return { status: 403, body: loginPage(voice, returnTo, { phone }) };
    return {
      headers: { "set-cookie": login.cookie },
      body: handOverPage(voice, await signBuyer(login.customer), returnTo),
    };
  }),

  // DOORBUSTER_LOGOUT_URL. The login ends even if `return_to` is bad.
  "GET /logout": async (request) => {
    const cookie = logOut(request.headers.cookie);
    const reply = await backToSale(request);
    return { ...reply, headers: { ...reply.headers, "set-cookie": cookie } };
  },

  // The shop's own button. The sale's site then ends its login too.
  "POST /logout": ({ headers }) =>
    redirect(atEdge("/logout").href, { "set-cookie": logOut(headers.cookie) }),
};
