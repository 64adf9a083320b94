// The button that leads to Stripe's page, with the reason if it does not.
import { h, setText } from "../base/dom.js";
import { money } from "../base/format.js";
import { strings } from "../base/strings.js";
import { confirmationOf } from "../state/confirming.js";
import { Paying } from "../state/paying.js";
import { refusalText, sentences } from "./reasons.js";
import { createReference } from "./reference.js";

/** @import { Order, Sale } from "../types.js" */

/** @param {Paying} paying */
function messageOf({ obstacle, refusal, isWorking }) {
  const words = strings.paying;
  if (refusal) return refusal.code === "wrong_state" ? words.changed : refusalText(refusal);
  if (!obstacle) return "";
  return sentences(words.obstacles[obstacle], isWorking ? words.keepsTrying : words.tryLater);
}

/** @param {Order} order @param {Sale | undefined} sale */
function payLabel(order, sale) {
  const total = money(order.total, order);
  const rates = sale?.shipping?.rates ?? [];
  const costsMore = rates.length > 0 && rates.every(({ price }) => price > 0);
  return costsMore ? strings.paying.plusShipping(total) : strings.pay(total);
}

/** @param {() => void} onDoubt */
export function createPayButton(onDoubt) {
  const paying = new Paying(onDoubt);
  let orderId = "";
  const label = h("span");
  const pay = h("button", { type: "button" }, label);
  const message = h("p", { class: "message bad", role: "status" });
  const reference = createReference();
  const hint = h("p", { class: "terms" }, strings.paying.atStripe);
  pay.addEventListener("click", () => paying.start(orderId));

  return {
    element: h("div", { class: "actions" }, pay, message, reference.element, hint),
    stop: () => paying.stop(),

    /** @param {Order} order @param {Sale | undefined} sale */
    render(order, sale) {
      orderId = order.id;
      const { isWorking, obstacle } = paying;
      // This shopper has most likely paid, so the button must not invite them to pay.
      const isUnreported = confirmationOf(order) === "unreported";
      const idleLabel = isUnreported ? strings.paying.reopen : payLabel(order, sale);
      if (isWorking) setText(label, strings.paying.opening);
      else setText(label, obstacle ? strings.tryAgain : idleLabel);
      label.classList.toggle("working", isWorking);
      pay.classList.toggle("secondary", isUnreported);
      pay.setAttribute("aria-disabled", String(isWorking));
      hint.hidden = isUnreported;
      setText(message, messageOf(paying));
      reference.show(!isWorking && paying.reference);
    },
  };
}
