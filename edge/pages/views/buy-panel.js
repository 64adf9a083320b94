// The part of a sale's page that buys: the form, then the order or the entry that came of it.
import { orderPath } from "../base/api.js";
import { Asker } from "../state/asker.js";
import { createBuyForm } from "./buy-form.js";
import { msUntil } from "../base/clock.js";
import { button, fill, h, setText } from "../base/dom.js";
import { Entering } from "../state/entering.js";
import { createEntryCard } from "./entry-card.js";
import { hasOpenLink } from "../state/link-store.js";
import { createOrderCard } from "./order-card.js";
import { whenShownAgain } from "../base/pace.js";
import { isOver } from "../state/phase.js";
import { Purchase } from "../state/purchase.js";
import { strings } from "../base/strings.js";

/** @import { Order, Sale } from "../types.js" */

/**
 * @param {Sale} sale The sale as it is at first.
 * @param {import("../state/session.js").Session} session
 * @param {() => void} refreshSale
 */
export function createBuyPanel(sale, session, refreshSale) {
  /** @type {ReturnType<typeof createOrderCard> | null} */
  let card = null;
  /** The order on show, whether bought or won by an entry. @type {Order | null} */
  let order = null;
  let earlierOrderId = "";
  /** Whether the form is open beside an entry. */
  let browsing = false;

  const buyer = session.login?.buyer;
  const asker = new Asker(report, () => sale.turnstile);
  const purchase = buyer && !sale.draw ? new Purchase(sale, buyer, asker) : null;
  const entering = buyer ? new Entering(sale, buyer, asker) : null;
  const entryCard = entering && createEntryCard(entering, session, onOrder);
  const form = createBuyForm(sale, session, asker, {
    buy: (lines) => purchase?.buy(lines),
    enter: (lines) => entering?.enter(lines),
    join: (lines) => entering?.join(lines),
  });

  const bought = h("div");
  const earlier = h("a", { class: "plain" }, strings.backToOrder);
  const check = button(strings.checkEntry, "plain", () => entering?.check());
  const again = button("", "secondary", () => {
    const entry = entering?.entry;
    if (card && order) earlierOrderId = order.id;
    // An entry that can still bring the shopper something stays in view.
    browsing =
      entry?.state === "waiting" ||
      (entry?.state === "won" && (order?.id !== entry.order_id || order.state === "held"));
    if (!browsing) entering?.forget();
    report({ kind: "idle" });
    form.focus();
  });
  const element = h(
    "div",
    { class: "buy" },
    entryCard?.element,
    bought,
    form.element,
    check,
    earlier,
    again,
  );

  /** @param {Order} current */
  function onOrder(current) {
    if (order?.id === current.id && order.state !== current.state) refreshSale();
    // With two orders on show, "Buy again" goes by the newer.
    if (!order || order.created_at <= current.created_at) order = current;
  }

  /** @param {import("../state/asker.js").Progress} next */
  function report(next) {
    const finished = form.show(next);
    if (finished) refreshSale();
    if (finished && next.kind !== "refused") browsing = false;

    card?.stop();
    card = order = null;
    if (next.kind === "won") {
      const onMissing = () => {
        purchase?.forget(next.orderId);
        report({ kind: "idle" });
      };
      card = createOrderCard(next.orderId, session, {
        order: next.order,
        sale,
        onOrder,
        onMissing,
      });
    }
    fill(bought, card?.element);
    // A purchase under way must stay in view, whatever else the buyer has.
    if (next.kind === "working" && !sale.draw) browsing = true;
    render();
    if (finished && form.element.hidden) (card ?? entryCard)?.focus();
  }

  function offersMore() {
    const entry = entering?.entry;
    if (!form.element.hidden || sale.draw || isOver(sale)) return false;
    if (!card && entry?.state !== "won")
      return entry?.state !== "waiting" || sale.items.some((item) => item.available !== 0);
    const counts = ["held", "paid", "shipped"].includes(order?.state ?? "");
    return (
      order !== null &&
      (!counts ||
        order.lines.reduce((units, line) => units + line.quantity, 0) < sale.limit_per_buyer)
    );
  }

  function render() {
    const entry = entering?.entry;
    form.element.hidden = Boolean(card || (entry && !browsing));
    form.render();
    entryCard?.render(sale);
    check.hidden = !sale.draw || !entering || Boolean(entry) || msUntil(sale.starts_at) > 0;
    earlier.hidden = !earlierOrderId || form.element.hidden;
    earlier.href = orderPath(earlierOrderId);
    again.hidden = !offersMore();
    setText(again, order ? strings.buyAgain : strings.backToSale);
  }

  if (purchase) {
    purchase.resume();
    whenShownAgain(() => purchase.resume());
  } else if (!buyer) {
    hasOpenLink(sale).then((linkKept) => {
      if (linkKept) report({ kind: "logged_out", linkKept });
    });
  }

  return {
    element,
    render,
    hasOrder: () => Boolean(card || entering?.entry),

    /** @param {Sale} current */
    update(current) {
      sale = current;
      form.update(current);
      entering?.follow(current);
    },
  };
}
