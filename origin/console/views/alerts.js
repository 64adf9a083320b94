// The banners on every page, for what is going wrong now.
import { admin, ApiError } from "../lib/api.js";
import { counted, moment } from "../lib/format.js";
import { may } from "../lib/me.js";
import { poll } from "../lib/poll.js";
import { button, el, update } from "../ui/dom.js";
import { errorBox, orderLink } from "../ui/parts.js";
import { toast } from "../ui/toast.js";

/** @import { Alert } from "../lib/types.js" */
/** @import { Child } from "../ui/dom.js" */

const POLL_MS = 10_000;
/** An origin that hangs is an outage too, and must be seen within the minute. */
const PATIENCE_MS = 15_000;

const HIDDEN_NAME = "doorbuster.webhooks-unset-hidden";

const WEBHOOKS = { href: "#/webhooks", needs: "list_webhooks" };
const MAILS = { href: "#/mails", needs: "list_mails" };
const REFUNDS = { href: "#/orders?state=refund_due&kind=all", needs: "list_orders" };

const RESEND_WEBHOOKS = { needs: "redeliver_dead_webhooks", list: "webhooks" };
const RESEND_MAILS = { needs: "redeliver_dead_mails", list: "mails" };

/**
 * @typedef {object} Kind
 * @property {string} headline
 * @property {typeof WEBHOOKS} [page]
 * @property {typeof RESEND_MAILS} [resend]
 */

/** @type {Record<string, Kind | undefined>} */
const KINDS = {
  webhooks_failing: {
    headline: "Your shop is not hearing about orders.",
    page: WEBHOOKS,
    resend: RESEND_WEBHOOKS,
  },
  webhooks_dead: {
    headline: "Your shop has missed news of orders.",
    page: WEBHOOKS,
    resend: RESEND_WEBHOOKS,
  },
  mail_failing: { headline: "Mail is not going out.", page: MAILS, resend: RESEND_MAILS },
  mail_dead: { headline: "Some buyers did not get their mail.", page: MAILS, resend: RESEND_MAILS },
  refunds_failed: { headline: "Buyers are waiting for their money.", page: REFUNDS },
};

/** @param {Alert} alert */
function alertLine({ kind, count, since, detail, orders }) {
  const { headline, page } = KINDS[kind] ?? {};
  const orderLinks = may("get_order") ? orders.flatMap((id) => [orderLink(id), " "]) : [];
  const hasPage = page && may(page.needs) && count > orders.length;
  return el(
    "div",
    { class: "alert", "data-key": kind },
    el(
      "p",
      {},
      el("b", {}, headline),
      " ",
      ...orderLinks,
      hasPage && el("a", { href: page.href }, "See them"),
    ),
    el("small", {}, detail, since && ` Since ${moment(since)}.`),
  );
}

/** A shop may have no webhook on purpose, so this one can be put away. */
function unsetNotice() {
  if (!may("list_webhooks") || sessionStorage.getItem(HIDDEN_NAME)) return null;
  const text =
    "No webhook address is set, so your shop's own system is not told about orders. " +
    "That is fine if you work from this console.";
  function hide() {
    sessionStorage.setItem(HIDDEN_NAME, "true");
    document.querySelector("#alerts [data-key=unset]")?.remove();
  }
  const attributes = { class: "banner warn bar", "data-key": "unset" };
  return el("div", attributes, el("div", {}, text), button("Hide", hide));
}

/** @param {Alert[]} alerts */
function resendsFor(alerts) {
  const resends = new Set(alerts.flatMap(({ kind }) => KINDS[kind]?.resend ?? []));
  return [...resends].filter(({ needs }) => may(needs));
}

/** @param {Child[]} lines @param {Child} [action] */
const strip = (lines, action) =>
  el("div", { class: "banner bad bar" }, el("div", {}, ...lines), action);

/**
 * Keeps `element` showing the alerts until `signal` aborts. The same calls find a revoked key.
 * @param {HTMLElement} element
 * @param {AbortSignal} signal
 */
export function watchAlerts(element, signal) {
  const banners = el("div", { role: "status" });
  const problem = errorBox();
  element.replaceChildren(banners, problem.element);

  /** @param {Alert[]} alerts */
  async function sendAgain(alerts) {
    let total = 0;
    for (const { list } of resendsFor(alerts)) {
      const { count } = await admin("POST", [list, "redeliver"], {
        query: { pending: true },
        signal,
      });
      total += count;
    }
    toast(`Sending ${counted(total, "message")} again. The warning goes once they arrive.`);
    await load();
  }

  async function load() {
    const patience = AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)]);
    /** @type {{alerts: Alert[]}} */
    const { alerts } = await admin("GET", ["alerts"], { signal: patience });
    const failures = alerts.filter(({ kind }) => kind !== "webhooks_unset");
    const resend =
      resendsFor(alerts).length > 0 &&
      button("Send all again", () => sendAgain(alerts).catch(problem.show));
    update(
      banners,
      failures.length > 0 && strip(failures.map(alertLine), resend),
      failures.length < alerts.length && unsetNotice(),
    );
    if (failures.length === 0) problem.show(null);
  }

  /** @param {unknown} error */
  function onOutcome(error) {
    if (!error || (error instanceof ApiError && error.code === "unauthorized")) return;
    const headline = el("b", {}, "Doorbuster is not answering.");
    const text = " What you see may be out of date. The console keeps trying.";
    update(banners, strip([el("p", {}, headline, text)]));
  }

  poll(load, { everyMs: POLL_MS, firstAfterMs: 0, signal, onOutcome });
}
