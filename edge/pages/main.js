import { syncClock } from "./base/clock.js";
import { showHeader } from "./views/header.js";
import { showList } from "./views/list-page.js";
import { showOrder } from "./views/order-page.js";
import { showOrders } from "./views/orders-page.js";
import { showConnection, showLoading, showNotice } from "./views/parts.js";
import { showSale } from "./views/sale-page.js";
import { followOtherTabs, loadSession } from "./state/session.js";
import { loadShop } from "./base/shop.js";
import { loadStrings, strings } from "./base/strings.js";

const loading = Promise.all([loadSession(), loadShop(), syncClock()]);
await loadStrings();
showLoading();
const slow = setTimeout(showConnection, 4000, false);
const [session] = await loading;
clearTimeout(slow);
showConnection(true);
followOtherTabs(session);
showHeader(session);

const [section, id] = location.pathname.split("/").filter(Boolean);
if (!section) showList(session);
else if (section === "sales" && id) showSale(id, session);
else if (section === "orders" && id) showOrder(id, session);
else if (section === "orders") showOrders(session);
else showNotice(strings.noPage);
