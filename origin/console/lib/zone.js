// Between moments and what the clocks of a time zone show. A wall time is text such as
// `2027-03-28T02:30:00`.

const DAY_MS = 86_400_000;

export const localZone = Intl.DateTimeFormat().resolvedOptions().timeZone;

export const allZones = () =>
  [...new Set(["UTC", localZone, ...Intl.supportedValuesOf("timeZone")])].sort();

/** Such as `UTC+02:00`. @param {number} ms @param {string} timeZone */
export function offsetName(ms, timeZone) {
  const parts = new Intl.DateTimeFormat("en-US", {
    timeZone,
    timeZoneName: "longOffset",
  }).formatToParts(ms);
  const name = parts.find((part) => part.type === "timeZoneName")?.value;
  return `UTC${name?.slice("GMT".length) || "+00:00"}`;
}

/** @param {number} ms @param {string} zone */
function offsetMs(ms, zone) {
  const name = offsetName(ms, zone);
  const [hours, minutes, seconds = 0] = name.slice("UTC+".length).split(":").map(Number);
  return (name.includes("+") ? 1000 : -1000) * (hours * 3600 + minutes * 60 + seconds);
}

/** @param {number} ms @param {string} zone */
export const wallTime = (ms, zone) =>
  new Date(ms + offsetMs(ms, zone)).toISOString().slice(0, -".000Z".length);

/**
 * The moments at which the zone's clocks show `wall`, in order: none if they skip it, and two if
 * they go back over it.
 * @param {string} wall
 * @param {string} zone
 */
export function momentsOf(wall, zone) {
  const asUtc = Date.parse(`${wall}Z`);
  const offsets = new Set([-DAY_MS, 0, DAY_MS].map((shift) => offsetMs(asUtc + shift, zone)));
  const candidates = [...offsets].map((offset) => asUtc - offset);
  return candidates.filter((ms) => ms + offsetMs(ms, zone) === asUtc).sort((a, b) => a - b);
}

/** @param {string} timeZone */
const formatIn = (timeZone) =>
  new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short", timeZone });

/** @param {string} zone */
export const zoneName = (zone) => zone.replaceAll("_", " ");

/** As "1 Mar 2027, 10:00 in Asia/Tokyo". @param {string} time @param {string} zone */
export const momentIn = (time, zone) =>
  `${formatIn(zone).format(new Date(time))} in ${zoneName(zone)}`;

/** @param {string} from @param {string} to @param {string} zone */
export const periodIn = (from, to, zone) =>
  `${formatIn(zone).formatRange(new Date(from), new Date(to))} in ${zoneName(zone)}`;

/** @typedef {{id: string, created_at: string}} Known An id can be used again, by another sale. */

/** @param {Known} sale */
const slotOf = ({ id, created_at }) => `doorbuster.zone/${id}/${created_at}`;

/** The zone that the sale's times were last typed in, in this browser. @param {Known} sale */
export const zoneOf = (sale) => localStorage.getItem(slotOf(sale)) ?? localZone;

/** @param {Known} sale @param {string} zone */
export function rememberZone(sale, zone) {
  try {
    localStorage.setItem(slotOf(sale), zone);
  } catch {
    // The storage is full. The sale is saved all the same, and its forms name the zone in use.
  }
}

/** @param {Known} sale */
export const forgetZone = (sale) => localStorage.removeItem(slotOf(sale));
