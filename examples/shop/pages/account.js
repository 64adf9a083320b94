// Logging in, and the customer's own page.
import { FIRST_PHONE, GROUP, LAST_MEMBER_PHONE, LAST_PHONE, PASSWORD } from "../accounts.js";
import { fill } from "../language.js";
import { html } from "./html.js";
import { atEdge, lineName, page, toSales } from "./layout.js";

/** @import { Customer } from "../accounts.js" */
/** @import { Order } from "../doorbuster/receive-webhook.js" */
/** @import { Voice } from "../language.js" */

/** @param {Voice} voice */
export function welcomePage(voice) {
  const { home, login } = voice.words;
  return page(
    voice,
    home.welcome,
    html`<p>${home.notLoggedIn} <a href="/login">${login.title}</a></p>
      ${toSales(voice)}`,
  );
}

/** @param {Voice} voice @param {Customer} customer @param {Order[]} orders */
export function homePage(voice, customer, orders) {
  const { home } = voice.words;
  /** @type {Record<string, string>} */
  const states = voice.words.states;
  const rows = orders.map(
    ({ id, state, lines = [] }) =>
      html`<tr>
        <td>${lines.map((line) => html`<div>${lineName(line)}</div>`)}<small>${id}</small></td>
        <td>${states[state] ?? states.other}</td>
      </tr>`,
  );
  return page(
    voice,
    customer.name,
    html`<p>${rows.length > 0 ? home.orders : home.noOrders}</p>
      <table>
        ${rows}
      </table>
      ${toSales(voice)}
      <form method="post" action="/logout"><button>${home.logOut}</button></form>`,
  );
}

/** @param {Voice} voice @param {string} returnTo @param {{phone: string}} [failed] */
export function loginPage(voice, returnTo, failed) {
  const { login } = voice.words;
  const accounts = fill(login.accounts, {
    first: FIRST_PHONE,
    last: LAST_PHONE,
    password: PASSWORD,
    lastMember: LAST_MEMBER_PHONE,
    group: GROUP,
  });
  return page(
    voice,
    login.title,
    html`<p class="note">${accounts}</p>
      <p class="error" role="alert" data-problem>${failed && login.wrong}</p>
      <form method="post" action="/login" data-no-answer="${login.noAnswer}">
        <input type="hidden" name="return_to" value="${returnTo}" />
        <label>
          ${login.phone}
          <input
            name="phone"
            type="tel"
            value="${failed?.phone}"
            autocomplete="username"
            required
            autofocus
          />
        </label>
        <label>
          ${login.password}
          <input name="password" type="password" autocomplete="current-password" required />
        </label>
        <button>${login.title}</button>
      </form>
      <script src="/login.js"></script>`,
  );
}

/**
 * A form keeps the token out of URLs, and so out of logs and history.
 * @param {Voice} voice
 * @param {string} token
 * @param {string} returnTo
 */
export const handOverPage = (voice, token, returnTo) =>
  page(
    voice,
    voice.words.login.handingOver,
    html`<form method="post" action="${atEdge("/session")}">
        <input type="hidden" name="token" value="${token}" />
        <input type="hidden" name="next" value="${returnTo}" />
        <button>${voice.words.login.proceed}</button>
      </form>
      <script src="/hand-over.js"></script>`,
  );
