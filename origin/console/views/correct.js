import { admin } from "../lib/api.js";
import { ask } from "../ui/dialog.js";
import { changesSince, valuesOf } from "../ui/form.js";
import { toast } from "../ui/toast.js";

/** @import { Field } from "../ui/fields.js" */
/** @import { OpenSale } from "./sale.js" */

/**
 * Edits an item or a product in a dialog. Only what the operator changed is sent, so that another's
 * edit of another field stands.
 * @param {OpenSale} open
 * @param {object} options
 * @param {string[]} options.path What follows the sale's.
 * @param {string} options.name
 * @param {string} options.text
 * @param {string} options.label
 * @param {Field[]} options.fields
 */
export function correct({ sale, accept }, { path, name, text, label, fields }) {
  const saved = valuesOf(fields);
  ask({
    title: `Edit ${name}`,
    text,
    fields,
    label,
    async submit(values) {
      const body = changesSince(saved, values);
      if (Object.keys(body).length === 0) return toast("Nothing was changed.");
      accept(await admin("PATCH", ["sales", sale.id, ...path], { body }));
      toast(`Saved ${values.name}.`);
    },
  });
}
