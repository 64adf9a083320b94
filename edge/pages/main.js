import { syncClock } from "./base/clock.js";
import { loadShop } from "./base/shop.js";
import { loadStrings } from "./base/strings.js";
import { returnFromLogin } from "./state/login-trip.js";
import { takeMailLink } from "./state/mail-link.js";
import { claimTab, followOtherTabs, loadSession } from "./state/session.js";
import { takeTicketLink } from "./state/ticket-link.js";
import { showHeader } from "./views/header.js";
import { showList } from "./views/list-page.js";
import { showLogin } from "./views/login-page.js";
import { showLogout } from "./views/logout-page.js";
import { showOrder } from "./views/order-page.js";
import { showOrders } from "./views/orders-page.js";
import { showLoading } from "./views/page.js";
import { edgeProblem, showProblem } from "./views/problem-page.js";
import { showSale } from "./views/sale-page.js";
import { showUnsubscribe } from "./views/unsubscribe-page.js";

/** @import { Session } from "./state/session.js" */

const [section, id] = location.pathname.split("/").filter(Boolean);
const isLoginPage = section === "login" && !id && !edgeProblem;
// Before any wait, so that the code is in the address bar for as short a time as can be.
const mailLink = isLoginPage ? takeMailLink() : null;
if (section === "sales") {
  takeTicketLink();
  // A link to the page that is open loads nothing.
  addEventListener("hashchange", takeTicketLink);
}

/** @param {Session} session */
function showAddressed(session) {
  if (section === "sales" && id) showSale(id, session);
  else if (edgeProblem) showProblem(edgeProblem, session);
  else if (!section) showList(session);
  else if (section === "orders" && id) showOrder(id, session);
  else if (section === "orders") showOrders(session);
  else if (isLoginPage) showLogin(session, mailLink);
  else if (section === "logout") showLogout(session);
  else if (section === "unsubscribe" && id) showUnsubscribe();
  else showProblem("not_found", session);
}

const loading = Promise.all([loadSession(loadShop()), syncClock()]);
document.querySelector(".unloaded")?.remove();
await loadStrings();
// An edge that is not set up answers none of those calls.
if (edgeProblem === "internal") showProblem(edgeProblem, { shopLoginUrl: null });
else showLoading();

const [session] = await loading;
claimTab(session);
// The login page is a part of the trip, and follows other tabs in its own way.
if (!isLoginPage) {
  await returnFromLogin(Boolean(session.login));
  followOtherTabs(session);
}
showHeader(isLoginPage ? { ...session, loginUrl: null } : session);
showAddressed(session);
