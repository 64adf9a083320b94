// Publishing, copying, pausing, resuming, closing and deleting a sale.
import { admin } from "../lib/api.js";
import { counted } from "../lib/format.js";
import { may } from "../lib/me.js";
import { waitingIn } from "../lib/stock.js";
import { forgetZone } from "../lib/zone.js";
import { ask } from "../ui/dialog.js";
import { button } from "../ui/dom.js";
import { toast } from "../ui/toast.js";
import { copySale } from "./copy-sale.js";
import { publish, withdraw } from "./publish.js";

/** @import { OpenSale } from "./sale.js" */

/**
 * The buttons for what the sale's state and the operator's role allow.
 * @param {OpenSale} open
 * @param {(error: unknown) => void} showError
 */
export function saleActions(open, showError) {
  const { sale, accept } = open;

  /** @param {string} action @param {string} done */
  async function change(action, done) {
    showError(null);
    accept(await admin("POST", ["sales", sale.id, action]));
    toast(done);
  }

  // A pause can be undone and may be urgent, so it does not ask.
  const pause = () =>
    change("pause", "The sale is paused. Holds still expire, and can still be paid.").catch(
      showError,
    );
  const resume = () => change("resume", "The sale is resumed.").catch(showError);
  const close = () =>
    ask({
      title: `Close ${sale.title}?`,
      text:
        "It ends now. Holds can still be paid. Once the last is decided the sale settles, " +
        "and cannot be opened again.",
      label: "Close the sale",
      danger: true,
      submit: () => change("close", "The sale is closed."),
    });
  const endQueue = () =>
    ask({
      title: `End the queue of ${sale.title}?`,
      text:
        `Lapsed units will no longer be offered to the ${counted(sale.waiting, "buyer")} in it. ` +
        "This cannot be undone.",
      label: "End the queue",
      danger: true,
      submit: () => change("close", "The queue has ended."),
    });
  async function remove() {
    const isDeleted = await ask({
      title: `Delete ${sale.title}?`,
      text:
        "The sale goes for good, with its " +
        `${counted(sale.order_count, "order")}${sale.entries > 0 ? ", its entries" : ""} and its ` +
        "events, sent or not.",
      label: "Delete the sale",
      danger: true,
      submit: () => admin("DELETE", ["sales", sale.id]),
    });
    if (!isDeleted) return;
    forgetZone(sale);
    toast(`Deleted ${sale.id}.`);
    location.hash = "#/";
  }

  const isRunning = sale.status !== "ended" && !sale.draft;
  const isUpcoming = isRunning && sale.status === "upcoming";
  const isUntouched = sale.order_count + sale.entries === 0;
  return [
    may("edit_sale") &&
      sale.draft &&
      button("Publish", () => publish(open), { class: "primary", "data-key": "publish" }),
    may("copy_sale") && button("Copy", () => copySale(sale), { "data-key": "copy" }),
    sale.paused
      ? may("resume_sale") &&
        sale.status !== "ended" &&
        button("Resume", resume, { class: "primary" })
      : may("pause_sale") && isRunning && button("Pause", pause),
    may("edit_sale") &&
      isUpcoming &&
      isUntouched &&
      button("Unpublish", () => withdraw(open), { "data-key": "withdraw" }),
    may("close_sale") &&
      (sale.draw ? isUpcoming : isRunning) &&
      button("Close", close, { class: "danger", "data-key": "close" }),
    may("close_sale") &&
      sale.draw?.phase === "decided" &&
      waitingIn(sale) > 0 &&
      button("End the queue", endQueue, { class: "danger", "data-key": "queue" }),
    may("delete_sale") &&
      (sale.test || isUntouched) &&
      button("Delete", remove, { class: "danger", "data-key": "delete" }),
  ];
}
