// Where a reminder's mail leads to end all reminders. Mail scanners open links, so it takes a tap.
import { call } from "../base/api.js";
import { button, h, setText } from "../base/dom.js";
import { strings } from "../base/strings.js";
import { showNotice } from "./page.js";

export function showUnsubscribe() {
  const words = strings.unsubscribe;
  const message = h("p", { class: "message bad", role: "status" });
  const confirm = button(words.confirm, "", async () => {
    confirm.disabled = true;
    setText(message, "");
    const answer = await call("POST", location.pathname);
    confirm.disabled = false;
    if (answer.kind === "ok") showNotice(words.done, words.doneDetail);
    else if (answer.kind === "refused") showNotice(words.badLink, words.badLinkDetail);
    else setText(message, strings.noAnswer);
  });
  showNotice(words.title, words.detail, h("div", { class: "actions centred" }, confirm, message));
}
