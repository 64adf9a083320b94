// Who changed what, the newest first.
import { admin } from "../lib/api.js";
import { DEEDS } from "../lib/deeds.js";
import { words } from "../lib/format.js";
import { may } from "../lib/me.js";
import { keepInAddress } from "../lib/place.js";
import { whoText } from "../lib/roles.js";
import { el, newId } from "../ui/dom.js";
import { grid, textField } from "../ui/fields.js";
import { form, valuesOf } from "../ui/form.js";
import { pagedList } from "../ui/paged-list.js";
import { bar, orderLink, saleLink, table, time, title } from "../ui/parts.js";
import { wholeOrderId } from "./order-id.js";

/** @import { Visit } from "../main.js" */
/** @import { Activity } from "../lib/types.js" */
/** @import { Field } from "../ui/fields.js" */
/** @import { Column } from "../ui/parts.js" */

/** @param {Activity} entry */
function person({ who, role }) {
  const isStaff = who !== role;
  const name = el("b", {}, el("bdi", {}, whoText(who)));
  return el("div", { class: "named" }, name, isStaff && el("small", {}, words(role)));
}

/** @param {Activity} entry */
function deed({ action, subject }) {
  const text = DEEDS[action] ?? words(action);
  return el("span", {}, text, subject && ": ", subject && el("bdi", {}, subject));
}

/** @type {Column<Activity>[]} */
const COLUMNS = [
  { title: "When", cell: ({ at }) => time(at) },
  { title: "Who", cell: person },
  { title: "What", kind: "wide", cell: deed },
  { title: "Sale", cell: ({ sale }) => sale && saleLink(sale) },
  { title: "Order", cell: ({ order }) => order && orderLink(order) },
];

const KEYS = ["owner", "shop"];

/** The filter takes a name as the list shows it. @param {string | null} who */
const whoAsStored = (who) =>
  KEYS.find((key) => whoText(key).toLowerCase() === who?.toLowerCase()) ?? who;

/** @param {Field} field @param {string[]} values */
function suggest({ control }, values) {
  const list = el("datalist", { id: newId() }, ...values.map((value) => el("option", { value })));
  control.setAttribute("list", list.id);
  control.after(list);
}

/** @param {AbortSignal} signal @returns {Promise<string[]>} */
async function staffNames(signal) {
  if (!may("list_staff")) return [];
  const { staff } = await admin("GET", ["staff"], { signal });
  return staff.map((/** @type {{name: string}} */ { name }) => name);
}

/** @param {Visit} visit */
export async function activityPage({ query, signal }) {
  const draw = (/** @type {Activity[]} */ rows) =>
    table("Activity", COLUMNS, rows, (row) => JSON.stringify(row));
  const list = pagedList({
    path: ["activity"],
    name: "activity",
    draw,
    empty: "Nothing matches.",
    signal,
  });
  const who = textField("who", "Who", query.get("who"));
  const fields = [
    who,
    textField("sale", "Sale id", query.get("sale")),
    textField("order", "Order id", query.get("order")),
  ];

  /** @param {Record<string, string | null>} values */
  async function submit(values) {
    const order = values.order && (await wholeOrderId(values.order, "order", signal));
    const filters = { who: whoAsStored(values.who), sale: values.sale, order };
    await list.load(filters);
    keepInAddress(filters);
  }

  const [names] = await Promise.all([staffNames(signal), list.load(valuesOf(fields))]);
  suggest(who, [...KEYS.map(whoText), ...names]);
  const filters = form({
    content: [grid(fields)],
    fields: () => fields,
    label: "Filter",
    submit,
    look: "search",
  });
  return [bar(title("Activity")), el("div", { class: "card" }, filters, list.element)];
}
