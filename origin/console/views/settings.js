// Editing a sale. Only what the operator changed is sent, so that another's edit of another field
// stands.
import { admin } from "../lib/api.js";
import { counted } from "../lib/format.js";
import { ask } from "../ui/dialog.js";
import { grid } from "../ui/fields.js";
import { changesSince, form, valuesOf } from "../ui/form.js";
import { card, note } from "../ui/parts.js";
import { toast } from "../ui/toast.js";
import { withCheckoutTerms } from "./checkout-fields.js";
import { roomFreezer } from "./room-freeze.js";
import { saleFields } from "./sale-fields.js";

/** @import { Sale } from "../lib/types.js" */
/** @import { OpenSale } from "./sale.js" */

/** @param {Sale} sale */
function whyTimesAreFixed(sale) {
  if (sale.settled_at) return "The sale has settled, so its times cannot change.";
  return (
    !!sale.draw && sale.status !== "upcoming" && "The draw has opened, so its times cannot change."
  );
}

/** A start in the past shuffles a room for good. @param {Sale} sale @param {unknown} startsAt */
async function checkStartIsMeant(sale, startsAt) {
  const isWaiting = sale.mode === "waiting_room" && sale.status === "upcoming";
  if (!isWaiting || typeof startsAt !== "string" || Date.parse(startsAt) > Date.now()) return;
  const isMeant = await ask({
    title: `Start ${sale.title} now?`,
    text: "That start has passed. The room is shuffled at once, and the start cannot move again.",
    label: "Start the sale",
    danger: true,
    submit() {},
  });
  if (!isMeant) throw new Error("nothing was saved");
}

/** @param {OpenSale} open */
export function settingsTab(open) {
  const { sale, accept } = open;
  const { zone, page, times, buying, paying, access, crowd } = saleFields(sale, () => sale);
  const fields = [...page, ...times, ...paying, ...buying, ...access, ...crowd];
  const saved = withCheckoutTerms(valuesOf(fields));
  const fixed = whyTimesAreFixed(sale);
  for (const { control } of times) control.disabled = !!fixed;
  open.watch(roomFreezer(fields));

  /** @param {Record<string, unknown>} values */
  async function submit(values) {
    // A frozen box is not among the values, and would count as cleared in the list that it joins.
    const byEmail = { "limit_by.email": open.sale.limit_by.includes("email") };
    const body = changesSince(saved, withCheckoutTerms({ ...byEmail, ...values }));
    const count = Object.keys(body).length;
    if (count === 0) return toast("Nothing was changed.");
    await checkStartIsMeant(open.sale, body.starts_at);
    accept(await admin("PATCH", ["sales", sale.id], { body }));
    Object.assign(saved, body);
    toast(`Saved ${counted(count, "change")}.`);
  }

  const content = [
    card("Its page", grid(page)),
    card("When", fixed && note(fixed), grid([zone, ...times])),
    card("Paying and shipping", grid(paying)),
    card("Buying", grid(buying)),
    card("Who may buy", grid(access)),
    card("The crowd", grid(crowd)),
  ];
  return [
    form({ content, fields: () => fields, label: "Save changes", submit, look: "guarded long" }),
  ];
}
