import { getSale } from "./api.js";
import { createBuyPanel } from "./buy-panel.js";
import { msUntil, onTick } from "./clock.js";
import { h, region, setText } from "./dom.js";
import { poll } from "./pace.js";
import { badge, picture, showConnection, showNotice, showPage, testBadge } from "./parts.js";
import { phaseOf, timing } from "./phase.js";
import { renewIfDue } from "./renewal.js";
import { strings } from "./strings.js";

/** @import { Sale } from "./api.js" */

/** @param {Sale | null} sale */
function longestPollMs(sale) {
  if (!sale) return 15_000;
  if (phaseOf(sale) === "ended") return 60_000;
  return msUntil(sale.starts_at) > 60_000 ? 30_000 : 5000;
}

/** @param {string} id @param {import("./session.js").Session} session */
export function showSale(id, session) {
  /** @type {Sale | null} */
  let sale = null;
  /** @type {ReturnType<typeof createBuyPanel> | null} */
  let panel = null;

  const badges = h("div", { class: "badges", role: "status" });
  const title = h("h1", { dir: "auto" });
  const about = h("div", { class: "about" });
  const [label, left, at] = [h("span"), h("strong", { role: "timer" }), h("span")];
  const clock = h("div", { class: "clock" }, label, left, at);
  const box = h("section", { class: "card panel" }, clock);
  const page = h("article", { class: "sale" }, h("div", { class: "heading" }, badges, title), box, about);
  const updateBadges = region(badges);
  const updateAbout = region(about);

  function render() {
    if (!sale || !panel) return;
    const current = sale;
    const phase = phaseOf(sale);
    updateBadges(phase, () => [badge(phase, strings.phases[phase]), testBadge(current)]);
    updateAbout([sale.image_url, sale.description], () => [
      picture(current),
      current.description && h("p", { class: "description", dir: "auto" }, current.description),
    ]);
    setText(title, sale.title);

    const time = timing(sale);
    setText(label, time.label);
    setText(left, time.left);
    setText(at, time.at);
    clock.hidden = !time.label;
    // It stays large after the start: shrinking would pull the button from under a waiting finger.
    if (msUntil(sale.starts_at) > 0) clock.classList.add("large");

    panel.render();
    if (phase !== "ended") renewIfDue(session, sale);
  }

  const polling = poll(
    () => getSale(id),
    (answer) => {
      showConnection(answer.kind !== "undecided");
      if (answer.kind === "ok") {
        sale = answer.body;
        if (!panel) {
          panel = createBuyPanel(sale, session, () => polling.hurry());
          box.append(panel.element);
        }
        panel.update(sale);
        render();
        if (!page.isConnected) showPage(sale.title, page);
      } else if (answer.kind === "refused" && !panel?.hasOrder()) {
        sale = null;
        showNotice(strings.noSale, strings.noSaleDetail);
      }
    },
    () => longestPollMs(sale),
  );
  onTick(render);
}
