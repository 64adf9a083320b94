import { syncClock } from "./clock.js";
import { showHeader } from "./header.js";
import { showList } from "./list-page.js";
import { showOrder } from "./order-page.js";
import { showOrders } from "./orders-page.js";
import { showNotice } from "./parts.js";
import { showSale } from "./sale-page.js";
import { followOtherTabs, loadSession } from "./session.js";
import { strings } from "./strings.js";

document.documentElement.lang = strings.language;

const session = loadSession();
session.then(followOtherTabs);
showHeader(session);
await syncClock();

const [section, id] = location.pathname.split("/").filter(Boolean);
if (!section) showList();
else if (section === "sales" && id) showSale(id, await session);
else if (section === "orders" && id) showOrder(id, await session);
else if (section === "orders") showOrders(await session);
else showNotice(strings.noPage);
