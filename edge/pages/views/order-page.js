import { h } from "../base/dom.js";
import { createOrderCard } from "./order-card.js";
import { showNotice, showPage } from "./parts.js";
import { loginButton } from "../state/session.js";
import { strings } from "../base/strings.js";

/** @param {string} id @param {import("../state/session.js").Session} session */
export function showOrder(id, session) {
  if (!session.login)
    return showNotice(strings.logInForOrders, null, loginButton(session, strings.logIn));

  const card = createOrderCard(id, session, {
    onMissing() {
      card.stop();
      showNotice(
        strings.noOrder,
        strings.noOrderDetail,
        h("a", { class: "button secondary", href: "/orders" }, strings.myOrders),
      );
    },
  });
  showPage(
    strings.order,
    h(
      "div",
      { class: "narrow" },
      h("h1", {}, strings.order),
      h("section", { class: "card panel" }, card.element),
    ),
  );
}
