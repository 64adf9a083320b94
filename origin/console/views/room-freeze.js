// Once a waiting room has started, whatever decided its shoppers' places is fixed. Its settings say
// so at each such field.
import { el, newId } from "../ui/dom.js";

/** @import { Sale } from "../lib/types.js" */
/** @import { Field } from "../ui/fields.js" */

const STARTED = "Fixed, since the sale has started.";

/** @param {Sale} sale @returns {Record<string, string | false>} By the fields' names. */
function reasons(sale) {
  const isPublic = !!sale.public_from && Date.parse(sale.public_from) <= Date.now();
  return {
    starts_at: STARTED,
    "limit_by.email": STARTED,
    invited_group: !sale.invited_group && STARTED,
    public_from: sale.invited_group ? isPublic && "Fixed, since this time has passed." : STARTED,
  };
}

/** @param {Field} field @param {string} text */
function remark({ element, control }, text) {
  const line = el("p", { class: "hint fixed", id: newId() }, text);
  element.append(line);
  control.setAttribute(
    "aria-describedby",
    `${control.getAttribute("aria-describedby")} ${line.id}`,
  );
}

/**
 * Gives what to call with each reading of the sale, since it may start while the form is open.
 * @param {Field[]} fields
 */
export function roomFreezer(fields) {
  /** Those that have their remark. @type {Set<Field>} */
  const done = new Set();
  /** One that was typed in stays open, so that saving it is refused and not skipped in silence. */
  const edited = new Set();
  for (const field of fields) field.element.addEventListener("input", () => edited.add(field));

  return (/** @type {Sale} */ sale) => {
    if (sale.mode !== "waiting_room" || sale.status === "upcoming") return;
    const why = reasons(sale);
    for (const field of fields.filter((field) => !done.has(field))) {
      const reason = why[field.name];
      if (reason) {
        field.control.disabled ||= !edited.has(field);
        remark(field, reason);
        done.add(field);
      } else if (field.name === "invited_group") {
        remark(field, "The sale has started, so the group can be changed but not removed.");
        done.add(field);
      }
    }
  };
}
