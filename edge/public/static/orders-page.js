import { getSale, orderPath } from "./api.js";
import { button, h, setText } from "./dom.js";
import { dateTime, money } from "./format.js";
import { lineText, stateBadge } from "./order-card.js";
import { read } from "./pace.js";
import { refusalText, showNotice, showPage, testBadge } from "./parts.js";
import { loginButton } from "./session.js";
import { strings } from "./strings.js";

/** @import { Answer, Order, Sale } from "./api.js" */

const PAGE_SIZE = 20;

/** @type {Map<string, Promise<Answer<Sale>>>} */
const sales = new Map();

/** @param {Order} order */
function row(order) {
  const link = h("a", { class: "cover", href: orderPath(order.id) });
  const lines = h("p", { dir: "auto" });
  /** @param {Sale} [sale] */
  const name = (sale) => {
    setText(link, sale?.title ?? order.sale);
    setText(lines, order.lines.map((line) => lineText(line, sale)).join(", "));
  };
  name();
  if (!sales.has(order.sale)) sales.set(order.sale, getSale(order.sale));
  sales.get(order.sale)?.then((answer) => answer.kind === "ok" && name(answer.body));

  return h(
    "li",
    { class: "card" },
    h("div", { class: "badges" }, stateBadge(order), testBadge(order)),
    h("h2", { dir: "auto" }, link),
    lines,
    h("p", { class: "spread" }, h("span", { class: "muted" }, dateTime(order.created_at)), h("strong", {}, money(order.total, order))),
  );
}

/** @param {import("./session.js").Session} session */
export function showOrders(session) {
  const askToLogIn = () => showNotice(strings.logInForOrders, null, loginButton(session, strings.logIn));
  if (!session.login) return askToLogIn();

  /** @type {string | null} */
  let cursor = null;
  const list = h("ul", { class: "orders" });
  const older = button(strings.loading, "secondary", load);
  showPage(strings.myOrders, h("div", { class: "narrow" }, h("h1", {}, strings.myOrders), list, older));

  async function load() {
    older.disabled = true;
    const answer = await read(`/api/orders?${new URLSearchParams({ limit: String(PAGE_SIZE), ...(cursor && { cursor }) })}`);
    if (answer.kind === "refused") {
      return answer.problem.code === "unauthorized" ? askToLogIn() : showNotice(strings.failed, refusalText(answer.problem));
    }
    /** @type {Order[]} */
    const orders = answer.body.orders;
    const rows = orders.filter((order) => order.state !== "rejected").map(row);
    if (cursor) queueMicrotask(() => rows[0]?.querySelector("a")?.focus());
    list.append(...rows);

    cursor = answer.body.next_cursor;
    if (!cursor && !list.hasChildNodes()) return showNotice(strings.noOrders, strings.noOrdersDetail);
    setText(older, strings.olderOrders);
    older.disabled = false;
    older.hidden = !cursor;
  }
  load();
}
