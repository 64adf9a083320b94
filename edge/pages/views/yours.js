// What the shopper has in a sale, as cards. It shows the standing, and knows nothing else.
import { orderPath } from "../base/api.js";
import { h, region } from "../base/dom.js";
import { strings } from "../base/strings.js";
import { confirmationOf } from "../state/confirming.js";
import { counts } from "../state/orders.js";
import { createEntryCard } from "./entry-card.js";
import { createOrderCard } from "./order-card.js";
import { choiceText } from "./reasons.js";

/** @import { Order, Sale } from "../types.js" */
/** @import { Standing } from "../state/standing.js" */

/**
 * The orders that deserve a card: those that ask something of the shopper, and the newest. One that
 * holds nothing gives way to anything newer.
 * @param {Standing} standing
 */
function ordersToShow({ orders, entry }) {
  const newest = orders.at(0);
  const isOutdated =
    newest &&
    entry &&
    !counts(newest) &&
    Date.parse(entry.created_at) > Date.parse(newest.created_at);
  return orders.filter(
    (order) =>
      order.state === "held" || order.state === "refund_due" || (order === newest && !isOutdated),
  );
}

/** An entry that is over gives way to a newer order. @param {Standing} standing */
function entryToShow({ orders, entry }) {
  if (!entry || entry.receipt || entry.state === "waiting") return entry;
  const isOutdated =
    orders.length && Date.parse(orders[0].created_at) > Date.parse(entry.created_at);
  return isOutdated || entry.state === "won" ? null : entry;
}

/**
 * @param {Standing} standing
 * @param {import("../state/entering.js").Entering} entering
 */
export function createYours(standing, entering) {
  /** @type {Map<string, ReturnType<typeof createOrderCard>>} */
  const cards = new Map();
  const entryCard = createEntryCard(entering);
  const orders = h("div", { class: "stack" });
  const links = h("div", { class: "stack links" });
  const updateOrders = region(orders);
  const updateLinks = region(links);
  /** @type {Order[]} */
  let shown = [];

  /** @param {Order} order */
  function cardOf({ id }) {
    const card =
      cards.get(id) ??
      createOrderCard({
        onOrder: (order) => standing.takeOrder(order),
        onDoubt: () => standing.check(),
      });
    cards.set(id, card);
    return card;
  }

  /** @param {Order} order @param {Sale} sale */
  function wonTitle(order, sale) {
    if (order.id !== standing.entry?.order_id) return undefined;
    return sale.draw ? strings.entry.wonDraw : strings.entry.offered;
  }

  /** The ways to the live orders that have no card. @param {Sale} sale */
  function renderLinks(sale) {
    const rest = standing.orders.filter((order) => counts(order) && !shown.includes(order));
    const toPay = rest.filter((order) => order.state === "held" && !confirmationOf(order));
    const labels = toPay.map(({ lines }) => strings.stillToPay(choiceText(lines, sale)));
    updateLinks([labels, rest.map(({ id }) => id)], () => [
      ...toPay.map(({ id }, index) =>
        h("a", { class: "note bad", href: orderPath(id) }, labels[index]),
      ),
      rest.length > toPay.length &&
        h("a", { class: "plain", href: "/orders" }, strings.earlierOrders),
    ]);
  }

  return {
    element: h("div", { class: "stack cards" }, orders, entryCard.element, links),
    focus: () => (shown.length ? cardOf(shown[0]) : entryCard).focus(),

    /** Changes when there is something new to show, and not when what was shown only changes. */
    get newest() {
      return `${standing.orders.at(0)?.id} ${standing.entry?.id}`;
    },

    /**
     * @param {Sale} sale
     * @param {boolean} isBrowsing Then only a place in the queue keeps its card.
     */
    render(sale, isBrowsing) {
      const isLoggedOut = standing.status === "logged_out";
      shown = isBrowsing ? [] : ordersToShow(standing);
      updateOrders(
        shown.map(({ id }) => id),
        () => shown.map((order) => cardOf(order).element),
      );
      for (const order of shown) {
        const title = wonTitle(order, sale);
        cardOf(order).render({ order, sale, isLoggedOut, wonTitle: title, onSalePage: true });
      }
      const entry = entryToShow(standing);
      entryCard.render(isBrowsing && entry?.state !== "waiting" ? null : entry, sale, isLoggedOut);
      renderLinks(sale);
    },
  };
}
