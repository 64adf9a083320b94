// `/login`: the ways to log in that the shop offers, or the link from a code's mail.
import { call } from "../base/api.js";
import { msUntil } from "../base/clock.js";
import { button, h, setText } from "../base/dom.js";
import { whenShownAgain } from "../base/pace.js";
import { hasLoginPage, shop } from "../base/shop.js";
import { strings } from "../base/strings.js";
import { awaitedCode, forgetAwaitedCode, whenNoLongerAwaited } from "../state/awaited-code.js";
import { dropMailLink, nextPath } from "../state/mail-link.js";
import { returningTo } from "../state/session.js";
import { createEmailForm } from "./email-form.js";
import { mailLinkCard } from "./mail-link-card.js";
import { showNotice, showPage } from "./page.js";
import { createReference } from "./reference.js";

/** @import { Child } from "../base/dom.js" */
/** @import { MailLink } from "../state/mail-link.js" */
/** @import { Session } from "../state/session.js" */

/** A shopper whose login has less left than this may have come to renew it. */
const LASTING_MS = 3_600_000;

function goOn() {
  dropMailLink();
  location.replace(nextPath());
}

/** @param {Child} heading @param {Child[]} children */
function showCard(heading, ...children) {
  const card = h("section", { class: "card panel" }, ...children);
  showPage(strings.logIn, h("div", { class: "narrow login" }, heading, card));
}

/** Goes on once another tab has logged in, as the mail's link does. @param {Session} session */
function followLogin({ login }) {
  async function look() {
    const answer = await call("GET", "/api/me");
    if (answer.kind !== "ok") return;
    const { buyer, expires_at } = answer.body;
    if (buyer !== login?.buyer || expires_at !== login?.expires_at) goOn();
  }
  whenNoLongerAwaited(look);
  whenShownAgain(look);
}

/** Why the provider sent the shopper back, if it did. @param {string} provider */
function providerFailure(provider) {
  const cause = new URLSearchParams(location.search).get("failed");
  if (!cause) return null;
  const { failures } = strings.login;
  const words = failures[cause === "denied" || cause === "expired" ? cause : "unavailable"];
  return h("p", { class: "note bad", role: "alert" }, words(provider));
}

/** Anyone can make the address, so it must not put words of theirs on the page. */
function providerReference() {
  const reference = new URLSearchParams(location.search).get("reference") ?? "";
  return /^[\dA-Z]{4}(-[\dA-Z]{4}){4}$/.test(reference) && createReference(reference).element;
}

/** @param {Session} session @param {string} knownAddress */
function showWays({ shopLoginUrl }, knownAddress) {
  const words = strings.login;
  const next = nextPath();
  const shopUrl = shopLoginUrl && returningTo(shopLoginUrl, next);
  if (!hasLoginPage()) {
    if (shopUrl) return location.replace(shopUrl);
    // An edge that has never reached the origin does not know yet whether it sends mail.
    const retry = button(strings.tryAgain, "secondary", () => location.reload());
    return showNotice(strings.logIn, strings.noLogin, retry);
  }

  const { email, provider } = shop.sign_in ?? {};
  const look = email ? "button secondary" : "button";
  const providerUrl = `/login/oidc?${new URLSearchParams({ next })}`;
  const heading = h("h1", {}, strings.logIn);
  const others = h(
    "div",
    { class: "stack" },
    provider && providerFailure(provider),
    provider && providerReference(),
    provider && h("a", { class: look, href: providerUrl }, words.withProvider(provider)),
    shopUrl && h("a", { class: look, href: shopUrl }, words.withShop),
    email && (provider || shopUrl) ? h("p", { class: "or" }, words.or) : null,
  );
  if (!email) return showCard(heading, others);

  const form = createEmailForm({
    next,
    knownAddress,
    onLogin: goOn,
    onStep(isCodeStep) {
      setText(heading, isCodeStep ? words.checkMail : strings.logIn);
      others.hidden = isCodeStep;
    },
  });
  showCard(heading, others, form.element);
  form.start(!provider && !shopUrl);
}

/** @param {Session} session @param {MailLink | null} link */
export function showLogin(session, link) {
  const { login } = session;
  const isLasting = login && msUntil(login.expires_at) > LASTING_MS;
  // A link or a code for another address is a wish to change accounts.
  const wanted = link?.email ?? awaitedCode()?.email;
  if (isLasting && (!wanted || wanted === login.email)) return goOn();
  followLogin(session);
  if (!link) return showWays(session, login?.email ?? "");

  /** @param {boolean} isSpent */
  const onLeave = (isSpent) => {
    dropMailLink();
    forgetAwaitedCode();
    if (isLasting && !isSpent) goOn();
    else showWays(session, isSpent ? link.email : "");
  };
  showCard(h("h1", {}, strings.logIn), mailLinkCard(link, { login, onLogin: goOn, onLeave }));
}
