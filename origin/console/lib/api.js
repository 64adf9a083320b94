// Calls to the admin API.
import { parseExactly } from "./json.js";
import { adminKey, forgetKey, keyEvents } from "./key.js";

const TIMEOUT_MS = 60_000;
const LARGEST_PAGE = 1000;

export class ApiError extends Error {
  /** @param {string} code The API's, or `no_answer`. @param {string} detail */
  constructor(code, detail) {
    super(detail);
    this.code = code;
  }

  /** Whether the call may have taken effect all the same. */
  get isUncertain() {
    return ["no_answer", "busy", "internal"].includes(this.code);
  }
}

/** @typedef {Record<string, string | number | boolean | null | undefined>} Query */

/**
 * @typedef {object} Options
 * @property {Query} [query]
 * @property {object} [body]
 * @property {Record<string, string>} [headers]
 * @property {AbortSignal} [signal]
 * @property {string} [key] One to try, in place of the tab's own.
 */

/** @param {Query} query Empty values are left out. */
export function queryString(query) {
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    if (value) parameters.append(name, String(value));
  }
  return String(parameters);
}

/**
 * Waits for the network. If that fails, it is `no_answer`, unless the caller's signal ended it.
 * @template Value
 * @param {Promise<Value>} waiting
 * @param {AbortSignal | undefined} signal
 */
async function answered(waiting, signal) {
  try {
    return await waiting;
  } catch {
    signal?.throwIfAborted();
    throw new ApiError("no_answer", "the origin did not answer");
  }
}

/**
 * Gives a success with its body still unread, and throws an `ApiError` for anything else. If the
 * tab's own key is refused, the key is forgotten.
 * @param {string} method
 * @param {string[]} path
 * @param {Options} options
 * @param {AbortSignal} timeout
 */
async function send(method, path, { query = {}, body, headers, signal, key }, timeout) {
  const dots = path.find((part) => part === "." || part === "..");
  if (dots) throw new ApiError("invalid_request", `a browser cannot put "${dots}" in an address`);
  const url = new URL(`../${path.map(encodeURIComponent).join("/")}`, location.href);
  url.search = queryString(query);
  const bearer = key ?? adminKey();
  if (bearer === null) throw new ApiError("unauthorized", "nobody is signed in");

  const sending = fetch(url, {
    method,
    // A header is bytes, and the origin compares them with the key's UTF-8.
    headers: {
      authorization: `Bearer ${String.fromCharCode(...new TextEncoder().encode(bearer))}`,
      "content-type": "application/json",
      ...headers,
    },
    body: body && JSON.stringify(body),
    signal: signal ? AbortSignal.any([timeout, signal]) : timeout,
  });
  const response = await answered(sending, signal);
  if (response.ok) return response;

  const text = await answered(response.text(), signal);
  if (!response.headers.get("content-type")?.startsWith("application/problem+json")) {
    throw new ApiError("no_answer", `something in front of the origin answered ${response.status}`);
  }
  const { code, detail } = JSON.parse(text);
  if (code === "unauthorized" && key === undefined) {
    if (bearer === adminKey()) {
      forgetKey();
      keyEvents.dispatchEvent(new Event("refused"));
    }
    throw new ApiError(code, "the key was refused, so nothing was done");
  }
  throw new ApiError(code, detail);
}

/** @param {string} method @param {string[]} path @param {Options} options */
async function callForText(method, path, options) {
  const response = await send(method, path, options, AbortSignal.timeout(TIMEOUT_MS));
  return answered(response.text(), options.signal);
}

/**
 * @param {string} method
 * @param {string[]} path What follows `/admin/`.
 * @param {Options} [options]
 * @returns {Promise<any>}
 */
export async function admin(method, path, options = {}) {
  const text = await callForText(method, ["admin", ...path], options);
  return parseExactly(text || "null");
}

/**
 * Every page of a list.
 * @param {string[]} path
 * @param {Options} options
 * @returns {AsyncGenerator<any>}
 */
export async function* pages(path, options) {
  let cursor = null;
  do {
    const page = await admin("GET", path, {
      ...options,
      query: { ...options.query, limit: LARGEST_PAGE, cursor },
    });
    yield page;
    cursor = page.next_cursor;
  } while (cursor);
}

/**
 * A long answer, as it arrives. It may take any time, as long as it never stalls.
 * @param {string[]} path What follows `/admin/`.
 * @param {Options} options
 */
export async function* chunks(path, options) {
  const stalled = new AbortController();
  const startTimer = () => setTimeout(() => stalled.abort(), TIMEOUT_MS);
  let timer = startTimer();
  try {
    const response = await send("GET", ["admin", ...path], options, stalled.signal);
    const reader = response.body?.getReader();
    while (reader) {
      const { done, value } = await answered(reader.read(), options.signal);
      if (done) return;
      clearTimeout(timer);
      timer = startTimer();
      yield value;
    }
  } finally {
    clearTimeout(timer);
  }
}

/**
 * Each currency's decimal places, as the origin counts them.
 * @returns {Promise<Record<string, number>>}
 */
export const currencyExponents = async () =>
  JSON.parse(await callForText("GET", ["console", "currencies.json"], {}));
