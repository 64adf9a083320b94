// The merchant's side: the payments, newest first, each with a Refund button.
import { html } from "../../../examples/shop/pages/html.js";
import { books } from "../controls.js";
import { money, page } from "./layout.js";

const MOST_SHOWN = 200;

/** @param {import("../account.js").Account} account */
export function dashboardPage(account) {
  const payments = books(account).payments.slice(-MOST_SHOWN).toReversed();
  if (payments.length === 0) return page(200, "Payments", html`<p>Nobody has paid yet.</p>`);
  const rows = payments.map(
    ({ id, order, status, currency, amount, captured, refunded }) =>
      html`<li>
        <span>
          <b>${money(amount, currency)}</b> ${status.replaceAll("_", " ")}
          ${refunded > 0 && `(${money(refunded, currency)} refunded)`}
          <small>Order ${order ?? "unknown"}<br />${id}</small>
        </span>
        ${
          captured > refunded &&
          html`<form method="post" action="/payments/${id}/refund"><button>Refund</button></form>`
        }
      </li>`,
  );
  const list = html`<ul>
    ${rows}
  </ul>`;
  return page(200, "Payments", list);
}
