// Changing an item's stock, exactly once.
import { admin, ApiError } from "../lib/api.js";
import { counted, units } from "../lib/format.js";
import { ask } from "../ui/dialog.js";
import { el } from "../ui/dom.js";
import { wholeField } from "../ui/fields.js";
import { banner } from "../ui/parts.js";
import { toast } from "../ui/toast.js";

/** @import { Item } from "../lib/types.js" */
/** @import { OpenSale } from "./sale.js" */

/** `crypto.randomUUID` is missing on plain HTTP, which a private network may well use. */
const newKey = () => `console-${crypto.getRandomValues(new BigUint64Array(2)).join("-")}`;

/**
 * A change is stored with its Idempotency-Key until it has a definite answer. Sent again, even
 * after a reload, it has the same key.
 * @param {OpenSale} open
 * @param {Item} item
 */
export function restock({ sale, accept }, { sku, name, available }) {
  const slot = `doorbuster.restock/${sale.id}/${sku}`;
  /** @returns {{delta: number, key: string} | null} */
  const unanswered = () => JSON.parse(sessionStorage.getItem(slot) ?? "null");
  const earlier = unanswered();

  /** @param {Record<string, number>} values */
  async function submit({ delta }) {
    if (delta === 0) throw new ApiError("invalid_request", "delta: zero would change nothing");
    const before = unanswered();
    const key = before?.delta === delta ? before.key : newKey();
    sessionStorage.setItem(slot, JSON.stringify({ delta, key }));
    try {
      accept(
        await admin("POST", ["sales", sale.id, "stock"], {
          body: { sku, delta },
          headers: { "idempotency-key": key },
        }),
      );
    } catch (error) {
      if (error instanceof ApiError && error.isUncertain) {
        throw new Error(
          `${error.message}. The change may have been made. ` +
            "Send the same number again: it applies only once.",
          { cause: error },
        );
      }
      // A refusal of this try says nothing of an earlier one.
      sessionStorage.setItem(slot, JSON.stringify(before));
      throw error;
    }
    sessionStorage.removeItem(slot);
    toast(
      delta > 0
        ? `Added ${counted(delta, "unit")} of ${name}.`
        : `Took away ${counted(-delta, "unit")} of ${name}.`,
    );
  }

  const warning =
    earlier &&
    banner(
      "warn",
      `A change of ${earlier.delta} got no answer, and may have been made. ` +
        "Send it again to be sure: it applies only once.",
    );
  // A phone's numeric keyboard has no minus.
  const options = {
    required: true,
    wide: true,
    attributes: { inputmode: "text" },
    hint: "A negative number takes free units away.",
  };
  ask({
    title: `Restock ${name}`,
    text: el("div", { class: "stack" }, el("p", {}, `${units(available)} available now.`), warning),
    fields: [wholeField("delta", "Units to add", earlier?.delta, options)],
    label: "Change the stock",
    submit,
  });
}
