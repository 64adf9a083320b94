// One order at its own address, kept up to date.
import { getOrder, getSale } from "../base/api.js";
import { onTick } from "../base/clock.js";
import { h } from "../base/dom.js";
import { poll } from "../base/pace.js";
import { strings } from "../base/strings.js";
import { noteReturn } from "../state/confirming.js";
import { longestPollMs } from "../state/orders.js";
import { accountName } from "../state/session.js";
import { loginButton, switchAccountButton } from "./login.js";
import { createOrderCard } from "./order-card.js";
import { showConnection, showNotice, showPage } from "./page.js";
import { createReference } from "./reference.js";

/** @import { Answer, Order, Sale } from "../types.js" */
/** @import { Session } from "../state/session.js" */

/**
 * The edge does not say whether another account has the order, so the page names this one.
 * @param {Session} session
 * @param {string} [reference]
 */
function showMissing(session, reference) {
  const name = session.login && h("strong", {}, h("bdi", {}, accountName(session.login)));
  const ways = h(
    "div",
    { class: "stack centred" },
    h("p", {}, strings.loggedInAs, " ", name),
    switchAccountButton(session),
    h("a", { class: "button secondary", href: "/orders" }, strings.myOrders),
    createReference(reference).element,
  );
  showNotice(strings.noOrder, strings.noOrderDetail, ways);
}

/** @param {string} id @param {Session} session */
export function showOrder(id, session) {
  noteReturn(id);
  const askToLogIn = () =>
    showNotice(strings.logInForOrders, null, loginButton(session, strings.logIn));
  if (!session.login) return askToLogIn();

  /** @type {Order | null} */
  let order = null;
  /** For its title and pictures. An order outlives its sale. @type {Sale | undefined} */
  let sale;
  let isSaleAsked = false;
  let isLoggedOut = false;

  const card = createOrderCard({ onOrder: take, onDoubt: () => polling.hurry() });
  const login = h("div", {}, loginButton(session, strings.logInForOrders));
  const panel = h("section", { class: "card panel" }, card.element, login);
  const page = h("div", { class: "narrow" }, h("h1", {}, strings.order), panel);

  function render() {
    if (!order) return;
    login.hidden = !isLoggedOut;
    card.render({ order, sale, isLoggedOut });
    if (!page.isConnected) showPage(strings.order, page);
  }

  /** @param {Order} current */
  function take(current) {
    // A poll that left before a cancel may come back after it.
    if (!order || current.version >= order.version) order = current;
    if (!isSaleAsked) loadSale(current.sale);
    render();
  }

  /** @param {string} saleId */
  async function loadSale(saleId) {
    isSaleAsked = true;
    const answer = await getSale(saleId);
    isSaleAsked = answer.kind !== "undecided";
    if (answer.kind === "ok") sale = answer.body;
  }

  /** @param {Answer<Order>} answer */
  function show(answer) {
    showConnection(answer.kind !== "undecided" || !order);
    if (answer.kind === "undecided") return;
    isLoggedOut = answer.kind === "refused" && answer.problem.code === "unauthorized";
    if (answer.kind === "ok") return take(answer.body);
    if (isLoggedOut) return order ? render() : askToLogIn();

    polling.stop();
    order = null;
    showMissing(session, answer.problem.reference);
  }

  const polling = poll(
    () => getOrder(id),
    show,
    () => (order ? longestPollMs(isLoggedOut ? [] : [order]) : 10_000),
  );
  onTick(render);
}
