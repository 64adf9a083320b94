import { call } from "./api.js";
import { button, h } from "./dom.js";
import { strings } from "./strings.js";

/** @param {string} href @param {string} label */
const link = (href, label) => h("a", location.pathname === href ? { href, "aria-current": "page" } : { href }, label);

async function logOut() {
  const answer = await call("DELETE", "/session");
  if (answer.kind === "ok") location.reload();
  else alert(strings.logOutFailed);
}

/** @param {Promise<import("./session.js").Session>} session */
export async function showHeader(session) {
  const nav = h("nav", {}, link("/orders", strings.myOrders));
  const brand = h("a", { class: "brand", href: "/" }, h("img", { src: "/static/icon.svg", alt: "" }), strings.site);
  document.body.prepend(h("header", {}, brand, nav));

  const { login, loginUrl } = await session;
  if (login) {
    nav.prepend(h("bdi", { class: "who" }, login.name ?? ""));
    nav.append(button(strings.logOut, "plain", logOut));
  } else if (loginUrl) {
    nav.append(link(loginUrl, strings.logIn));
  }
}
