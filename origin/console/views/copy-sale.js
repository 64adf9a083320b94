import { admin } from "../lib/api.js";
import { ask } from "../ui/dialog.js";
import { textField } from "../ui/fields.js";
import { timeField, zoneField } from "../ui/time-field.js";
import { toast } from "../ui/toast.js";
import { idField, listedField, testField } from "./sale-fields.js";

/** @import { Sale } from "../lib/types.js" */

/** Asks for what a copy cannot share with its original, and then opens it. @param {Sale} sale */
export async function copySale(sale) {
  const id = idField();
  const zone = zoneField({ wide: true });
  const isCopied = await ask({
    title: `Copy ${sale.title}`,
    text:
      "The copy gets this sale's settings, products and items, with each item's total as its " +
      "stock. It gets no orders, entries or blocked buyers." +
      (sale.mode === "waiting_room" ? " Its room opens as long before its start, and empty." : ""),
    fields: [
      id,
      textField("title", "Title", sale.title, { required: true }),
      zone,
      timeField("starts_at", "Starts", null, zone.control, { required: true }),
      timeField("ends_at", "Ends", null, zone.control, {
        hint: "If empty, it lasts as long as this sale.",
      }),
      testField(sale.test),
      listedField(sale.listed),
    ],
    label: "Copy the sale",
    submit: ({ id, title, starts_at, ends_at, test, listed }) =>
      admin("POST", ["sales", sale.id, "copy"], {
        body: { id, title, starts_at, ends_at, test, listed },
      }),
  });
  if (!isCopied) return;
  toast(`Created ${id.read()}.`);
  location.hash = `#/sales/${id.read()}/items`;
}
