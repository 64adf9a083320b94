// What goes wrong on purpose. The same seed makes the same choices for the same requests.
import { createHash } from "node:crypto";
import { InvalidParameter } from "./errors.js";

const API_FAULTS = /** @type {const} */ ([
  "hang",
  "slow",
  "429",
  "500",
  "500-after",
  "drop",
  "drop-after",
  "decline",
]);

/**
 * @typedef {object} Rule
 * @property {(typeof API_FAULTS)[number]} fault
 * @property {string} [path] A part of the paths that it strikes.
 * @property {string} [method]
 * @property {number} [times] How often it strikes. With none, for ever.
 * @property {number} [chance] From 0 to 1.
 * @property {number} [ms] How slow `slow` is, or when `hang` gives up and closes.
 *
 * @typedef {object} Plan
 * @property {number | string} [seed]
 * @property {Rule[]} [api] The first rule that strikes a request is the only one.
 * @property {{lose?: number, double?: number, hold?: number | boolean, late_ms?: number}} [reports]
 */

export class Faults {
  #rules;
  #reports;
  #randomForApi;
  #randomForReports;

  /**
   * Refuses a misspelt plan, which would let a test pass with no fault at all.
   * @param {Plan} plan
   */
  constructor(plan) {
    const { seed = 0, api = [], reports = {} } = onlyKnown(plan, ["seed", "api", "reports"]);
    if (!Array.isArray(api)) throw new InvalidParameter("api", "It must be a list of rules.");
    this.#rules = api.map((rule) => {
      onlyKnown(rule, ["fault", "path", "method", "times", "chance", "ms"]);
      if (!API_FAULTS.includes(rule.fault)) {
        throw new InvalidParameter("fault", `It must be one of ${API_FAULTS.join(", ")}.`);
      }
      return { times: Infinity, chance: 1, ...rule };
    });
    this.#reports = onlyKnown(reports, ["lose", "double", "hold", "late_ms"]);
    this.#randomForApi = randomNumbers(`${seed} api`);
    this.#randomForReports = randomNumbers(`${seed} reports`);
  }

  /**
   * @param {string} method
   * @param {string} path
   * @param {boolean} canBeDeclined
   * @returns {Rule | undefined}
   */
  forRequest(method, path, canBeDeclined) {
    const rule = this.#rules.find(
      (rule) =>
        rule.times > 0 &&
        path.includes(rule.path ?? "") &&
        method === (rule.method?.toUpperCase() ?? method) &&
        (rule.fault !== "decline" || canBeDeclined) &&
        this.#randomForApi() < rule.chance,
    );
    if (rule) rule.times -= 1;
    return rule;
  }

  /** A delay for each copy of a report. A lost one has none. */
  forReport() {
    const { lose = 0, double = 0, hold = 0, late_ms: lateMs = 0 } = this.#reports;
    const random = this.#randomForReports;
    if (random() < lose) return { isHeld: false, delays: [] };
    const copies = random() < double ? 2 : 1;
    return {
      isHeld: random() < Number(hold),
      delays: Array.from({ length: copies }, () => random() * lateMs),
    };
  }
}

/** @template {object} T @param {T} object @param {string[]} names */
export function onlyKnown(object, names) {
  const unknown = Object.keys(object).find((name) => !names.includes(name));
  if (unknown) throw new InvalidParameter(unknown, `It is not one of ${names.join(", ")}.`);
  return object;
}

/** Numbers from 0 up to 1. @param {string} seed */
function randomNumbers(seed) {
  let count = 0;
  return () => createHash("sha256").update(`${seed} ${count++}`).digest().readUInt32BE() / 2 ** 32;
}
