import { admin } from "../lib/api.js";
import { counted, sentence, timeOfDay } from "../lib/format.js";
import { el, update } from "../ui/dom.js";
import { form } from "../ui/form.js";
import { banner, card, note } from "../ui/parts.js";

/** @import { Audit } from "../lib/types.js" */
/** @import { OpenSale } from "./sale.js" */

/** It reads every order, so it runs only when asked. @param {OpenSale} open */
export function auditTab({ sale, visit }) {
  const result = el("div", { class: "stack", role: "status" });
  const findings = (/** @type {string} */ name, /** @type {string[]} */ texts) =>
    texts.length > 0 &&
    el("div", {}, el("h3", {}, name), el("ul", {}, ...texts.map((text) => el("li", {}, text))));

  async function submit() {
    update(result, note("Recounting…"));
    /** @type {Audit} */
    const { ok, problems, warnings } = await admin("GET", ["sales", sale.id, "audit"], {
      signal: visit.signal,
    }).finally(() => update(result));
    const outcome = ok ? "is clean" : `found ${counted(problems.length, "problem")}`;
    const verdict = sentence(`the audit at ${timeOfDay(Date.now())} ${outcome}`);
    update(
      result,
      banner(ok ? "good" : "bad", verdict),
      findings("Problems", problems),
      findings("Warnings", warnings),
    );
  }

  const about = note(
    "Recounts the sale's orders against its stock counters, its limits and the gate. " +
      "It changes nothing.",
  );
  return [
    card(
      "Audit",
      form({ content: [about], fields: () => [], label: "Run the audit", submit, look: "start" }),
      result,
    ),
  ];
}
