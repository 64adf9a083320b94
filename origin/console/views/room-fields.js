// The fields that only a waiting room has.
import { wholeField } from "../ui/fields.js";
import { timeField } from "../ui/time-field.js";

/** @import { Sale } from "../lib/types.js" */
/** @import { Field, Options } from "../ui/fields.js" */

/** @param {Partial<Sale>} sale @param {Field["control"]} zone */
export const roomOpensField = (sale, zone) =>
  timeField("room_opens_at", "Room opens", sale.room_opens_at, zone, {
    hint: "If empty, 30 minutes before the start.",
  });

/** @param {number | null | undefined} pace @param {Options} options */
export const paceField = (pace, options) =>
  wholeField("admit_per_minute", "Shoppers a minute", pace, options);
