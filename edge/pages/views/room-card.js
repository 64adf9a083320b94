// A waiting room's card: the shopper's place, the wait, and the outlook for their choice.
import { button, h, region, setText } from "../base/dom.js";
import { strings } from "../base/strings.js";
import { hasWindow } from "../state/catalogue.js";
import { isPreview } from "../state/phase.js";
import { ticketLink } from "../state/ticket-link.js";
import { loginButton } from "./login.js";
import { createReference } from "./reference.js";
import { obstacleText, roughly, ruleText, summaryOf, waitText } from "./room-words.js";

/** @import { RoomAnswer, Sale } from "../types.js" */

/** @param {RoomAnswer | null | undefined} status @param {Sale} sale @returns {string[][]} */
function figuresOf(status, sale) {
  const words = strings.room;
  if (status?.state === "before_start")
    return status.people > 1 ? [[words.people, roughly(status.people)]] : [];
  if (status?.state !== "waiting" || status.place === null) return [];
  const place = [words.place, roughly(status.place)];
  if (sale.status === "paused") return [place, [words.wait, strings.phases.paused]];
  if (status.wait_seconds === null) return [place];
  return [place, [words.wait, waitText(status.wait_seconds)]];
}

/** The link that takes the place to another device. */
function createMove() {
  const words = strings.room;
  const address = h("code", { class: "command" });
  const copy = button(words.copy, "secondary", async () => {
    getSelection()?.selectAllChildren(address);
    try {
      await navigator.clipboard.writeText(address.textContent);
      setText(copy, words.copied);
    } catch {
      // The link is selected, for the shopper to copy.
    }
  });
  const content = h("div", { class: "actions" }, h("p", {}, words.moveHow), address, copy);
  const element = h("details", {}, h("summary", {}, words.move), content);
  element.addEventListener("toggle", () => setText(copy, words.copy));
  return { element, address };
}

/**
 * @param {import("../state/room.js").Room | null} room Null for a visitor who is not logged in.
 * @param {import("../state/basket.js").Basket} basket
 * @param {import("../state/session.js").Session} session
 */
export function createRoomCard(room, basket, session) {
  let said = summaryOf(room, basket);
  const title = h("h2");
  const text = h("p");
  const news = h("p");
  // The figures change at each poll, so they stand outside what a screen reader announces.
  const summary = h("div", { class: "summary", role: "status" }, title, text, news);
  const figures = h("dl", { class: "figures" });
  const updateFigures = region(figures);
  const obstacle = h("p", { class: "message bad", role: "status" });
  const reference = createReference();
  const retry = button(strings.tryAgain, "secondary", () => room?.retryChallenge());
  const rule = h("p", { class: "muted" });
  const move = createMove();
  const element = h("div", { class: "room" }, summary, figures, room?.challenge.element);
  element.append(obstacle, reference.element, retry, rule, move.element);
  // In a shop window the form's button can be far below, and on a phone the card far above.
  if (!room && hasWindow(basket.sale) && !isPreview(basket.sale))
    summary.after(loginButton(session, strings.logIn));
  const brief = h("p", { class: "brief", "aria-hidden": "true" });

  return {
    element,
    /** The gist, for beside the form's button. */
    brief,

    render() {
      const { sale } = basket;
      // While the room is asked about a new choice, the words stay, so that nothing jumps twice.
      const isAsking = room?.status && !room.current && !room.delay && !room.refusal;
      if (!isAsking) said = summaryOf(room, basket);
      setText(title, said.title);
      setText(text, said.text);
      text.className = said.tone ? `message ${said.tone}` : "message";
      setText(news, room?.news ? strings.room.news[room.news] : "");
      news.className = room?.news === "moved" ? "message good" : "message bad";

      const status = room?.refusal ? null : room?.status;
      const rows = figuresOf(status, sale);
      updateFigures(rows, () =>
        rows.map(([label, value]) => h("div", {}, h("dt", {}, label), h("dd", {}, value))),
      );
      const place = status?.state === "waiting" && rows[0]?.join(" · ");
      const gist = [place || said.title, said.warning].filter(Boolean).join(" · ");
      setText(brief, status && !element.hidden ? gist : "");
      element.classList.toggle("called", status?.state === "called");
      setText(obstacle, room ? obstacleText(room) : "");
      reference.show(room?.isStuck ? room.challengeReference : room?.refusal?.reference);
      retry.hidden = !room?.isStuck;
      setText(rule, ruleText(room, basket, session.login));

      // Before the start, any device gets the same place by itself.
      const held = status && status.state !== "before_start" && room?.place;
      move.element.hidden = !held;
      setText(move.address, held ? ticketLink(sale.id, held) : "");
    },
  };
}
