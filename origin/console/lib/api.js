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

/** @typedef {Record<string, string | number | null | undefined>} Query */
/** @typedef {{query?: Query, body?: object, headers?: Record<string, string>, signal?: AbortSignal, key?: string}} Options */

/** @param {Query} query Empty values are left out. */
export const queryString = (query) =>
  String(
    new URLSearchParams(
      Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : [])),
    ),
  );

/** @param {string} method @param {string[]} path @param {Options} options */
export async function callForText(method, path, { query = {}, body, headers, signal, key }) {
  const dots = path.find((part) => part === "." || part === "..");
  if (dots) throw new ApiError("invalid_request", `a browser cannot put "${dots}" in an address`);
  const url = new URL(`../${path.map(encodeURIComponent).join("/")}`, location.href);
  url.search = queryString(query);
  const bearer = key ?? adminKey();
  if (bearer === null) throw new ApiError("unauthorized", "the console has no admin key");
  let response, text;
  try {
    response = await fetch(url, {
      method,
      // A header is bytes, and the origin compares them with the key's UTF-8.
      headers: {
        authorization: `Bearer ${String.fromCharCode(...new TextEncoder().encode(bearer))}`,
        "content-type": "application/json",
        ...headers,
      },
      body: body && JSON.stringify(body),
      signal: AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(signal ? [signal] : [])]),
    });
    text = await response.text();
  } catch {
    signal?.throwIfAborted();
    throw new ApiError("no_answer", "the origin did not answer");
  }
  if (response.ok) return text;
  if (!response.headers.get("content-type")?.startsWith("application/problem+json")) {
    throw new ApiError("no_answer", `something in front of the origin answered ${response.status}`);
  }
  const { code, detail } = JSON.parse(text);
  if (code === "unauthorized" && key === undefined) {
    if (bearer === adminKey()) {
      forgetKey();
      keyEvents.dispatchEvent(new Event("refused"));
    }
    throw new ApiError(code, "the admin key was refused, so nothing was done");
  }
  throw new ApiError(code, detail);
}

/** @param {string} method @param {string[]} path What follows `/admin/`. @param {Options} [options] @returns {Promise<any>} */
export async function admin(method, path, options = {}) {
  return parseExactly((await callForText(method, ["admin", ...path], options)) || "null");
}

/** Every page of a list. @param {string[]} path @param {Options} options @returns {AsyncGenerator<any>} */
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

/** Each currency's decimal places, as the origin counts them. @returns {Promise<Record<string, number>>} */
export const currencyExponents = async () =>
  JSON.parse(await callForText("GET", ["console", "currencies.json"], {}));
