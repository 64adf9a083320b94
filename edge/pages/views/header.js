import { h } from "../base/dom.js";
import { shop, shopName } from "../base/shop.js";
import { strings } from "../base/strings.js";
import { accountName } from "../state/session.js";
import { loginLink, logOutButton } from "./login.js";
import { image } from "./parts.js";

/** @param {string} href @param {string} label */
const link = (href, label) =>
  h("a", location.pathname === href ? { href, "aria-current": "page" } : { href }, label);

/** @param {import("../state/session.js").Session} session */
export function showHeader({ login, loginUrl }) {
  const logo = shop.logo_url ?? (shop.name ? null : "/static/icon.svg");
  const brand = h(
    "a",
    { class: "brand", href: "/" },
    image(logo, "logo"),
    h("bdi", {}, shopName()),
  );
  const account = login
    ? logOutButton(login, "plain")
    : loginUrl && loginLink(loginUrl, "", strings.logIn);
  const who =
    login && h("p", { class: "who" }, strings.loggedInAs, " ", h("bdi", {}, accountName(login)));
  const nav = h("nav", {}, link("/orders", strings.myOrders), account);
  document.body.prepend(h("header", {}, brand, who, nav));
}
