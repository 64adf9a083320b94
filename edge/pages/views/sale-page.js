import { getSale } from "../base/api.js";
import { createBuyPanel } from "./buy-panel.js";
import { msUntil, onTick } from "../base/clock.js";
import { h, region, setText } from "../base/dom.js";
import { drawFacts } from "./draw-facts.js";
import { poll } from "../base/pace.js";
import { image, showConnection, showNotice, showPage } from "./parts.js";
import { accessOf, isOver, opensAt, phaseOf, saleBadges, timing } from "../state/phase.js";
import { renewIfDue } from "../state/renewal.js";
import { forgetDeletedSale } from "../base/storage.js";
import { strings } from "../base/strings.js";
import { createWinnersBoard } from "./winners.js";

/** @import { Sale } from "../types.js" */

/** @param {Sale | null} sale */
function longestPollMs(sale) {
  if (!sale) return 15_000;
  if (!isOver(sale)) return msUntil(sale.starts_at) > 60_000 ? 30_000 : 5000;
  // A draw and its queue go on after the end.
  return sale.draw && (sale.draw.phase !== "decided" || sale.waiting) ? 5000 : 60_000;
}

/** @param {string} id @param {import("../state/session.js").Session} session */
export function showSale(id, session) {
  /** @type {Sale | null} */
  let sale = null;
  /** @type {ReturnType<typeof createBuyPanel> | null} */
  let panel = null;
  /** @type {string | null} */
  let createdAt = null;

  const badges = h("div", { class: "badges", role: "status" });
  const title = h("h1", { dir: "auto" });
  const hero = h("div", { class: "hero" });
  const about = h("p", { class: "description", dir: "auto" });
  const draw = h("section", { class: "card draw" });
  const label = h("span");
  const left = h("strong", { role: "timer" });
  const at = h("span");
  const clock = h("div", { class: "clock" }, label, left, at);
  const box = h("section", { class: "card panel" }, clock);
  const winners = createWinnersBoard(id);
  const buying = h("div", { class: "buying" }, h("div", { class: "heading" }, badges, title), box);
  const page = h(
    "article",
    { class: "sale" },
    hero,
    buying,
    h("div", { class: "about" }, about, draw, winners.element),
  );
  const updateBadges = region(badges);
  const updateHero = region(hero);
  const updateDraw = region(draw);

  function render() {
    if (!sale || !panel) return;
    const current = sale;
    const { login } = session;
    updateBadges([phaseOf(sale, login), accessOf(sale)], () => saleBadges(current, login));
    updateHero(sale.image_url, () => [image(current.image_url, "picture")]);
    updateDraw([sale.draw, sale.entries], () => drawFacts(current));
    setText(title, sale.title);
    setText(about, sale.description ?? "");

    const time = timing(sale, login);
    setText(label, time.label);
    setText(left, time.left);
    setText(at, time.at);
    clock.hidden = !time.label;
    // It stays large after the start: shrinking would pull the button from under a waiting finger.
    if (msUntil(opensAt(sale, login)) > 0) clock.classList.add("large");
    if (isOver(sale)) clock.classList.remove("large");

    panel.render();
    winners.follow(sale);
    if (!isOver(sale)) renewIfDue(session, sale);
  }

  const polling = poll(
    () => getSale(id),
    (answer) => {
      showConnection(answer.kind !== "undecided");
      if (answer.kind === "ok") {
        createdAt ??= answer.body.created_at;
        if (answer.body.created_at && answer.body.created_at !== createdAt) {
          // The id names a new sale, and all that the page holds is the deleted one's.
          polling.stop();
          return location.reload();
        }
        sale = answer.body;
        forgetDeletedSale(sale);
        if (!panel) {
          panel = createBuyPanel(sale, session, () => polling.hurry());
          box.append(panel.element);
        }
        if (!page.isConnected) showPage(sale.title, page);
        panel.update(sale);
        render();
      } else if (answer.kind === "refused" && !panel?.hasOrder()) {
        sale = null;
        winners.follow(null);
        showNotice(strings.noSale, strings.noSaleDetail);
      }
    },
    () => longestPollMs(sale),
  );
  onTick(render);
}
