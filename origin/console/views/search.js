// What the search box found: buyers, orders, and the refusal that a reference stands for.
import { admin, ApiError } from "../lib/api.js";
import { trimmed } from "../lib/format.js";
import { may } from "../lib/me.js";
import { el, update } from "../ui/dom.js";
import { grid, textField } from "../ui/fields.js";
import { form } from "../ui/form.js";
import {
  banner,
  bar,
  buyerLink,
  card,
  code,
  facts,
  note,
  orderLink,
  saleLink,
  table,
  time,
  title,
} from "../ui/parts.js";
import { emailText } from "./buyer.js";
import { orderTable } from "./order-table.js";

/** @import { Visit } from "../main.js" */
/** @import { ExplainedRefusal, SearchResults } from "../lib/types.js" */
/** @import { Column } from "../ui/parts.js" */

const MAY_BE_REFERENCE = /^[a-z\d -]{12,40}$/i;

const WHAT_IT_TAKES =
  "The search takes an order's id or its last 12 characters, a buyer's id or e-mail address, " +
  "a payment id, your shop's reference for an order, or the reference that a refused shopper " +
  "was shown. It must be the whole of one of these.";

/** @type {Column<SearchResults["buyers"][number]>[]} */
const BUYER_COLUMNS = [
  { title: "Buyer", kind: "wide", cell: ({ id, name, email }) => buyerLink(id, name ?? email) },
  { title: "E-mail", cell: emailText },
  { title: "Id", cell: ({ id }) => code(id) },
];

/**
 * @param {string} text
 * @param {AbortSignal} signal
 * @returns {Promise<ExplainedRefusal | null>} Null unless the text is a refusal's reference.
 */
async function readReference(text, signal) {
  if (!may("read_reference") || !MAY_BE_REFERENCE.test(text)) return null;
  return admin("GET", ["references", text], { signal }).catch((error) => {
    if (error instanceof ApiError && error.code === "not_found") return null;
    throw error;
  });
}

/** The ids that an e-mail address has signed in with, and the text itself. @param {string} text */
async function idsOf(text) {
  /** @type {SearchResults} */
  const { buyers } = await admin("GET", ["search"], { query: { q: text } });
  return [...new Set([text, ...buyers.map(({ id }) => id)])];
}

/** @param {ExplainedRefusal} reading */
function verdictOf({ is_this_buyer: isTheirs, order }) {
  if (isTheirs === null) return banner("info", "The shopper was not signed in.");
  if (!isTheirs) return banner("warn", "No, it was shown to someone else.");
  const about = order ? [" It is about their order ", orderLink(order), "."] : [];
  return banner("good", "Yes, almost certainly.", ...about);
}

/** A reference does not name its buyer, but can be tried against one. @param {string} reference */
function whoseForm(reference) {
  const verdict = el("div", { role: "status" });
  const buyer = textField("buyer", "Was it this buyer's?", "", {
    required: true,
    attributes: { placeholder: "Id or e-mail" },
  });
  buyer.control.addEventListener("input", () => update(verdict));

  /** @param {Record<string, string>} values */
  async function submit(values) {
    /** @type {ExplainedRefusal[]} */
    const readings = await Promise.all(
      (await idsOf(values.buyer)).map((buyer) =>
        admin("GET", ["references", reference], { query: { buyer } }),
      ),
    );
    update(verdict, verdictOf(readings.find((it) => it.is_this_buyer) ?? readings[0]));
  }

  const content = [grid([buyer])];
  return [
    form({ content, fields: () => [buyer], label: "Check", submit, look: "search" }),
    verdict,
  ];
}

/** @param {ExplainedRefusal} refusal */
const refusalCard = ({ reference, at, sale, why }) =>
  card(
    "A shopper was refused",
    facts({
      Why: el("b", {}, why),
      When: time(at),
      Sale: sale && saleLink(sale),
      Reference: code(reference),
    }),
    ...whoseForm(reference),
  );

/** @param {Visit} visit */
export async function searchPage({ query, signal }) {
  const q = trimmed(query.get("q") ?? "");
  if (q === "") return [bar(title("Search")), note(WHAT_IT_TAKES)];
  /** @type {[SearchResults, ExplainedRefusal | null]} */
  const [{ orders, buyers, more }, refusal] = await Promise.all([
    admin("GET", ["search"], { query: { q }, signal }),
    readReference(q, signal),
  ]);
  const isEmpty = !refusal && orders.length === 0 && buyers.length === 0;
  return [
    bar(title("Results for ", el("q", {}, el("bdi", {}, q)))),
    isEmpty && card("Nothing was found", el("p", {}, WHAT_IT_TAKES)),
    refusal && refusalCard(refusal),
    buyers.length > 0 &&
      card(
        "Buyers",
        table("Buyers", BUYER_COLUMNS, buyers, ({ id }) => id),
      ),
    orders.length > 0 && card("Orders", orderTable(orders)),
    more && note("There are more. The Orders page lists them all, by buyer, payment or reference."),
  ];
}
