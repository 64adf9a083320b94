// The way of a request through `/v1/`: faults, the key, the version, the parameters, the work.
import { setTimeout as sleep } from "node:timers/promises";
import Stripe from "stripe";
import { InvalidParameter, invalidRequest } from "./errors.js";
import { checkExpansions, expanded } from "./expand.js";
import { json, match, refused } from "./http.js";
import { IdempotencyKeys } from "./idempotency.js";
import { readParameters } from "./parameters.js";
import { ROUTES } from "./routes.js";

/** @import { Account } from "./account.js" */
/** @import { Rule } from "./faults.js" */
/** @import { Answer, Request } from "./http.js" */
/** @import { Shapes } from "./shapes.js" */

/**
 * @typedef {object} Logged
 * @property {string} method
 * @property {string} path
 * @property {string | null} idempotency_key
 * @property {number} status 0 until there is an answer, and for good if none is sent.
 * @property {string | null} fault
 * @property {string | null} error The message of a refusal.
 */

const LOG_LENGTH = 10_000;
const SLOW_MS = 2000;

const serverError = () =>
  json(500, { error: { type: "api_error", message: "The stand-in was told to fail." } });

export class Api {
  /** The latest requests, oldest first. @type {Logged[]} */
  log = [];
  #keys = new IdempotencyKeys();
  #account;
  #shapes;

  /** @param {Account} account @param {Shapes} shapes */
  constructor(account, shapes) {
    this.#account = account;
    this.#shapes = shapes;
  }

  /**
   * @param {Request} request
   * @returns {Promise<Answer | undefined>} Nothing, if the connection is to be closed unanswered.
   */
  async answer(request) {
    const { method, path } = request;
    const route = match(ROUTES, request);
    const canBeDeclined = Boolean(route && ROUTES[route.name].canBeDeclined);
    const rule = this.#account.faults.forRequest(method, path, canBeDeclined);
    /** @type {Logged} */
    const logged = {
      method,
      path,
      idempotency_key: idempotencyKey(request) ?? null,
      status: 0,
      fault: rule?.fault ?? null,
      error: null,
    };
    if (this.log.push(logged) > LOG_LENGTH) this.log.shift();

    if (rule?.fault === "hang") await (rule.ms ? sleep(rule.ms) : request.closed);
    if (rule?.fault === "hang" || rule?.fault === "drop") return undefined;
    const answer = await this.#serve(request, route, rule).catch(refused);
    if (rule?.fault === "drop-after") return undefined;

    logged.status = answer.status;
    if (answer.status >= 400) logged.error = JSON.parse(answer.body).error.message;
    return answer;
  }

  /**
   * What this throws is not kept under the idempotency key. What it returns is.
   * @param {Request} request
   * @param {{name: keyof Shapes, id: string} | undefined} found
   * @param {Rule | undefined} rule
   */
  async #serve(request, found, rule) {
    const { method, path } = request;
    const account = this.#account;
    if (rule?.fault === "429") throw invalidRequest(429, "Too many requests.", "rate_limit");
    checkHeaders(account, request);
    if (!found) throw invalidRequest(404, `Unrecognized request URL (${method}: ${path}).`);

    const { answers, run } = ROUTES[found.name];
    const form = [request.query, request.body].filter(Boolean).join("&");
    const parameters = readParameters(form, this.#shapes[found.name]);
    const paths = parameters.expand ?? [];
    checkExpansions(answers, paths);

    const work = () => {
      try {
        const isDeclined = rule?.fault === "decline";
        const object = run({ account, id: found.id, parameters, isDeclined });
        return json(200, expanded(account, answers, object, paths));
      } catch (error) {
        if (error instanceof InvalidParameter) throw error;
        return refused(error);
      }
    };
    return this.#keys.once(idempotencyKey(request), { path, parameters }, async () => {
      if (rule?.fault === "slow") await sleep(rule.ms ?? SLOW_MS);
      if (rule?.fault === "500") return serverError();
      const answer = work();
      return rule?.fault === "500-after" ? serverError() : answer;
    });
  }
}

/** Stripe heeds one only on a POST. @param {Request} request */
const idempotencyKey = ({ method, headers }) =>
  method === "POST" ? headers["idempotency-key"]?.toString() : undefined;

/** @param {Account} account @param {Request} request */
function checkHeaders(account, { headers, body }) {
  if (headers.authorization !== `Bearer ${account.key}`) {
    throw invalidRequest(401, "Invalid API Key provided.");
  }
  // Stripe would fall back on the account's version. Only the SDK's is known here.
  if (headers["stripe-version"] !== Stripe.API_VERSION) {
    throw invalidRequest(400, `Stripe-Version must be the SDK's, ${Stripe.API_VERSION}.`);
  }
  if (body && !headers["content-type"]?.startsWith("application/x-www-form-urlencoded")) {
    throw invalidRequest(400, "The body must be application/x-www-form-urlencoded.");
  }
}
