// The server's time. The device only measures how long ago the server told it.
import { read } from "./pace.js";

const GOOD_ROUND_TRIP_MS = 400;
const TICK_MS = 200;

let offsetMs = performance.timeOrigin;
let wallOffsetMs = 0;
/** @type {Promise<void> | null} */
let syncing = null;

export const now = () => performance.now() + offsetMs;

/** @param {string} time */
export const msUntil = (time) => Date.parse(time) - now();

async function measure() {
  let bestMs = Infinity;
  for (let sample = 0; sample < 3 && bestMs > GOOD_ROUND_TRIP_MS; sample++) {
    const sentMs = performance.now();
    const answer = await read("/api/time");
    const receivedMs = performance.now();
    if (answer.kind === "ok" && receivedMs - sentMs < bestMs) {
      bestMs = receivedMs - sentMs;
      // A slow round trip may have been spent waiting for a retry, which says nothing of the way
      // back.
      offsetMs = answer.body.now_ms + Math.min(bestMs, GOOD_ROUND_TRIP_MS) / 2 - receivedMs;
    }
  }
  wallOffsetMs = Date.now() - performance.now();
}

export function syncClock() {
  syncing ??= measure().finally(() => (syncing = null));
  return syncing;
}

/**
 * Calls `listener` a few times a second, until the function that this returns is called.
 * @param {() => void} listener
 */
export function onTick(listener) {
  const timer = setInterval(() => {
    // `performance.now()` may stand still while a device sleeps. The wall clock then jumps against
    // it.
    if (Math.abs(Date.now() - performance.now() - wallOffsetMs) > 1000) syncClock();
    listener();
  }, TICK_MS);
  return () => clearInterval(timer);
}
