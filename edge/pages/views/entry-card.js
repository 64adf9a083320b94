// An entry in a draw or a waitlist, and the order that it won.
import { button, fill, h, region, setText } from "../base/dom.js";
import { count, dateTime } from "../base/format.js";
import { createOrderCard } from "./order-card.js";
import { askingFirst, badge, facts, lineText } from "./parts.js";
import { loginButton } from "../state/session.js";
import { strings } from "../base/strings.js";

/** @import { Entry, Order, Sale } from "../types.js" */

/** @param {Entry} entry */
export const entryBadge = ({ state }) => badge(state, strings.entryStates[state] ?? state);

/** Saves the file that `doorbuster verify --receipt` reads. @param {Entry} entry */
export function receiptButton({ receipt, sale }) {
  return (
    receipt &&
    button(strings.entry.download, "secondary", () => {
      const href = URL.createObjectURL(new Blob([`${receipt}\n`], { type: "application/jose" }));
      h("a", { href, download: `${sale}-receipt.jws` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    })
  );
}

/** @param {Entry} entry @param {Sale} sale */
function wordsFor({ state }, { draw }) {
  const words = strings.entry;
  if (state === "entered") return draw?.phase === "decided" ? words.fetching : words.entered;
  if (state === "waiting") return draw ? words.nextInDraw : words.waiting;
  if (state === "lost") return draw ? words.lostDraw : words.lost;
  return state === "excluded" ? words.excluded : words.left;
}

/**
 * @param {import("../state/entering.js").Entering} entering
 * @param {import("../state/session.js").Session} session
 * @param {(order: Order) => void} onOrder
 */
export function createEntryCard(entering, session, onOrder) {
  /** @type {ReturnType<typeof createOrderCard> | null} */
  let card = null;
  let orderId = "";

  const summary = h("div", { class: "summary", role: "status", tabindex: "-1" });
  const won = h("div");
  const actions = h("div", { class: "actions" });
  const details = h("div");
  const message = h("p", { class: "message bad", role: "status" });
  const element = h("div", { class: "entry", hidden: "" }, won, summary, actions, message, details);
  const updateSummary = region(summary);
  const updateActions = region(actions);
  const updateDetails = region(details);
  const focus = () => (card ?? summary).focus();

  const leaving = askingFirst(strings.leave, async () => {
    setText(message, (await entering.leave()) ? "" : strings.leaveUnanswered);
    setTimeout(focus);
  });

  /** @param {Entry | null} entry @param {Sale} sale */
  function showOrder(entry, sale) {
    const wanted = entry?.order_id ?? "";
    if (wanted === orderId) return;
    orderId = wanted;
    card?.stop();
    const heldTitle = sale.draw ? strings.entry.wonDraw : strings.entry.offered;
    card = wanted
      ? createOrderCard(wanted, session, {
          sale,
          heldTitle,
          onOrder,
          onMissing: () => entering.forget(),
        })
      : null;
    fill(won, card?.element);
  }

  return {
    element,
    focus,

    /** @param {Sale} sale */
    render(sale) {
      const { entry, loggedOut } = entering;
      element.hidden = !entry;
      showOrder(entry, sale);
      if (!entry) return;
      const { title, detail } = wordsFor(entry, sale);
      const waits = entry.state === "waiting";
      updateSummary([entry, title], () =>
        card
          ? []
          : [
              h("div", { class: "badges" }, entryBadge(entry)),
              h("h2", {}, title),
              h("p", { class: "muted" }, detail),
              waits &&
                entry.place !== null &&
                h(
                  "p",
                  { class: "clock" },
                  h("span", {}, strings.entry.place),
                  h("strong", {}, count(entry.place)),
                ),
              h(
                "ul",
                { class: "lines" },
                ...entry.lines.map((line) => h("li", { dir: "auto" }, lineText(line, sale))),
              ),
            ],
      );
      updateActions([waits, loggedOut], () => [
        loggedOut && loginButton(session, strings.logInForEntry),
        receiptButton(entry),
        waits && !loggedOut && leaving,
      ]);
      updateDetails([entry.created_at, entry.rank, orderId], () => [
        facts(
          [
            sale.draw ? strings.entry.made : strings.entry.joined,
            !card && dateTime(entry.created_at),
          ],
          [strings.entry.rank, entry.rank !== null && count(entry.rank)],
          [strings.entry.pseudonym, entry.pseudonym && h("code", {}, entry.pseudonym)],
        ),
      ]);
    },
  };
}
