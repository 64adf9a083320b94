// Finding orders, in one sale or in all.
import { admin, ApiError } from "../lib/api.js";
import { words } from "../lib/format.js";
import { may } from "../lib/me.js";
import { keepInAddress } from "../lib/place.js";
import { el } from "../ui/dom.js";
import { choiceField, grid, textField } from "../ui/fields.js";
import { form, valuesOf } from "../ui/form.js";
import { pagedList } from "../ui/paged-list.js";
import { bar, title } from "../ui/parts.js";
import { toast } from "../ui/toast.js";
import { exportPanel } from "./export.js";
import { wholeOrderId } from "./order-id.js";
import { orderTable } from "./order-table.js";

/** @import { Visit } from "../main.js" */
/** @import { Order } from "../lib/types.js" */
/** @import { OpenSale } from "./sale.js" */
/** @typedef {Record<string, string | null>} Filters The form's values, which the address keeps. */

const STATES = [
  "held",
  "paid",
  "shipped",
  "expired",
  "cancelled",
  "refund_due",
  "refunded",
  "rejected",
];

/** @type {[string, string][]} */
const KINDS = [
  ["real", "Real sales"],
  ["rehearsal", "Rehearsals"],
  ["all", "Both"],
];

/** @type {Record<string, string | undefined>} The API's `test` for each kind. */
const TEST = { real: "false", rehearsal: "true" };

/** @type {[string, string][]} */
const SORTS = [
  ["", "Newest first"],
  ["oldest", "Oldest first"],
];

/** @param {URLSearchParams} query @param {boolean} isOneSale */
function filterFields(query, isOneSale) {
  const states = STATES.map((state) => /** @type {[string, string]} */ ([state, words(state)]));
  const kind = choiceField("kind", "From", KINDS, query.get("kind"));
  const fields = [
    textField("buyer", "Buyer", query.get("buyer"), {
      attributes: { placeholder: "Id or e-mail" },
    }),
    textField("payment_id", "Payment id", query.get("payment_id")),
    textField("reference", "Shop's reference", query.get("reference")),
    choiceField("state", "State", [["", "Any"], ...states], query.get("state")),
    ...(isOneSale ? [] : [kind]),
    choiceField("sort", "Sort", SORTS, query.get("sort")),
  ];
  return { fields, kind };
}

/** What both the list and the export take. @param {Filters} filters */
function apiFilters({ state, buyer, payment_id, reference, kind }) {
  return { state, buyer, payment_id, reference, test: TEST[kind ?? "all"] };
}

/** @param {string} text @param {AbortSignal} signal */
async function openOrder(text, signal) {
  const id = await wholeOrderId(text, "id", signal);
  await admin("GET", ["orders", id], { signal }).catch((error) => {
    const isMissing = error instanceof ApiError && error.code === "not_found";
    throw isMissing ? new ApiError(error.code, "id: no order has this id") : error;
  });
  location.hash = `#/orders/${id}`;
}

/** @param {string | null} saleId @param {Visit} visit */
async function orderFinder(saleId, { query, signal }) {
  const path = saleId ? ["sales", saleId, "orders"] : ["orders"];
  const draw = (/** @type {Order[]} */ orders) => orderTable(orders, saleId ? "Sale" : undefined);
  const list = pagedList({ path, name: "orders", draw, empty: "No orders match.", signal });
  const id = textField("id", "Order id", "");
  const { fields, kind } = filterFields(query, saleId !== null);

  /** @param {Filters} filters */
  const load = (filters) => list.load({ ...apiFilters(filters), newest_first: !filters.sort });

  /** Makes the list show what the form says. */
  async function find() {
    const filters = valuesOf(fields);
    await load(filters);
    keepInAddress(filters);
    return filters;
  }

  /** Whoever looks for one buyer or payment wants it wherever it is. @param {Filters} filters */
  async function tryRehearsals(filters) {
    const isParticular = filters.buyer || filters.payment_id || filters.reference;
    if (!list.isEmpty() || filters.kind !== "real" || !isParticular) return;
    const query = { ...apiFilters({ ...filters, kind: "rehearsal" }), limit: 1 };
    const { orders } = await admin("GET", path, { query, signal });
    if (orders.length === 0) return;
    kind.control.value = "rehearsal";
    await find();
    toast("No real sale has such an order. These are from rehearsals.");
  }

  /** @param {Filters} values */
  async function submit(values) {
    if (values.id) await openOrder(values.id, signal);
    else await tryRehearsals(await find());
  }

  /** The form is read again, since Find may not have been pressed. */
  async function chooseExport() {
    if (id.read()) throw new Error("an export cannot go by an order id. Clear that field first");
    const filters = await find();
    const { state, buyer, payment_id, reference } = filters;
    return {
      query: { ...apiFilters(filters), sale: saleId },
      nameParts: [saleId ?? filters.kind, "orders", state, buyer, payment_id, reference],
    };
  }

  await load(valuesOf(fields));
  const search = form({
    content: [grid([id, ...fields])],
    fields: () => [id, ...fields],
    label: "Find",
    submit,
    look: "search",
  });
  const saving = may("export_orders") && exportPanel(chooseExport, signal);
  return [el("div", { class: "card" }, search, saving, list.element)];
}

/** @param {Visit} visit */
export const ordersPage = async (visit) => [
  bar(title("Orders")),
  ...(await orderFinder(null, visit)),
];

/** @param {OpenSale} open */
export const ordersTab = ({ sale, visit }) => orderFinder(sale.id, visit);
