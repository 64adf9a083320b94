// An entry in a draw or a waitlist. One that has won shows only its receipt, under its order.
import { saleApi } from "../base/api.js";
import { button, h, region, setText } from "../base/dom.js";
import { count, dateTime } from "../base/format.js";
import { strings } from "../base/strings.js";
import { askingFirst, badge, facts, lineText } from "./parts.js";

/** @import { Entry, Sale } from "../types.js" */

/** @param {Entry} entry */
export const entryBadge = ({ state }) => badge(state, strings.entryStates[state] ?? state);

/** The file that `doorbuster verify --receipt` reads, and how to use it. @param {Entry} entry */
export function receiptOffer({ receipt, sale }) {
  if (!receipt) return null;
  const file = `${sale}-receipt.jws`;
  const save = button(strings.entry.download, "secondary", () => {
    const href = URL.createObjectURL(new Blob([`${receipt}\n`], { type: "application/jose" }));
    h("a", { href, download: file }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
  const proof = new URL(saleApi(sale, "proof"), location.href).href;
  const command = h("code", { class: "command" }, `doorbuster verify ${proof} --receipt ${file}`);
  return h("div", { class: "receipt" }, save, h("p", {}, strings.entry.howToCheck, command));
}

/** @param {Entry} entry @param {Sale} sale */
function wordsFor({ state }, { draw, checkout }) {
  const words = strings.entry;
  if (state === "entered") return draw?.phase === "decided" ? words.fetching : words.entered;
  if (state === "waiting") {
    const waiting = draw ? words.nextInDraw : words.waiting;
    return checkout === "none" ? { ...waiting, detail: strings.free.waiting } : waiting;
  }
  if (state === "lost") return draw ? words.lostDraw : words.lost;
  return state === "excluded" ? words.excluded : words.left;
}

/** @param {Entry} entry @param {Sale} sale */
function summaryOf(entry, sale) {
  const { title, detail } = wordsFor(entry, sale);
  const { place } = entry;
  const lines = entry.lines.map((line) => h("li", { dir: "auto" }, lineText(line, sale)));
  return [
    h("div", { class: "badges" }, entryBadge(entry)),
    h("h2", {}, title),
    h("p", { class: "muted" }, detail),
    entry.state === "waiting" &&
      place !== null &&
      h("p", { class: "clock" }, h("span", {}, strings.entry.place), h("strong", {}, count(place))),
    h("ul", { class: "lines" }, ...lines),
  ];
}

/** @param {import("../state/entering.js").Entering} entering */
export function createEntryCard(entering) {
  const summary = h("div", { class: "summary", role: "status", tabindex: "-1" });
  const actions = h("div", { class: "actions" });
  const details = h("div");
  const message = h("p", { class: "message bad", role: "status" });
  const element = h("div", { class: "entry", hidden: "" }, summary, actions, message, details);
  const updateSummary = region(summary);
  const updateActions = region(actions);
  const updateDetails = region(details);
  const focus = () => summary.focus();

  const leaving = askingFirst(strings.leave, async () => {
    setText(message, (await entering.leave()) ? "" : strings.leaveUnanswered);
    setTimeout(focus);
  });

  return {
    element,
    focus,

    /** @param {Entry | null} entry @param {Sale} sale @param {boolean} isLoggedOut */
    render(entry, sale, isLoggedOut) {
      element.hidden = !entry;
      if (!entry) return;
      const hasWon = entry.state === "won";
      const mayLeave = entry.state === "waiting" && !isLoggedOut;
      if (!mayLeave) setText(message, "");
      const names = entry.lines.map((line) => lineText(line, sale));
      updateSummary([entry, names, sale.draw?.phase], () => (hasWon ? [] : summaryOf(entry, sale)));
      updateActions([entry.id, mayLeave], () => [receiptOffer(entry), mayLeave && leaving]);
      updateDetails([entry.id, entry.rank, hasWon], () => [
        facts(
          [
            sale.draw ? strings.entry.made : strings.entry.joined,
            !hasWon && dateTime(entry.created_at),
          ],
          [strings.entry.rank, entry.rank !== null && count(entry.rank)],
          [strings.entry.pseudonym, entry.pseudonym && h("code", {}, entry.pseudonym)],
        ),
      ]);
    },
  };
}
