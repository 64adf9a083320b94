import { FIRST_PHONE, GROUP, LAST_MEMBER_PHONE, LAST_PHONE, PASSWORD } from "./accounts.js";
import { settings } from "./settings.js";

/** @import { HeldOrder } from "./doorbuster/take-hand-off.js" */

class Markup {
  /** @param {string} source */
  constructor(source) {
    this.source = source;
  }
}

/** @param {unknown} value @returns {string} */
function escape(value) {
  if (value instanceof Markup) return value.source;
  if (Array.isArray(value)) return value.map(escape).join("");
  return String(value).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/**
 * Escapes every value that is not itself made by `html`.
 * @param {TemplateStringsArray} parts
 * @param {unknown[]} values
 */
const html = (parts, ...values) => new Markup(String.raw({ raw: parts }, ...values.map(escape)));

/** @param {string} path */
const atEdge = (path) => new URL(path, settings.edgeUrl);

/** @param {HeldOrder} order @param {number} amount */
function money({ currency, currency_exponent: digits }, amount) {
  const format = new Intl.NumberFormat("en", {
    style: "currency",
    currency,
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });
  return format.format(/** @type {`${number}`} */ (`${amount}e-${digits}`));
}

/** @param {string} title @param {Markup} content */
const page = (title, content) =>
  html`<!doctype html>
    <html lang="en">
      <meta charset="utf-8" />
      <meta name="viewport" content="width=device-width, initial-scale=1" />
      <title>${title} · Demo shop</title>
      <link rel="icon" href="data:," />
      <link rel="stylesheet" href="/shop.css" />
      <header><a href="/">Demo shop</a></header>
      <main>
        <h1>${title}</h1>
        ${content}
      </main>
    </html>`.source;

const toSales = html`<p><a href="${atEdge("/")}">Go to the sales</a></p>`;

/** @param {string} title @param {string} detail */
export const problemPage = (title, detail) =>
  page(
    title,
    html`<p>${detail}</p>
      ${toSales}`,
  );

/**
 * @param {import("./accounts.js").Customer | undefined} customer
 * @param {{id: string, sale: string, state: string}[]} orders
 */
export function homePage(customer, orders) {
  if (!customer)
    return page(
      "Welcome",
      html`<p>You are not logged in at the shop. <a href="/login">Log in</a></p>
        ${toSales}`,
    );
  const rows = orders.map(
    ({ id, sale, state }) =>
      html`<tr>
        <td>${sale}<br /><small>${id}</small></td>
        <td>${state}</td>
      </tr>`,
  );
  const about = rows.length
    ? "Your orders, as Doorbuster's webhooks told them to the shop:"
    : "The shop has heard of no orders of yours.";
  return page(
    customer.name,
    html` <p>${about}</p>
      <table>
        ${rows}
      </table>
      ${toSales}
      <form method="post" action="/logout"><button>Log out of the shop</button></form>`,
  );
}

const wrongLogin = () =>
  html`<p class="error" role="alert">That phone number or password is wrong.</p>`;

/** @param {string} returnTo @param {{phone: string}} [failed] */
export const loginPage = (returnTo, failed) =>
  page(
    "Log in",
    html` <p class="note">
        There are 1,000 demo accounts. Use any phone number from <b>${FIRST_PHONE}</b> to
        <b>${LAST_PHONE}</b>, with the password <b>${PASSWORD}</b>. Those up to
        <b>${LAST_MEMBER_PHONE}</b> are in the group <b>${GROUP}</b>, for early access.
      </p>
      ${failed ? wrongLogin() : ""}
      <form method="post" action="/login">
        <input type="hidden" name="return_to" value="${returnTo}" />
        <label
          >Phone number
          <input
            name="phone"
            type="tel"
            value="${failed?.phone ?? ""}"
            autocomplete="username"
            required
            autofocus
        /></label>
        <label
          >Password <input name="password" type="password" autocomplete="current-password" required
        /></label>
        <button>Log in</button>
      </form>`,
  );

/**
 * A form keeps the token out of URLs, and so out of logs and history.
 * @param {string} token
 * @param {string} returnTo
 */
export const handOverPage = (token, returnTo) =>
  page(
    "Taking you to the sale",
    html` <form method="post" action="${atEdge("/session")}">
        <input type="hidden" name="token" value="${token}" />
        <input type="hidden" name="next" value="${returnTo}" />
        <button>Continue</button>
      </form>
      <script src="/hand-over.js"></script>`,
  );

/** @param {string} token @param {string} label */
const payForm = (token, label) =>
  html` <form method="post" action="/checkout">
    <input type="hidden" name="doorbuster_order" value="${token}" />
    <button>${label}</button>
  </form>`;

/** @param {HeldOrder} order */
const toOrder = (order) =>
  html`<p>
    <a href="${atEdge(`/orders/${encodeURIComponent(order.id)}`)}">Back to your order</a>
  </p>`;

/** @param {HeldOrder} order @param {string} token */
export const checkoutPage = (order, token) =>
  page(
    "Checkout",
    html` <table>
        ${order.lines.map(
          (line) =>
            html`<tr>
              <td>${line.quantity} × ${line.sku}</td>
              <td>${money(order, line.price * line.quantity)}</td>
            </tr>`,
        )}
        <tr>
          <th>Total</th>
          <th>${money(order, order.total)}</th>
        </tr>
      </table>
      <p class="note"><b>This is a test payment.</b> No card is asked for and no money moves.</p>
      ${payForm(token, `Make a test payment of ${money(order, order.total)}`)} ${toOrder(order)}`,
  );

/** @param {HeldOrder} order @param {{state: string, reason: string | null}} result */
export function receiptPage(order, { state, reason }) {
  const payment = `Your test payment of ${money(order, order.total)}`;
  if (state === "paid" || state === "shipped")
    return page(
      "Paid",
      html`<p>${payment} is confirmed.</p>
        ${toOrder(order)}`,
    );
  if (state === "refund_due") {
    return page(
      "A refund is due",
      html` <p>
          ${payment} came after the hold had ended, and the order cannot be filled (${reason}). A
          real shop would now return the money.
        </p>
        ${toOrder(order)}`,
    );
  }
  return page(
    "Payment recorded",
    html`<p>${payment} is on record. The order is now ${state}.</p>
      ${toOrder(order)}`,
  );
}

/** @param {string} token */
export const unconfirmedPage = (token) =>
  page(
    "Not confirmed yet",
    html` <p>
        The shop could not confirm your test payment with the sale. Trying again will not pay twice.
      </p>
      ${payForm(token, "Try again")}`,
  );
