import { admin } from "../lib/api.js";
import { rememberZone, zoneOf } from "../lib/zone.js";
import { ask } from "../ui/dialog.js";
import { checkField, textField } from "../ui/fields.js";
import { timeField, zoneField } from "../ui/time-field.js";
import { toast } from "../ui/toast.js";
import { checkTimesAreMeant } from "./past-times.js";
import { idField, listedField, testField } from "./sale-fields.js";

/** @import { Sale } from "../lib/types.js" */

/** The end of a copy that lasts as long as `sale`. @param {Sale} sale @param {string} start */
function usualEnd(sale, start) {
  const length = Date.parse(sale.ends_at) - Date.parse(sale.starts_at);
  return new Date(Date.parse(start) + length).toISOString();
}

/** Asks for what a copy cannot share with its original, and then opens it. @param {Sale} sale */
export async function copySale(sale) {
  const id = idField();
  const zoneChoice = zoneField(zoneOf(sale), { wide: true });

  /** @param {Record<string, any>} values */
  async function submit({ zone, ...body }) {
    const times = { ...sale, ...body, ends_at: body.ends_at ?? usualEnd(sale, body.starts_at) };
    await checkTimesAreMeant({ ...times, starts_at: body.starts_at }, zone);
    rememberZone(await admin("POST", ["sales", sale.id, "copy"], { body }), zone);
  }

  const isCopied = await ask({
    title: `Copy ${sale.title}`,
    text:
      "The copy gets this sale's settings, products and items, with each item's total as its " +
      "stock. It gets no orders, entries or blocked buyers." +
      (sale.mode === "waiting_room" ? " Its room opens as long before its start, and empty." : ""),
    fields: [
      id,
      textField("title", "Title", sale.title, { required: true }),
      zoneChoice,
      timeField("starts_at", "Starts", null, zoneChoice.control, { required: true }),
      timeField("ends_at", "Ends", null, zoneChoice.control, {
        hint: "If empty, it lasts as long as this sale.",
      }),
      testField(sale.test),
      listedField(sale.listed),
      checkField("draft", "Save as a draft", !!sale.draft, {
        hint: "Shoppers cannot see it until it is published.",
      }),
    ],
    label: "Copy the sale",
    submit,
  });
  if (!isCopied) return;
  toast(`Created ${id.read()}.`);
  location.hash = `#/sales/${id.read()}/items`;
}
