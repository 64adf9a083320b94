// Setting and clearing a waiting room's pace. Neither sends any other field.
import { admin } from "../lib/api.js";
import { number } from "../lib/format.js";
import { button, el, update } from "../ui/dom.js";
import { grid } from "../ui/fields.js";
import { form } from "../ui/form.js";
import { card, errorBox } from "../ui/parts.js";
import { toast } from "../ui/toast.js";
import { paceField } from "./room-fields.js";

/** @import { OpenSale } from "./sale.js" */

/** @param {number | null} pace */
const paceText = (pace) =>
  pace === null ? "as fast as the stock allows" : `about ${number(pace)} a minute`;

/** @param {OpenSale} open */
export function paceCard(open) {
  const present = el("p");
  const refused = errorBox();
  // It starts empty, since a figure in it would go stale when another operator sets the pace.
  const field = paceField(null, {
    required: true,
    hint: "About the most who are sent on to the checkout.",
  });
  let isSending = false;

  /** @param {number | null} pace */
  async function send(pace) {
    if (isSending) return;
    isSending = true;
    refused.show(null);
    try {
      const body = { admit_per_minute: pace };
      open.accept(await admin("PATCH", ["sales", open.sale.id], { body }));
      toast(`The pace is now ${paceText(pace)}.`);
    } finally {
      isSending = false;
    }
  }

  // With no pace it is dimmed and not hidden, or a double click's second half would land on Set.
  const clear = button("Clear the pace", () => {
    if (clear.ariaDisabled) return;
    field.setError("");
    send(null).catch(refused.show);
  });
  open.watch(({ admit_per_minute: pace }) => {
    // It keeps to one line on a phone, so that a change does not move the buttons under it.
    update(present, "Set to ", el("b", {}, paceText(pace)), ".");
    clear.ariaDisabled = pace === null ? "true" : null;
  });
  const setter = form({
    content: [grid([field])],
    fields: () => [field],
    label: "Set the pace",
    submit: (values) => send(values.admit_per_minute),
    cancel: clear,
    look: "search pace",
  });
  return card("Pace", present, setter, refused.element);
}
