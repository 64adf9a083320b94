// Editing a sale. Only what the operator changed is sent, so that another's edit of another field
// stands.
import { admin } from "../lib/api.js";
import { counted } from "../lib/format.js";
import { rememberZone, zoneOf } from "../lib/zone.js";
import { grid } from "../ui/fields.js";
import { changesSince, form, valuesOf } from "../ui/form.js";
import { card, note } from "../ui/parts.js";
import { toast } from "../ui/toast.js";
import { withJoinedChanges } from "./checkout-fields.js";
import { checkTimesAreMeant } from "./past-times.js";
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

/** @param {OpenSale} open */
export function settingsTab(open) {
  const { sale, accept } = open;
  const { zone, page, times, buying, paying, access, crowd } = saleFields(
    sale,
    () => sale,
    zoneOf(sale),
  );
  zone.control.addEventListener("change", () => rememberZone(sale, zone.read()));
  const fields = [...page, ...times, ...paying, ...buying, ...access, ...crowd];
  const saved = valuesOf(fields);
  const fixed = whyTimesAreFixed(sale);
  for (const { control } of times) control.disabled = !!fixed;
  open.watch(roomFreezer(fields));

  /** @param {Record<string, unknown>} values */
  async function submit(values) {
    const changes = changesSince(saved, values);
    const body = withJoinedChanges(open.sale, changes, values);
    const count = Object.keys(body).length;
    if (count === 0) return toast("Nothing was changed.");
    await checkTimesAreMeant({ ...open.sale, ...body }, zone.read(), open.sale);
    accept(await admin("PATCH", ["sales", sale.id], { body }));
    Object.assign(saved, changes);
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
