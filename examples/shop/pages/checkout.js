// The checkout, in each state that an order can be in.
import { fill } from "../language.js";
import { html } from "./html.js";
import { atEdge, lineName, page } from "./layout.js";

/** @import { Order } from "../doorbuster/read-order.js" */
/** @import { HeldOrder } from "../doorbuster/take-hand-off.js" */
/** @import { Voice } from "../language.js" */
/** @import { Markup } from "./html.js" */

/** @param {HeldOrder} order */
const orderPath = (order) => `/orders/${encodeURIComponent(order.id)}`;

/** @param {Voice} voice @param {HeldOrder} order @param {string} text With `{amount}`. */
const withTotal = (voice, order, text) => fill(text, { amount: voice.money(order, order.total) });

/** @param {Voice} voice @param {HeldOrder} order */
const bill = ({ words, money }, order) =>
  html`<table>
    ${order.lines.map(
      (line) =>
        html`<tr>
          <td>${lineName(line)}</td>
          <td>${money(order, line.price * line.quantity)}</td>
        </tr>`,
    )}
    <tr>
      <th scope="row">${words.checkout.total}</th>
      <td><b>${money(order, order.total)}</b></td>
    </tr>
  </table>`;

/**
 * @param {Voice} voice
 * @param {HeldOrder} order
 * @param {{title: string, lead?: Markup | false, action?: Markup}} parts Above and below the bill.
 */
const orderPage = (voice, order, { title, lead, action }) =>
  page(
    voice,
    title,
    html`${lead} ${bill(voice, order)} ${action}
      <p><a href="${atEdge(orderPath(order))}">${voice.words.checkout.toOrder}</a></p>`,
  );

/** @param {string} token @param {string} label */
const payForm = (token, label) =>
  html`<form method="post" action="/checkout">
    <input type="hidden" name="doorbuster_order" value="${token}" />
    <button>${label}</button>
  </form>`;

/**
 * Only the browser knows the shopper's zone, so shop.js rewrites it.
 * @param {Voice} voice
 * @param {string} at
 */
function time({ locale }, at) {
  const inUtc = new Date(at).toLocaleString(locale, {
    dateStyle: "medium",
    timeStyle: "long",
    timeZone: "UTC",
  });
  return html`<time datetime="${at}">${inUtc}</time>`;
}

/**
 * @param {Voice} voice
 * @param {Order} order
 * @param {string} token
 * @param {boolean} isRetry Whether the shopper has tried to pay, and the shop could not take it.
 */
export function payPage(voice, order, token, isRetry) {
  const { checkout } = voice.words;
  const [before, after] = checkout.heldUntil.split("{time}");
  return orderPage(voice, order, {
    title: checkout.title,
    lead: isRetry && html`<p class="error" role="alert">${checkout.retry}</p>`,
    action: html`<p>${before}${time(voice, order.pay_by)}${after}</p>
      <p class="note"><b>${checkout.test}</b> ${checkout.noMoney}</p>
      ${payForm(token, withTotal(voice, order, checkout.pay))}`,
  });
}

/**
 * For an order that is no longer held. The caller has made sure that the shop has no payment of
 * which Doorbuster has not heard, so `payments` is all that was charged.
 * @param {Voice} voice
 * @param {Order} order
 */
export function outcomePage(voice, order) {
  /** @type {Record<string, {title: string, text: string}>} */
  const outcomes = voice.words.outcomes;
  /** @type {Record<string, string | undefined>} */
  const reasons = voice.words.reasons;
  const { title, text } = outcomes[order.state] ?? outcomes.other;
  const sentences = [
    reasons[order.reason ?? ""],
    withTotal(voice, order, text),
    order.payments.length === 0 && voice.words.checkout.nothingCharged,
  ];
  const lead = html`<p>${sentences.filter(Boolean).join(" ")}</p>`;
  return orderPage(voice, order, { title, lead });
}

/**
 * The shop has the money, and Doorbuster has yet to say so.
 * @param {Voice} voice
 * @param {HeldOrder} order
 * @param {string} token
 */
export function unconfirmedPage(voice, order, token) {
  const { unconfirmed, tryAgain } = voice.words.checkout;
  return orderPage(voice, order, {
    title: unconfirmed.title,
    lead: html`<p>${withTotal(voice, order, unconfirmed.text)}</p>`,
    action: payForm(token, tryAgain),
  });
}

/**
 * Doorbuster did not answer. Trying again only looks.
 * @param {Voice} voice
 * @param {HeldOrder} order
 * @param {string} token
 */
export function uncheckedPage(voice, order, token) {
  const { unchecked, tryAgain } = voice.words.checkout;
  return orderPage(voice, order, {
    title: unchecked.title,
    lead: html`<p>${unchecked.text}</p>`,
    action: html`<form action="/checkout">
      <input type="hidden" name="doorbuster_order" value="${token}" />
      <button>${tryAgain}</button>
    </form>`,
  });
}

/** Shows nothing of the order. @param {Voice} voice @param {HeldOrder} order */
export function notYoursPage(voice, order) {
  const { notYours } = voice.words.checkout;
  const login = `/login?${new URLSearchParams({ return_to: orderPath(order) })}`;
  return page(
    voice,
    notYours.title,
    html`<p>${notYours.text}</p>
      <p><a href="${login}">${voice.words.login.title}</a></p>`,
  );
}
