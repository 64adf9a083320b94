import { call } from "../base/api.js";
import { button, h } from "../base/dom.js";
import { image } from "./parts.js";
import { shop, shopName } from "../base/shop.js";
import { strings } from "../base/strings.js";

/** @param {string} href @param {string} label */
const link = (href, label) =>
  h("a", location.pathname === href ? { href, "aria-current": "page" } : { href }, label);

async function logOut() {
  const answer = await call("DELETE", "/session");
  if (answer.kind === "ok") location.reload();
  else alert(strings.logOutFailed);
}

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
    ? button(strings.logOut, "plain", logOut)
    : loginUrl && link(loginUrl, strings.logIn);
  const nav = h(
    "nav",
    {},
    login && h("bdi", { class: "who" }, login.name),
    link("/orders", strings.myOrders),
    account,
  );
  document.body.prepend(h("header", {}, brand, nav));
}
