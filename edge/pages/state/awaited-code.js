// The address to which this browser last had a code sent. All tabs share the note: a phone may
// drop the tab while its mail app is open, and the mail's link opens in a new one.
import { now } from "../base/clock.js";
import { recall, remember } from "../base/storage.js";

const KEY = "awaited-code";
const CODE_LIFE_MS = 10 * 60_000;

/** @returns {{email: string, atMs: number, notes: [string, unknown][]} | null} */
export function awaitedCode() {
  const awaited = recall("localStorage", KEY);
  if (awaited && now() - awaited.atMs < CODE_LIFE_MS) return awaited;
  forgetAwaitedCode();
  return null;
}

/**
 * @param {string} email
 * @param {string} next If it is a sale's page, what this tab has chosen there goes into the note.
 */
export function awaitCode(email, next) {
  const saleId = /^\/sales\/([\w-]+)/.exec(next)?.[1];
  const keys = saleId ? ["basket", "created", "remind"].map((word) => `${word} ${saleId}`) : [];
  const notes = keys.map((key) => [key, recall("sessionStorage", key)]);
  remember("localStorage", KEY, { email, atMs: now(), notes });
}

/** Gives this tab the choice of the one that asked for the code. @param {string} email */
export function adoptChoice(email) {
  const awaited = awaitedCode();
  if (awaited?.email !== email) return;
  for (const [key, value] of awaited.notes) {
    if (recall("sessionStorage", key) === null) remember("sessionStorage", key, value);
  }
}

export const forgetAwaitedCode = () => remember("localStorage", KEY, null);

/** Hears when another tab stops waiting, as it does on logging in. @param {() => void} listener */
export function whenNoLongerAwaited(listener) {
  addEventListener("storage", ({ key, newValue }) => key === KEY && !newValue && listener());
}
