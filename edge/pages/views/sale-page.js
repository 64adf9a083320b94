import { getSale } from "../base/api.js";
import { msUntil, onTick } from "../base/clock.js";
import { h, region, setText } from "../base/dom.js";
import { poll } from "../base/pace.js";
import { forgetDeletedSale } from "../base/storage.js";
import { strings } from "../base/strings.js";
import { hasWindow, listingsOf } from "../state/catalogue.js";
import { accessOf, hasRoom, isOver, isPreview, opensAt, phaseOf } from "../state/phase.js";
import { renewIfDue } from "../state/renewal.js";
import { createBuyPanel } from "./buy-panel.js";
import { drawFacts } from "./draw-facts.js";
import { createGallery } from "./gallery.js";
import { setTitle, showConnection, showNotice, showPage } from "./page.js";
import { image, saleLinks } from "./parts.js";
import { saleBadges, timing } from "./timing.js";
import { createWinnersBoard } from "./winners.js";

/** @import { Sale } from "../types.js" */
/** @import { Session } from "../state/session.js" */

/** @param {Sale | null} sale */
function longestPollMs(sale) {
  if (!sale) return 15_000;
  if (!isOver(sale)) return msUntil(sale.starts_at) > 60_000 ? 30_000 : 5000;
  // A draw and its queue go on after the end.
  return sale.draw && (sale.draw.phase !== "decided" || sale.waiting) ? 5000 : 60_000;
}

/**
 * Lays a sale out. Without a shop window, the clock, the cards and the form share one box.
 * @param {Sale} sale The sale as it is at first.
 * @param {Session} session
 * @param {import("./buy-panel.js").SalePoll} salePoll
 */
function createSaleView(sale, session, salePoll) {
  const panel = createBuyPanel(sale, session, salePoll);
  const winners = createWinnersBoard(sale.id, panel.isInLine);
  const badges = h("div", { class: "badges", role: "status" });
  const title = h("h1", { dir: "auto" });
  const heading = h("div", { class: "heading" }, badges, title);
  const hero = h("div", { class: "hero" });
  const description = h("p", { class: "description", dir: "auto" });
  const links = h("div");
  const draw = h("section", { class: "card draw" });
  const label = h("span");
  const left = h("strong", { role: "timer" });
  const at = h("span");
  const clock = h("div", { class: "clock" }, label, left, at);
  const box = h("section", { class: "card panel" }, clock, panel.has, panel.room, panel.form);
  const about = h("div", { class: "about" }, description, draw, winners.element, links);
  const element = panel.window
    ? h("article", { class: "drop" }, hero, heading, panel.window, box, about)
    : h("article", { class: "sale" }, hero, h("div", { class: "buying" }, heading, box), about);
  if (panel.window) heading.append(description);
  const updateBadges = region(badges);
  const updateHero = region(hero);
  const updateLinks = region(links);
  const updateDraw = region(draw);

  /** What changes with time. */
  function render() {
    const { login } = session;
    updateBadges([phaseOf(sale, login), accessOf(sale)], () => saleBadges(sale, login));
    const time = timing(sale, login);
    setText(label, time.label);
    setText(left, time.left);
    setText(at, time.at);
    clock.hidden = !time.label;
    // It stays large after the start: shrinking would pull the button from under a waiting finger.
    if (msUntil(opensAt(sale, login)) > 0) clock.classList.add("large");
    // In a waiting room, the place is what counts from then on.
    else if (hasRoom(sale)) clock.classList.remove("large");
    if (isOver(sale)) clock.classList.remove("large");

    panel.render();
    winners.follow(sale);
    if (!isOver(sale) && panel.mayLeave()) renewIfDue(session, sale);
  }

  /** @param {Sale} current */
  function update(current) {
    sale = current;
    // A sale's only item brings its product's pictures and words with it.
    const [only] = sale.items.length === 1 ? listingsOf(sale) : [];
    const pictures = only?.images ?? [];
    updateHero([sale.image_url, pictures], () => [
      pictures.length
        ? createGallery([...new Set([sale.image_url ?? [], pictures].flat())], only.name).element
        : image(sale.image_url, "picture"),
    ]);
    setTitle(sale.title);
    setText(title, sale.title);
    setText(description, [sale.description, only?.description].filter(Boolean).join("\n\n"));
    updateLinks(sale.links, () => [saleLinks(sale)]);
    updateDraw([sale.draw, sale.entries, sale.checkout], () => drawFacts(sale));
    panel.update(sale);
    render();
  }

  return { element, render, update, isInLine: panel.isInLine, stop: () => winners.follow(null) };
}

/** @param {string} id @param {Session} session */
export function showSale(id, session) {
  const banner = isPreview({ id }) && h("p", { class: "note preview" }, strings.preview);
  // A preview is the page as a visitor sees it, which asks nothing for any buyer.
  if (banner) session = { ...session, login: null };
  /** @type {Sale | null} */
  let sale = null;
  /** The sale that `view` was made for. @type {Sale | undefined} */
  let first;
  /** @type {ReturnType<typeof createSaleView> | undefined} */
  let view;

  /** @param {Sale} current */
  function show(current) {
    first ??= current;
    // The id names a new sale, and all that the page holds is the deleted one's.
    const isAnother =
      first.created_at && current.created_at && first.created_at !== current.created_at;
    // A window can show a sale that has lost its products, but a plain list cannot become one.
    const needsWindow = hasWindow(current) && !hasWindow(first);
    if (isAnother || needsWindow || hasRoom(current) !== hasRoom(first)) {
      polling.stop();
      return location.reload();
    }
    sale = current;
    forgetDeletedSale(sale);
    view ??= createSaleView(sale, session, polling);
    view.update(sale);
    if (!view.element.isConnected) showPage(sale.title, banner, view.element);
  }

  const polling = poll(
    () => getSale(id),
    (answer) => {
      if (answer.kind === "undecided") return showConnection(!sale);
      showConnection(true);
      if (answer.kind === "ok") return show(answer.body);
      sale = null;
      view?.stop();
      showNotice(strings.noSale, strings.noSaleDetail);
    },
    () => longestPollMs(sale),
    () => Boolean(sale && view?.isInLine()),
  );
  onTick(() => sale && view?.render());
}
