import { syncClock } from "./clock.js";
import { showHeader } from "./header.js";
import { showList } from "./list-page.js";
import { showOrder } from "./order-page.js";
import { showOrders } from "./orders-page.js";
import { showConnection, showLoading, showNotice } from "./parts.js";
import { showSale } from "./sale-page.js";
import { followOtherTabs, loadSession } from "./session.js";
import { loadShop } from "./shop.js";
import { loadStrings, strings } from "./strings.js";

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
