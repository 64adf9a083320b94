// Finding orders, in one sale or in all.
import { admin, ApiError, queryString } from "../lib/api.js";
import { linesText, words } from "../lib/format.js";
import { money } from "../lib/money.js";
import { el } from "../ui/dom.js";
import { choiceField, grid, textField } from "../ui/fields.js";
import { form } from "../ui/form.js";
import { pagedList } from "../ui/paged-list.js";
import {
  badge,
  bar,
  buyerName,
  card,
  note,
  orderLink,
  saleLink,
  table,
  time,
  title,
} from "../ui/parts.js";
import { exportPanel } from "./export.js";

/** @import { Visit } from "../main.js" */
/** @import { Order } from "../lib/types.js" */
/** @import { Column } from "../ui/parts.js" */
/** @import { OpenSale } from "./sale.js" */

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

/** What needs the operator shows in the list too. @param {Order} order */
const stateBadges = ({ state, charge, unchecked }) =>
  el(
    "span",
    { class: "badges" },
    badge(state),
    charge?.state === "refund_failed" && badge("refund_failed"),
    !!unchecked?.length && badge("unchecked"),
  );

/** @type {Column<Order>[]} */
const COLUMNS = [
  { title: "Order", cell: (order) => orderLink(order.id) },
  { title: "State", cell: stateBadges },
  { title: "Sale", cell: (order) => saleLink(order.sale) },
  { title: "Buyer", cell: (order) => buyerName(order.buyer) },
  { title: "Items", cell: (order) => linesText(order.lines) },
  { title: "Total", kind: "number", cell: (order) => money(order.total, order) },
  { title: "Placed", cell: (order) => time(order.created_at) },
];

/** @param {string} id */
async function openOrder(id) {
  try {
    location.hash = `#/orders/${(await admin("GET", ["orders", id])).id}`;
  } catch (error) {
    throw error instanceof ApiError && error.code === "not_found"
      ? new ApiError(error.code, "id: no order has this id")
      : error;
  }
}

/** @param {string | null} saleId @param {Visit} visit */
async function orderFinder(saleId, { query, signal }) {
  const path = saleId ? ["sales", saleId, "orders"] : ["orders"];
  const columns = COLUMNS.filter(({ title }) => !saleId || title !== "Sale");
  const draw = (/** @type {Order[]} */ orders) =>
    table("Orders", columns, orders, (order) => order.id);
  const list = pagedList({ path, name: "orders", draw, empty: "No orders match.", signal });
  const states = STATES.map((state) => /** @type {[string, string]} */ ([state, words(state)]));
  const fields = [
    textField("id", "Order id", ""),
    textField("buyer", "Buyer", query.get("buyer")),
    textField("payment_id", "Payment id", query.get("payment_id")),
    choiceField("state", "State", [["", "Any"], ...states], query.get("state")),
  ];
  /** @type {Record<string, string | null>} */
  let filter = Object.fromEntries(fields.slice(1).map((field) => [field.name, field.read()]));

  /** @param {Record<string, string | null>} values */
  async function submit({ id, ...wanted }) {
    if (id?.trim()) return openOrder(id.trim());
    await list.load(wanted);
    filter = wanted;
    // So that the way back from an order leads to the same search.
    history.replaceState(null, "", `#/${path.join("/")}?${queryString(filter)}`);
  }

  await list.load(filter);
  const search = form({
    content: [grid(fields)],
    fields: () => fields,
    label: "Find",
    submit,
    look: "search",
  });
  const saving = exportPanel(saleId, () => filter, signal);
  return [
    card(
      "Find orders",
      note("They are listed oldest first. A search matches the whole of an id."),
      search,
      saving,
      list.element,
    ),
  ];
}

/** @param {Visit} visit */
export const ordersPage = async (visit) => [
  bar(title("Orders")),
  ...(await orderFinder(null, visit)),
];

/** @param {OpenSale} open */
export const ordersTab = ({ sale, visit }) => orderFinder(sale.id, visit);
