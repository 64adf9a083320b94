import { call, salePath } from "./api.js";
import { onTick } from "./clock.js";
import { h, region, setText } from "./dom.js";
import { poll } from "./pace.js";
import { badge, picture, price, showConnection, showPage, testBadge } from "./parts.js";
import { phaseOf, timing } from "./phase.js";
import { strings } from "./strings.js";

/** @import { Sale } from "./api.js" */

const RANK = { open: 0, upcoming: 1, paused: 2, sold_out: 3, ended: 4 };

/** @param {Sale} a @param {Sale} b */
const byUrgency = (a, b) => RANK[phaseOf(a)] - RANK[phaseOf(b)] || Date.parse(a.starts_at) - Date.parse(b.starts_at);

/** @param {Sale} sale */
function card(sale) {
  const phase = phaseOf(sale);
  return h(
    "li",
    { class: "card" },
    picture(sale),
    h("div", { class: "badges" }, badge(phase, strings.phases[phase]), testBadge(sale)),
    h("h2", { dir: "auto" }, h("a", { class: "cover", href: salePath(sale.id) }, sale.title)),
    price(sale, sale.items),
    h("p", { class: "timing" }),
  );
}

export function showList() {
  /** @type {Sale[] | null} */
  let sales = null;
  const list = h("ul", { class: "sales" }, h("li", { class: "empty" }, strings.loading));
  const update = region(list);
  showPage(strings.sales, h("h1", {}, strings.sales), list);

  function render() {
    if (!sales) return;
    const sorted = [...sales].sort(byUrgency);
    const shown = sorted.map((sale) => [sale.id, sale.title, sale.image_url, phaseOf(sale), sale.items.map((item) => [item.price, item.list_price])]);
    update(shown, () => (sorted.length ? sorted.map(card) : [h("li", { class: "empty" }, h("h2", {}, strings.noSales), h("p", {}, strings.noSalesDetail))]));
    list.querySelectorAll(".timing").forEach((element, index) => {
      const { label, left } = timing(sorted[index]);
      setText(element, `${label} ${left}`);
    });
  }

  poll(
    () => call("GET", "/api/sales?limit=1000"),
    (answer) => {
      showConnection(answer.kind === "ok");
      if (answer.kind === "ok") sales = answer.body.sales;
      render();
    },
    () => 30_000,
  );
  onTick(render);
}
