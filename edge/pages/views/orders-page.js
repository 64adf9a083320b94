// A buyer's orders, and their entries in draws and waitlists.
import { call, getSale, orderPath, salePath } from "../base/api.js";
import { button, fill, h, setText } from "../base/dom.js";
import { count, dateTime, money } from "../base/format.js";
import { read } from "../base/pace.js";
import { strings } from "../base/strings.js";
import { entryBadge, receiptOffer } from "./entry-card.js";
import { loginButton } from "./login.js";
import { parcel, refundText } from "./order-aftermath.js";
import { stateBadge } from "./order-card.js";
import { loading, showNotice, showPage } from "./page.js";
import { lineText, testBadge } from "./parts.js";
import { refusalText } from "./reasons.js";

/** @import { Answer, Entry, Order, Sale } from "../types.js" */
/** @import { Child } from "../base/dom.js" */

const PAGE_SIZE = 20;

/** @type {Map<string, Promise<Answer<Sale>>>} */
const sales = new Map();

/** A wholly refunded order says so in its badge. @param {Order} order @param {Sale} [sale] */
function refundLines(order, sale) {
  if (order.state === "refunded") return [];
  return (order.refunds ?? []).map((refund) =>
    h(
      "p",
      { class: "spread" },
      h("bdi", {}, refundText(refund, order, sale)),
      order.checkout !== "none" && money(refund.amount, order),
    ),
  );
}

/**
 * @param {Order | Entry} subject
 * @param {string} href
 * @param {Child} state
 * @param {Child} figure
 * @param {Child} [action]
 */
function row(subject, href, state, figure, action) {
  const link = h("a", { class: "cover", href });
  const lines = h("p", { dir: "auto" });
  const refunds = h("div", { class: "muted" });
  /** @param {Sale} [sale] */
  const name = (sale) => {
    setText(link, sale?.title ?? subject.sale);
    setText(lines, subject.lines.map((line) => lineText(line, sale)).join(" + "));
    if ("total" in subject) fill(refunds, ...refundLines(subject, sale));
  };
  name();
  if (!sales.has(subject.sale)) sales.set(subject.sale, getSale(subject.sale));
  sales.get(subject.sale)?.then((answer) => {
    if (answer.kind === "ok") name(answer.body);
  });

  return h(
    "li",
    { class: "card" },
    h("div", { class: "badges" }, state, testBadge(subject)),
    h("h3", { dir: "auto" }, link),
    lines,
    h(
      "p",
      { class: "spread" },
      h("span", { class: "muted" }, dateTime(subject.created_at)),
      h("strong", {}, figure),
    ),
    refunds,
    action,
  );
}

/** @param {import("../state/session.js").Session} session */
export async function showOrders(session) {
  const askToLogIn = () =>
    showNotice(strings.logInForOrders, null, loginButton(session, strings.logIn));
  if (!session.login) return askToLogIn();

  /** @param {Order} order */
  const orderRow = (order) =>
    order.state !== "rejected" &&
    row(
      order,
      orderPath(order.id),
      stateBadge(order),
      money(order.charged ?? order.total, order),
      parcel(order),
    );

  /** @param {Entry} entry */
  function entryRow(entry) {
    return row(
      entry,
      salePath(entry.sale),
      entryBadge(entry),
      entry.place !== null && strings.placeOf(count(entry.place)),
      receiptOffer(entry),
    );
  }

  /** @param {"orders" | "entries"} kind @param {(subject: any) => HTMLElement | false} toRow */
  function section(kind, toRow) {
    /** @type {string | null} */
    let cursor = null;
    const list = h("ul", { class: kind });
    const older = button(strings.lists[kind].older, "secondary", load);
    const message = h("p", { class: "message bad", role: "status" });
    const element = h(
      "section",
      { hidden: "" },
      h("h2", {}, strings.lists[kind].title),
      list,
      older,
      message,
    );

    async function load() {
      older.disabled = true;
      const query = new URLSearchParams({ limit: String(PAGE_SIZE), ...(cursor && { cursor }) });
      const path = `/api/${kind}?${query}`;
      // The first page is asked for until it comes. A later one has its button.
      const answer = await (cursor ? call("GET", path) : read(path));
      older.disabled = false;
      setText(message, answer.kind === "undecided" ? strings.noAnswer : "");
      if (answer.kind === "undecided") return;
      if (answer.kind === "refused") {
        return answer.problem.code === "unauthorized"
          ? askToLogIn()
          : showNotice(strings.failed, refusalText(answer.problem));
      }
      /** @type {HTMLElement[]} */
      const rows = answer.body[kind].map(toRow).filter(Boolean);
      list.append(...rows);
      if (cursor) rows[0]?.querySelector("a")?.focus();
      cursor = answer.body.next_cursor;
      older.hidden = !cursor;
      element.hidden = !cursor && !list.hasChildNodes();
    }
    return { element, loaded: load() };
  }

  const sections = [section("orders", orderRow), section("entries", entryRow)];
  const waiting = loading();
  showPage(
    strings.myOrders,
    h(
      "div",
      { class: "narrow" },
      h("h1", {}, strings.myOrders),
      ...sections.map(({ element }) => element),
      waiting,
    ),
  );
  await Promise.all(sections.map(({ loaded }) => loaded));
  if (waiting.isConnected && sections.every(({ element }) => element.hidden))
    showNotice(strings.noOrders, strings.noOrdersDetail);
  waiting.remove();
}
