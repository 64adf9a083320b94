// A sale as it runs: its counters, and charts of the last five minutes.
import { counted, number, units, words } from "../lib/format.js";
import { may } from "../lib/me.js";
import { stockOf, waitingIn } from "../lib/stock.js";
import { chart } from "../ui/chart.js";
import { el, update } from "../ui/dom.js";
import { banner, facts, note } from "../ui/parts.js";

/** @import { Point } from "../lib/timeline.js" */
/** @import { Sale } from "../lib/types.js" */
/** @import { Series } from "../ui/chart.js" */
/** @import { OpenSale } from "./sale.js" */

/** The commonest refusals keep their colours, whichever others appear. */
const COMMON_REFUSALS = ["not_started", "busy", "limit_reached", "sold_out", "rate_limited"];
const COLOURS = 8;

/** @param {Point[]} points @returns {Series[]} */
function refusalSeries(points) {
  const seen = new Set(
    points.flatMap((point) =>
      [...(point.refusalRates ?? [])].filter(([, rate]) => rate > 0).map(([code]) => code),
    ),
  );
  const rare = [...seen].filter((code) => !COMMON_REFUSALS.includes(code));
  return [...seen].sort().map((code) => ({
    name: words(code),
    colour: [...COMMON_REFUSALS, ...rare].indexOf(code) % COLOURS,
    value: ({ refusalRates }) => (refusalRates ? (refusalRates.get(code) ?? 0) : null),
  }));
}

/** @param {Sale} sale @param {Point[]} points @returns {Parameters<typeof chart>[0][]} */
function charts(sale, points) {
  /** @type {Series[]} */
  const entries =
    sale.draw || sale.waitlist
      ? [{ name: "Entries", colour: 4, value: (point) => point.entryRate }]
      : [];
  const hasUnlimited = sale.items.some((item) => item.total === null);
  const leftOut = hasUnlimited ? " Available leaves out unlimited items." : "";
  return [
    {
      title: "Stock",
      scope: `Units of this sale, from the ledger.${leftOut}`,
      series: [
        { name: "Available", colour: 0, value: (point) => point.stock.available },
        { name: "Held", colour: 1, value: (point) => point.stock.held },
        { name: "Sold", colour: 2, value: (point) => point.stock.sold },
      ],
    },
    {
      title: "Orders per second",
      scope: "This sale, through all origins. Rejected orders count too.",
      series: [{ name: "Orders", colour: 0, value: (point) => point.orderRate }, ...entries],
    },
    {
      title: "Refusals per second",
      scope: "All sales. This origin only, and what the edge told it.",
      series: refusalSeries(points),
      empty: "No refusals in this time.",
    },
    {
      title: "Queue depth",
      scope: "All sales. In flight is for this origin only.",
      series: [
        { name: "Queued at the gate", colour: 4, value: (point) => point.streamDepth },
        { name: "In flight", colour: 0, value: (point) => point.inFlight },
      ],
    },
    {
      title: "Latency",
      scope: "Of purchases, in ms. All sales, this origin only.",
      series: [
        { name: "Median", colour: 0, value: (point) => point.medianMs },
        { name: "99th percentile", colour: 3, value: (point) => point.p99Ms },
      ],
    },
  ];
}

/** @param {OpenSale} open */
export function liveTab({ watch, timeline }) {
  const alerts = el("div", { role: "status" });
  const view = el("div", { class: "stack" });
  watch((sale) => {
    const { available, held, sold } = stockOf(sale.items);
    const dead = timeline.last?.figures.dead_webhooks ?? 0;
    update(
      alerts,
      timeline.last?.figures.gate_up === false &&
        banner(
          "warn",
          "Redis is not answering this origin. It sells from the ledger alone, more slowly.",
        ),
      dead > 0 &&
        may("list_webhooks") &&
        banner(
          "warn",
          el("a", { href: "#/webhooks" }, counted(dead, "webhook")),
          " ran out of retries.",
        ),
    );
    const hasEntries = !!sale.draw || sale.waitlist;
    // In a waiting room, "Waiting" would be taken for its line.
    const queue = sale.mode === "waiting_room" ? "On the waitlist" : "Waiting";
    const counters = {
      Available: units(available),
      Held: number(held),
      Sold: number(sold),
      Orders: number(sale.order_count),
      Entries: hasEntries && number(sale.entries),
      [queue]: hasEntries && number(waitingIn(sale)),
    };
    update(
      view,
      facts(counters, "counters"),
      el(
        "div",
        { class: "charts" },
        ...charts(sale, timeline.points).map((one) => chart(one, timeline.points)),
      ),
      note(
        "The charts hold up to five minutes, read every two seconds while this sale is in view.",
      ),
    );
  });
  return [alerts, view];
}
