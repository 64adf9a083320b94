// Requests and answers as plain data.
import { Refusal } from "./errors.js";

/**
 * @typedef {object} Request
 * @property {string} method
 * @property {string} path
 * @property {string} query
 * @property {string} body
 * @property {import("node:http").IncomingHttpHeaders} headers
 * @property {Promise<unknown>} closed Settles when the caller has gone.
 *
 * @typedef {{status: number, headers: Record<string, string>, body: string}} Answer
 */

/** @param {number} status @param {unknown} value @returns {Answer} */
export const json = (status, value) => ({
  status,
  headers: { "content-type": "application/json" },
  body: JSON.stringify(value, null, 2),
});

/** @param {string} location @returns {Answer} */
export const redirect = (location) => ({ status: 303, headers: { location }, body: "" });

/** Anything but a refusal is the stand-in's own bug, and is thrown on. @param {unknown} error */
export function refused(error) {
  if (!(error instanceof Refusal)) throw error;
  return json(error.status, { error: error.details });
}

/**
 * Finds the request in a table whose keys are like `GET /things/{id}`.
 * @template {string} Name
 * @param {Record<Name, unknown>} table
 * @param {Request} request
 */
export function match(table, { method, path }) {
  for (const name of /** @type {Name[]} */ (Object.keys(table))) {
    const found = new RegExp(`^${name.replace("{id}", "([^/]+)")}$`).exec(`${method} ${path}`);
    if (found) return { name, id: found[1] ?? "" };
  }
  return undefined;
}
