// A sale's blocked buyers.
import { admin } from "../lib/api.js";
import { counted } from "../lib/format.js";
import { may } from "../lib/me.js";
import { keepInAddress } from "../lib/place.js";
import { ask } from "../ui/dialog.js";
import { button, el, update } from "../ui/dom.js";
import { grid, textField } from "../ui/fields.js";
import { form } from "../ui/form.js";
import { pagedList } from "../ui/paged-list.js";
import { buyerLink, card } from "../ui/parts.js";
import { toast } from "../ui/toast.js";
import { blockingCard } from "./blocking.js";

/** @import { OpenSale } from "./sale.js" */

/** @param {OpenSale} open */
export async function blockedTab({ sale, visit, watch, accept }) {
  const refresh = () =>
    Promise.allSettled([
      list.refresh().then(sayIfUnmatched),
      admin("GET", ["sales", sale.id]).then(accept),
    ]);

  /** @param {string} buyer */
  function unblock(buyer) {
    async function submit() {
      await admin("POST", ["sales", sale.id, "unblock"], { body: { buyers: [buyer] } });
      await refresh();
      toast(`Unblocked ${buyer}.`);
    }
    ask({
      title: `Unblock ${buyer}?`,
      text: "They will be able to buy in this sale again.",
      label: "Unblock",
      submit,
    });
  }

  const row = (/** @type {string} */ buyer) =>
    el(
      "li",
      { "data-key": buyer },
      buyerLink(buyer),
      may("unblock_buyers") &&
        button("Unblock", () => unblock(buyer), { "aria-label": `Unblock ${buyer}` }),
    );
  const list = pagedList({
    path: ["sales", sale.id, "blocked"],
    name: "buyers",
    draw: (/** @type {string[]} */ buyers) => el("ul", { class: "rows" }, ...buyers.map(row)),
    empty: "Nobody is blocked.",
    signal: visit.signal,
  });

  const wanted = textField("buyer", "Buyer id or e-mail", visit.query.get("buyer"), {
    attributes: { type: "search" },
  });
  const noMatch = el("p", { class: "note", role: "status" });

  /** @type {string | null} */
  let sought = null;

  function sayIfUnmatched() {
    const isUnmatched = !!sought && list.isEmpty();
    list.element.hidden = isUnmatched;
    update(noMatch, isUnmatched && `${sought} is not blocked in this sale.`);
  }

  /** @param {Record<string, string | null>} values */
  async function find({ buyer }) {
    if (!visit.signal.aborted) keepInAddress({ buyer });
    await list.load({ buyer });
    sought = buyer;
    sayIfUnmatched();
  }

  const search = form({
    content: [grid([wanted])],
    fields: () => [wanted],
    label: "Find",
    submit: find,
    look: "search",
  });
  const showAll = () => {
    wanted.control.value = "";
    return find({ buyer: null }).catch(refresh);
  };
  wanted.control.addEventListener("input", () => wanted.control.value === "" && showAll());

  const heading = el("h2");
  watch(({ blocked_count }) => (heading.textContent = counted(blocked_count, "blocked buyer")));
  await find({ buyer: wanted.read() });
  const blocking = may("block_buyers") && blockingCard(sale.id, () => showAll().then(refresh));
  const blocked = card(heading, search, noMatch, list.element);
  return [el("div", { class: "pair from-top" }, blocking, blocked)];
}
