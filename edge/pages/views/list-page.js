import { call, salePath } from "../base/api.js";
import { onTick } from "../base/clock.js";
import { h, region, setText } from "../base/dom.js";
import { meter, price } from "./offer.js";
import { poll } from "../base/pace.js";
import { accessOf, isOver, phaseOf } from "../state/phase.js";
import { showConnection, showPage } from "./page.js";
import { image } from "./parts.js";
import { saleBadges, timing } from "./timing.js";
import { strings } from "../base/strings.js";

/** @import { Summary } from "../types.js" */

const BY_URGENCY = [
  "open",
  "upcoming",
  "drawing",
  "all_held",
  "paused",
  "sold_out",
  "drawn",
  "ended",
];

/** @param {import("../state/session.js").Session} session */
export function showList(session) {
  /** @type {Summary[] | null} */
  let sales = null;
  const list = h("ul", { class: "sales" });
  const update = region(list);
  /** @type {((sale: Summary) => void)[]} */
  let refreshers = [];

  /** @param {Summary} sale */
  const urgency = (sale) => BY_URGENCY.indexOf(phaseOf(sale, session.login));

  /** @param {Summary} sale */
  function card(sale) {
    const stock = h("div");
    const time = h("p", { class: "timing" });
    const updateStock = region(stock);
    refreshers.push((current) => {
      const { label, left } = timing(current, session.login);
      setText(time, `${label} ${left}`);
      updateStock(current.goods, () => [!isOver(current) && meter(current, current.goods)]);
    });
    return h(
      "li",
      { class: "card" },
      image(sale.image_url, "picture"),
      h("div", { class: "badges" }, ...saleBadges(sale, session.login)),
      h("h2", { dir: "auto" }, h("a", { class: "cover", href: salePath(sale.id) }, sale.title)),
      price(sale, sale.goods),
      stock,
      time,
    );
  }

  function render() {
    if (!sales) return;
    if (!list.isConnected) showPage(strings.sales, h("h1", {}, strings.sales), list);
    const sorted = [...sales].sort(
      (a, b) => urgency(a) - urgency(b) || Date.parse(a.starts_at) - Date.parse(b.starts_at),
    );
    const shown = sorted.map((sale) => [
      sale.id,
      sale.title,
      sale.image_url,
      urgency(sale),
      accessOf(sale),
      sale.mode,
      sale.goods.lowest_price,
      sale.goods.list_price,
      sale.goods.highest_price,
    ]);
    update(shown, () => {
      refreshers = [];
      return sorted.length
        ? sorted.map(card)
        : [
            h(
              "li",
              { class: "empty" },
              h("h2", {}, strings.noSales),
              h("p", {}, strings.noSalesDetail),
            ),
          ];
    });
    for (const [index, refresh] of refreshers.entries()) refresh(sorted[index]);
  }

  poll(
    () => call("GET", "/api/sale-summaries?limit=1000"),
    (answer) => {
      showConnection(answer.kind === "ok" || !sales);
      if (answer.kind === "ok") sales = answer.body.sales;
      render();
    },
    () => 30_000,
  );
  onTick(render);
}
