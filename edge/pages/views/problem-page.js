// What a person sees where an API client would get an error.
import { h } from "../base/dom.js";
import { strings } from "../base/strings.js";
import { returningTo } from "../state/session.js";
import { showNotice } from "./page.js";
import { createReference } from "./reference.js";

/** @param {string} name */
const meta = (name) => document.querySelector(`meta[name=${name}]`)?.getAttribute("content");

/** The code of the error with which the edge served this document, if it did. */
export const edgeProblem = meta("problem");

/** @param {string} code @param {{shopLoginUrl: string | null}} session */
export function showProblem(code, { shopLoginUrl }) {
  const isFailedLogin = location.pathname === "/session" && code !== "method_not_allowed";
  if (isFailedLogin && code !== "internal") {
    const href = shopLoginUrl && returningTo(shopLoginUrl, meta("next") ?? "/");
    const again = href ? h("a", { class: "button", href }, strings.logIn) : undefined;
    showNotice(strings.loginFailed, href ? strings.loginFailedDetail : strings.noLogin, again);
  } else if (code === "not_found" || code === "method_not_allowed") {
    showNotice(strings.noPage, strings.noPageDetail);
  } else if (code === "unauthorized") {
    showNotice(strings.failed, strings.loginLapsed);
  } else {
    showNotice(strings.failed, strings.failedDetail);
  }
  document.querySelector(".empty")?.append(createReference(meta("reference")).element);
}
