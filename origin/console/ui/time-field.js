// A moment, typed as the clocks of a chosen time zone show it.
import { InputError } from "../lib/input-error.js";
import { allZones, momentsOf, offsetName, wallTime, zoneName } from "../lib/zone.js";
import { el } from "./dom.js";
import { choiceField, field } from "./fields.js";

/** @import { Field, Options } from "./fields.js" */

/**
 * Says how a form's times are typed. It is not for the API.
 * @param {string} chosen
 * @param {Options} [options]
 */
export function zoneField(chosen, options) {
  const zones = [...new Set([...allZones(), chosen])].map(
    (name) => /** @type {[string, string]} */ ([name, zoneName(name)]),
  );
  return choiceField("zone", "Time zone", zones, chosen, {
    hint: "For the times in this form. Shoppers see their own.",
    ...options,
  });
}

/**
 * Until the operator changes it, `stored` stays the same moment, to the millisecond, whichever zone
 * shows it. A time that they typed stays as typed, and is read in the new zone.
 * @param {string} name
 * @param {string} label
 * @param {string | null | undefined} stored
 * @param {Field["control"]} zone
 * @param {Options} options
 */
export function timeField(name, label, stored, zone, options) {
  const control = el("input", {
    type: "datetime-local",
    step: 1,
    min: "1970-01-02T00:00",
    max: "9999-12-30T00:00",
  });
  const which = el("select", { "aria-label": `${label}: which of the two`, hidden: true });
  let kept = stored;

  /** @param {string} wall */
  function parse(wall) {
    if (kept) return kept;
    if (!control.validity.valid) throw new InputError("Give a time in the years 1970 to 9999.");
    const moments = momentsOf(wall, zone.value);
    if (moments.length === 0)
      throw new InputError(`That time does not exist in ${zone.value}: the clocks skip it.`);
    if (moments.length > 1 && !which.value)
      throw new InputError(
        `That time comes twice in ${zone.value}, as the clocks go back. Choose one.`,
      );
    return new Date(moments.length > 1 ? Number(which.value) : moments[0]).toISOString();
  }

  function offerChoices() {
    if (kept) control.value = wallTime(Date.parse(kept), zone.value);
    const moments =
      control.value && control.validity.valid ? momentsOf(control.value, zone.value) : [];
    const option = (/** @type {number} */ ms, /** @type {number} */ index) => {
      const selected = !!kept && Math.abs(Date.parse(kept) - ms) < 1000;
      return el(
        "option",
        { value: ms, selected },
        `The ${index ? "second" : "first"} time, ${offsetName(ms, zone.value)}`,
      );
    };
    which.replaceChildren(el("option", { value: "" }, "Choose…"), ...moments.map(option));
    which.hidden = moments.length < 2;
    describe();
  }

  function describe() {
    made.hint.textContent = options.hint ?? "";
    made.setError("");
    if (!control.value || !control.validity.valid) return;
    try {
      const ms = Date.parse(parse(control.value));
      const offset = offsetName(ms, zone.value);
      const inUtc = wallTime(ms, "UTC").replace("T", " ");
      made.hint.textContent = `${offset}, which is ${inUtc} UTC. ${options.hint ?? ""}`;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      made.setError(error.message);
    }
  }

  const made = field(name, label, control, parse, options);
  control.after(which);
  control.addEventListener("input", () => {
    kept = null;
    offerChoices();
  });
  which.addEventListener("change", () => {
    kept = null;
    describe();
  });
  zone.addEventListener("change", offerChoices);
  offerChoices();
  return made;
}
