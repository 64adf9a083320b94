// Webhooks that have not reached the shop, and sending them again.
import { admin } from "../lib/api.js";
import { counted, number, words } from "../lib/format.js";
import { may } from "../lib/me.js";
import { poll } from "../lib/poll.js";
import { ask } from "../ui/dialog.js";
import { button, el } from "../ui/dom.js";
import { pagedList } from "../ui/paged-list.js";
import { bar, card, errorBox, note, orderLink, saleLink, table, time, title } from "../ui/parts.js";
import { toast } from "../ui/toast.js";

/** @import { Visit } from "../main.js" */
/** @import { AlertList, Event as ShopEvent, Webhook } from "../lib/types.js" */
/** @import { Column } from "../ui/parts.js" */

const POLL_MS = 5000;

/** @param {ShopEvent} event */
function subject({ data }) {
  if ("payments" in data) return orderLink(data.id);
  return saleLink("sale" in data ? String(data.sale) : data.id);
}

/** @param {Visit} visit */
export async function webhooksPage({ signal }) {
  const problem = errorBox();
  async function refresh() {
    await Promise.all([dead.refresh(), pending.refresh()]);
  }

  /** @param {string[]} path */
  async function redeliver(...path) {
    const { count } = await admin("POST", ["webhooks", ...path, "redeliver"]);
    toast(`${counted(count, "webhook")} will be sent again.`);
    await refresh();
  }

  /** @param {string} label @param {string} empty @param {Column<Webhook>} when */
  function list(label, empty, when) {
    /** @type {Column<Webhook>[]} */
    const columns = [
      { title: "Event", cell: ({ event }) => words(event.type) },
      { title: "About", cell: ({ event }) => subject(event) },
      when,
      { title: "Attempts", kind: "number", cell: ({ attempts }) => number(attempts) },
      { title: "Last error", kind: "wide", cell: (webhook) => webhook.last_error },
      {
        title: "Actions",
        kind: "controls",
        cell: ({ id }) =>
          may("redeliver_webhook") && button("Redeliver", () => redeliver(id).catch(problem.show)),
      },
    ];
    const draw = (/** @type {Webhook[]} */ rows) => table(label, columns, rows, ({ id }) => id);
    return pagedList({ path: ["webhooks"], name: "webhooks", draw, empty, signal });
  }

  const dead = list("Failed", "No webhook has failed for good.", {
    title: "Happened",
    cell: ({ event }) => time(event.timestamp),
  });
  const pending = list("Being tried", "Nothing is waiting to be sent.", {
    title: "Next attempt",
    cell: (webhook) => time(webhook.next_attempt_at),
  });
  /** @type {[AlertList, void, void]} */
  const [{ alerts }] = await Promise.all([
    admin("GET", ["alerts"], { signal }),
    dead.load({ state: "dead" }),
    pending.load({ state: "pending" }),
  ]);
  const about = note(
    "A webhook is a message that tells your shop's own system about an order or a sale.",
  );
  if (alerts.some(({ kind }) => kind === "webhooks_unset")) {
    const text =
      "No webhook address is set, so nothing is sent or tried. Whoever runs Doorbuster for you can set one.";
    return [bar(title("Webhooks")), about, card("Webhooks are not set up", note(text))];
  }
  poll(refresh, { everyMs: POLL_MS, signal, onOutcome() {} });

  const text = "Each is sent to the shop again, and retried if it fails. Mend the cause first.";
  const redeliverAll = () =>
    ask({
      title: "Redeliver every failed webhook?",
      text,
      label: "Redeliver all",
      submit: () => redeliver(),
    });
  return [
    bar(title("Webhooks")),
    about,
    problem.element,
    card(
      bar(
        el("h2", {}, "Failed"),
        may("redeliver_dead_webhooks") && button("Redeliver all", redeliverAll),
      ),
      note("These ran out of retries, and are kept until you redeliver them."),
      dead.element,
    ),
    card(
      "Being tried",
      note("Doorbuster retries these by itself. Redeliver one to have it sent now."),
      pending.element,
    ),
  ];
}
