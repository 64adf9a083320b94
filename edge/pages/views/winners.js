// The winners board. The edge serves it from its copy, with the names already masked.
import { call, saleApi } from "../base/api.js";
import { msUntil } from "../base/clock.js";
import { button, h, region, setText } from "../base/dom.js";
import { count } from "../base/format.js";
import { poll } from "../base/pace.js";
import { isOver } from "../state/phase.js";
import { strings } from "../base/strings.js";

const AT_FIRST = 10;

/** @param {string} id @param {() => boolean} isInLine Whether the shopper waits in a waiting room. */
export function createWinnersBoard(id, isInLine) {
  /** @type {{rank: number, name: string, item: string}[]} */
  let winners = [];
  /** @type {ReturnType<typeof poll> | null} */
  let polling = null;
  let showsAll = false;
  let over = false;

  const list = h("ol");
  const update = region(list);
  const none = h("p", { class: "muted" }, strings.loading);
  const toggle = button("", "plain", () => {
    showsAll = !showsAll;
    render();
  });
  const element = h(
    "section",
    { class: "card winners", hidden: "" },
    h("h2", {}, strings.winners),
    none,
    list,
    toggle,
  );
  toggle.hidden = true;

  function render() {
    const shown = showsAll ? winners : winners.slice(0, AT_FIRST);
    update(shown, () =>
      shown.map(({ rank, name, item }) =>
        h(
          "li",
          {},
          h("b", {}, count(rank)),
          h("bdi", {}, name),
          h("bdi", { class: "muted" }, item),
        ),
      ),
    );
    setText(none, winners.length ? "" : strings.noWinners);
    setText(toggle, showsAll ? strings.showFewer : strings.showAll(count(winners.length)));
    toggle.hidden = winners.length <= AT_FIRST;
  }

  /** @param {import("../types.js").Answer<{winners: typeof winners}>} answer */
  function show(answer) {
    if (answer.kind !== "ok") return setText(none, winners.length ? "" : strings.reconnecting);
    winners = answer.body.winners;
    render();
  }

  return {
    element,

    /** @param {import("../types.js").Sale | null} sale */
    follow(sale) {
      const wanted =
        sale?.show_winners &&
        (sale.draw ? sale.draw.phase === "decided" : msUntil(sale.starts_at) <= 0);
      over = Boolean(sale && isOver(sale) && !sale.waiting);
      element.hidden = !wanted;
      if (!wanted) polling?.stop();
      polling = wanted
        ? (polling ??
          poll(
            () => call("GET", saleApi(id, "winners")),
            show,
            () => (over ? 60_000 : 8000),
            isInLine,
          ))
        : null;
    },
  };
}
