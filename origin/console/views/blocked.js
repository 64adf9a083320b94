// A sale's blocked buyers.
import { admin, ApiError } from "../lib/api.js";
import { counted, explain, number } from "../lib/format.js";
import { InputError } from "../lib/input-error.js";
import { ask } from "../ui/dialog.js";
import { button, el } from "../ui/dom.js";
import { field } from "../ui/fields.js";
import { form } from "../ui/form.js";
import { pagedList } from "../ui/paged-list.js";
import { buyerName, card, note } from "../ui/parts.js";
import { toast } from "../ui/toast.js";

/** @import { OpenSale } from "./sale.js" */

const BUYERS_IN_A_CALL = 1000;
const MOST_BLOCKED = 50_000;
const BUYER_ID_BYTES = 128;

/** Checks the whole list first, since it may take several calls. @param {string} text */
function parseBuyers(text) {
  const lines = text.split("\n").map((line) => line.trim());
  const tooLong = lines.findIndex((line) => new TextEncoder().encode(line).length > BUYER_ID_BYTES);
  if (tooLong >= 0)
    throw new InputError(
      `Line ${tooLong + 1} is longer than a buyer's id can be, which is ${BUYER_ID_BYTES} bytes.`,
    );
  const buyers = [...new Set(lines.filter(Boolean))];
  if (buyers.length === 0 || buyers.length > MOST_BLOCKED)
    throw new InputError(`Give 1 to ${number(MOST_BLOCKED)} ids, not ${number(buyers.length)}.`);
  return buyers;
}

/** @param {OpenSale} open */
export async function blockedTab({ sale, visit, watch, accept }) {
  const refresh = () =>
    Promise.allSettled([list.refresh(), admin("GET", ["sales", sale.id]).then(accept)]);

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

  /** @param {Record<string, string[]>} values */
  async function block({ buyers }) {
    for (let done = 0; done < buyers.length; done += BUYERS_IN_A_CALL) {
      try {
        await admin("POST", ["sales", sale.id, "block"], {
          body: { buyers: buyers.slice(done, done + BUYERS_IN_A_CALL) },
        });
      } catch (error) {
        if (done === 0 || !(error instanceof ApiError)) throw error;
        await refresh();
        throw new Error(`The first ${number(done)} were blocked, and then: ${explain(error)}`, {
          cause: error,
        });
      }
    }
    ids.control.value = "";
    await refresh();
    toast(`Blocked ${counted(buyers.length, "buyer")}.`);
  }

  const row = (/** @type {string} */ buyer) =>
    el(
      "li",
      { "data-key": buyer },
      buyerName(buyer),
      button("Unblock", () => unblock(buyer), { "aria-label": `Unblock ${buyer}` }),
    );
  const draw = (/** @type {string[]} */ buyers) => el("ul", { class: "rows" }, ...buyers.map(row));
  const list = pagedList({
    path: ["sales", sale.id, "blocked"],
    name: "buyers",
    draw,
    empty: "Nobody is blocked.",
    signal: visit.signal,
  });
  const ids = field(
    "buyers",
    "Buyer ids",
    el("textarea", { rows: 6, spellcheck: "false" }),
    parseBuyers,
    { required: true, hint: "One on each line, as the shop's token names them." },
  );
  const heading = el("h2");
  watch(({ blocked_count }) => (heading.textContent = counted(blocked_count, "blocked buyer")));
  await list.load();
  const about = note("They cannot buy in this sale. Orders that they already have stay.");
  const adding = form({
    content: [about, ids.element],
    fields: () => [ids],
    label: "Block",
    submit: block,
    look: "guarded start",
  });
  return [el("div", { class: "pair" }, card("Block buyers", adding), card(heading, list.element))];
}
