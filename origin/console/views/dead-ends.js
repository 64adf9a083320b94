// What stands in for a view that cannot be shown.
import { ApiError } from "../lib/api.js";
import { isKnown, me } from "../lib/me.js";
import { ROLES } from "../lib/roles.js";
import { button, el } from "../ui/dom.js";
import { errorBox, note, title } from "../ui/parts.js";

/** @import { Child } from "../ui/dom.js" */

const wayHome = () => el("a", { href: "#/", class: "button" }, "Go to the sales");

/** @param {string} heading @param {Child[]} content */
const deadEnd = (heading, ...content) => [
  el("div", { class: "card dead-end" }, title(heading), ...content),
];

export const noSuchPage = () =>
  deadEnd("No such page", note("The address is not one of the console's."), wayHome());

export function outsideRolePage() {
  const role = ROLES[me().role];
  return deadEnd(
    "This page is not for your role",
    role && el("p", {}, el("b", {}, `${role.name}: `), role.may),
    note("If you need more, ask the shop's owner for a key with another role."),
    wayHome(),
  );
}

/** @param {unknown} error @param {() => unknown} retry */
export function failurePage(error, retry) {
  const problem = errorBox();
  problem.show(error);
  const isMissing = error instanceof ApiError && error.code === "not_found";
  return deadEnd(
    "This could not be shown",
    problem.element,
    el(
      "div",
      { class: "actions" },
      button("Try again", retry),
      isMissing && isKnown() && wayHome(),
    ),
  );
}
