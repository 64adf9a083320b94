const LONGEST_WAIT_MS = 15_000;

/** @type {WeakSet<object>} */
const pollErrors = new WeakSet();

/** Whether a poll met this error, and so will say when it is over. @param {unknown} error */
export const isOngoing = (error) => error instanceof Error && pollErrors.has(error);

/**
 * Runs `task` every `everyMs` until `signal` aborts: one at a time, less often while it fails, and
 * never in a hidden tab.
 * @param {() => Promise<void>} task
 * @param {object} options
 * @param {number} options.everyMs
 * @param {AbortSignal} options.signal
 * @param {(error: unknown) => void} options.onOutcome Gets null for a success.
 * @param {number} [options.firstAfterMs]
 */
export function poll(task, { everyMs, signal, onOutcome, firstAfterMs = everyMs }) {
  let timer = 0;
  let failures = 0;
  let isRunning = false;
  async function run() {
    clearTimeout(timer);
    if (signal.aborted || document.hidden || isRunning) return;
    isRunning = true;
    const error = await task().then(
      () => null,
      (error) => error,
    );
    isRunning = false;
    if (signal.aborted) return;
    failures = error ? failures + 1 : 0;
    if (error instanceof Error) pollErrors.add(error);
    onOutcome(error);
    timer = setTimeout(run, Math.min(everyMs * 2 ** failures, LONGEST_WAIT_MS));
  }
  document.addEventListener("visibilitychange", run, { signal });
  timer = setTimeout(run, firstAfterMs);
}
