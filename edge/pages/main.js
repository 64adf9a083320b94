import { syncClock } from "./base/clock.js";
import { loadShop } from "./base/shop.js";
import { loadStrings } from "./base/strings.js";
import { returnFromLogin } from "./state/login-trip.js";
import { claimTab, followOtherTabs, loadSession } from "./state/session.js";
import { showHeader } from "./views/header.js";
import { showList } from "./views/list-page.js";
import { showLogout } from "./views/logout-page.js";
import { showOrder } from "./views/order-page.js";
import { showOrders } from "./views/orders-page.js";
import { showLoading } from "./views/page.js";
import { edgeProblem, showProblem } from "./views/problem-page.js";
import { showSale } from "./views/sale-page.js";

/** @import { Session } from "./state/session.js" */

/** @param {Session} session */
function showAddressed(session) {
  const [section, id] = location.pathname.split("/").filter(Boolean);
  if (section === "sales" && id) showSale(id, session);
  else if (edgeProblem) showProblem(edgeProblem, session);
  else if (!section) showList(session);
  else if (section === "orders" && id) showOrder(id, session);
  else if (section === "orders") showOrders(session);
  else if (section === "logout") showLogout(session);
  else showProblem("not_found", session);
}

const loading = Promise.all([loadSession(), loadShop(), syncClock()]);
document.querySelector(".unloaded")?.remove();
await loadStrings();
// An edge that is not set up answers none of those calls.
if (edgeProblem === "internal") showProblem(edgeProblem, { login: null, loginUrl: null });
else showLoading();

const [session] = await loading;
claimTab(session);
await returnFromLogin(Boolean(session.login));
followOtherTabs(session);
showHeader(session);
showAddressed(session);
