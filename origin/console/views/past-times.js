// A time that has passed starts or ends a sale at once, and that cannot be undone. The usual cause is
// a wrong time zone, so the question names it.
import { momentIn } from "../lib/zone.js";
import { ask } from "../ui/dialog.js";

/** @import { Sale } from "../lib/types.js" */
/** @typedef {Pick<Sale, "title" | "mode" | "starts_at" | "ends_at" | "public_from">} Times */

/** @param {string | null | undefined} time */
export const hasPassed = (time) => !!time && Date.parse(time) <= Date.now();

const ON_STARTING = {
  first_come: "The sale opens at once, and its items and prices are then fixed.",
  waiting_room: "The room is shuffled at once, and the start cannot move again.",
  draw: "The draw opens at once, and its times, items and prices are then fixed.",
};

/**
 * What these times would do at once, if anything.
 * @param {Times} times
 * @param {string} zone
 * @param {Sale} [running] The sale as it is, if shoppers can see it already.
 */
export function effectOfPast(times, zone, running) {
  const passed = (/** @type {string} */ name, /** @type {string} */ time) =>
    `The ${name}, ${momentIn(time, zone)}, has passed.`;
  const { title, starts_at: start, ends_at: end, public_from: publicFrom } = times;
  if (hasPassed(end) && !hasPassed(running?.ends_at)) {
    return {
      title: `End ${title} now?`,
      text:
        `${passed("end", end)} The sale ends at once. As soon as nothing is held it settles, ` +
        "and cannot be opened again.",
      label: "End the sale",
    };
  }
  if (hasPassed(start) && !hasPassed(running?.starts_at)) {
    return {
      title: `Start ${title} now?`,
      text: `${passed("start", start)} ${ON_STARTING[times.mode]}`,
      label: "Start the sale",
    };
  }
  if (running?.invited_group && publicFrom && hasPassed(publicFrom)) {
    if (hasPassed(running.public_from)) return null;
    return {
      title: `Open ${title} to everyone now?`,
      text: `${passed("end of early access", publicFrom)} Anyone can buy at once.`,
      label: "Open it to everyone",
    };
  }
  return null;
}

/**
 * Asks about a time that has passed, and throws unless it is meant.
 * @param {Times & {draft?: boolean}} times Nothing happens to a draft until it is published.
 * @param {string} zone
 * @param {Sale} [running]
 */
export async function checkTimesAreMeant(times, zone, running) {
  // The origin refuses an end before the start, and says so at the field.
  if (times.draft || Date.parse(times.ends_at) <= Date.parse(times.starts_at)) return;
  const question = effectOfPast(times, zone, running);
  if (question && !(await ask({ ...question, danger: true, submit() {} }))) {
    throw new Error("nothing was saved");
  }
}
