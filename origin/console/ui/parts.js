// The pieces that views are made of.
import { explain, moment, optionsText, shortId, words } from "../lib/format.js";
import { may } from "../lib/me.js";
import { isOngoing } from "../lib/poll.js";
import { el, svg, update } from "./dom.js";

/** @import { Child } from "./dom.js" */
/** @import { Sale } from "../lib/types.js" */
/**
 * @template Row
 * @typedef {{title: string, cell: (row: Row) => Child, kind?: "number" | "controls" | "wide"}}
 *   Column
 */

/** @type {Record<string, string[]>} */
const TONES = {
  good: ["open", "paid", "shipped", "won", "decided", "captured", "delivered"],
  warn: [
    "paused",
    "held",
    "waiting",
    "sold_out",
    "authorised",
    "refunding",
    "unchecked",
    "partly_refunded",
  ],
  bad: ["refund_due", "rejected", "excluded", "declined", "refund_failed", "failed"],
  info: ["upcoming", "entered", "draw", "waiting_room", "waitlist"],
};

/** @param {string} state */
export const badge = (state) =>
  el(
    "span",
    { class: `badge ${Object.keys(TONES).find((tone) => TONES[tone].includes(state)) ?? ""}` },
    words(state),
  );

/** @param {Sale} sale */
export function saleBadges(sale) {
  const isPausedAhead = sale.paused && sale.status === "upcoming";
  const states = [
    sale.settled_at ? "settled" : sale.status,
    isPausedAhead && "paused",
    sale.draw && "draw",
    sale.mode === "waiting_room" && "waiting_room",
    sale.waitlist && "waitlist",
    sale.test && "test",
  ];
  return el("span", { class: "badges" }, ...states.map((state) => state && badge(state)));
}

/** @param {Child[]} children */
export const title = (...children) => el("h1", { tabindex: -1 }, ...children);

/** @param {Child} heading @param {Child[]} actions */
export const bar = (heading, ...actions) =>
  el("div", { class: "bar" }, heading, el("div", { class: "actions" }, ...actions));

/** @param {string | Node} heading @param {Child[]} children */
export const card = (heading, ...children) =>
  el(
    "section",
    { class: "card" },
    typeof heading === "string" ? el("h2", {}, heading) : heading,
    ...children,
  );

/** @param {Child[]} children */
export const note = (...children) => el("p", { class: "note" }, ...children);

/** @param {"good" | "warn" | "bad" | "info"} tone @param {Child[]} children */
export const banner = (tone, ...children) => el("p", { class: `banner ${tone}` }, ...children);

/** @param {string} text */
export const code = (text) => el("code", {}, text);

/**
 * An item or an order's line, with its sku.
 * @param {{sku: string, name: string | null, options: Record<string, string>}} item
 * @param {string} [product] Its product's name.
 */
export function itemName({ sku, name, options }, product) {
  const details = [product, optionsText(options)].filter(Boolean).join(" · ");
  return el(
    "div",
    { class: "named" },
    name && el("b", {}, name),
    details && el("small", {}, details),
    code(sku),
  );
}

/** @param {string | null} at */
export const time = (at) => at && el("time", { datetime: at }, moment(at));

/** @param {string} id @param {string} [text] */
export const saleLink = (id, text = id) => el("a", { href: `#/sales/${id}` }, text);

/** @param {string} id */
export function orderLink(id) {
  const short = code(shortId(id));
  return may("get_order") ? el("a", { href: `#/orders/${id}`, title: id }, short) : short;
}

/** @param {string | null} buyer */
export const buyerName = (buyer) =>
  buyer === null ? el("em", {}, "Erased") : el("bdi", {}, buyer);

/**
 * A link to the buyer's page, for those who may see it.
 * @param {string | null} buyer
 * @param {string | null} [knownAs] A name or an e-mail address, which says more than an id.
 */
export function buyerLink(buyer, knownAs) {
  const name = buyerName(buyer && (knownAs ?? buyer));
  if (buyer === null || !may("get_buyer")) return name;
  return el("a", { href: `#/buyer?id=${encodeURIComponent(buyer)}` }, name);
}

/**
 * Names and values. One with no value is left out.
 * @param {Record<string, Child>} values
 * @param {string} [look]
 */
export function facts(values, look = "facts") {
  const given = Object.entries(values).filter(([, value]) => value);
  return el(
    "dl",
    { class: look },
    ...given.map(([name, value]) => el("div", {}, el("dt", {}, name), el("dd", {}, value))),
  );
}

/**
 * @param {{sold: number, held: number, available: number | null}} stock Its figures stand beside
 *   it, so it is decoration.
 */
export function stockMeter({ sold, held, available }) {
  const all = Math.max(1, sold + held + (available ?? 0));
  const parts = [
    svg("rect", { class: "sold", width: sold / all, height: 1 }),
    svg("rect", { class: "held", x: sold / all, width: held / all, height: 1 }),
  ];
  return (
    available !== null &&
    svg(
      "svg",
      { class: "meter", viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": "true" },
      ...parts,
    )
  );
}

/**
 * On a phone, each row becomes a block with its own labels.
 * @template Row
 * @param {string} label
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 * @param {(row: Row) => string} keyOf
 */
export function table(label, columns, rows, keyOf) {
  const head = columns.map(({ title, kind }) =>
    el("th", { scope: "col", class: kind }, el("span", {}, title)),
  );
  const cells = (/** @type {Row} */ row) =>
    columns.map(({ title, kind, cell }) =>
      el("td", { class: kind, "data-label": title }, cell(row)),
    );
  const body = rows.map((row) => el("tr", { "data-key": keyOf(row) }, ...cells(row)));
  return el(
    "table",
    { class: "list", "aria-label": label },
    el("thead", {}, el("tr", {}, ...head)),
    el("tbody", {}, ...body),
  );
}

/**
 * A place for an error, which a screen reader announces. `show(null)` empties it, and so does the
 * next press of any button, unless the error is a poll's.
 * @param {string} [advice]
 */
export function errorBox(advice = "") {
  const element = el("div", { role: "alert" });

  /** @param {unknown} error */
  function show(error) {
    if (!error) return update(element);
    const message = banner("bad", `${explain(error)} ${advice}`.trim());
    message.toggleAttribute("data-passing", !isOngoing(error));
    update(element, message);
  }
  return { element, show };
}
