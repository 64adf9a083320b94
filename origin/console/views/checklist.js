// What would spoil a sale: its Checklist tab, and the flag on its other tabs before the start.
import { admin } from "../lib/api.js";
import { counted, sentence, timeOfDay } from "../lib/format.js";
import { may } from "../lib/me.js";
import { button, el, update } from "../ui/dom.js";
import { banner, bar, card, errorBox, note } from "../ui/parts.js";

/** @import { Checklist, Sale } from "../lib/types.js" */
/** @import { OpenSale } from "./sale.js" */
/** @typedef {Checklist["checks"][number]} Check */

/** The origin tries Stripe, the mail server and more, so the flag does not ask at every tab. */
const KEPT_MS = 60_000;

const STATES = {
  problem: { tone: "bad", word: "Problem" },
  warning: { tone: "warn", word: "Warning" },
  ok: { tone: "good", word: "OK" },
};

/** @type {{about: string, at: number, answer: Promise<Checklist>} | undefined} */
let latest;

/** Without the version, which a waiting room's crowd keeps raising. @param {Sale} sale */
const stateOf = (sale) => JSON.stringify({ ...sale, version: null });

/** Runs the checks afresh. @param {Sale} sale @returns {Promise<Checklist>} */
export function runChecks(sale) {
  const answer = admin("GET", ["sales", sale.id, "checklist"]);
  latest = { about: stateOf(sale), at: Date.now(), answer };
  return answer;
}

/** @param {Checklist} checklist @param {Check["state"]} state */
export const checksIn = ({ checks }, state) => checks.filter((check) => check.state === state);

/** Where the page says already that the sale is a draft. @param {Checklist} checklist */
export const butForDraft = (checklist) => ({
  ...checklist,
  checks: checklist.checks.filter(({ id }) => id !== "published"),
});

/** @param {Check[]} checks */
export function checkList(checks) {
  const row = (/** @type {Check} */ { id, title, state, detail, remedy }) =>
    el(
      "li",
      { "data-key": id },
      el("span", { class: `badge ${STATES[state].tone}` }, STATES[state].word),
      el(
        "div",
        {},
        el("b", {}, title),
        el("p", {}, sentence(detail)),
        remedy && el("p", { class: "remedy" }, el("b", {}, "What to do: "), sentence(remedy)),
      ),
    );
  return checks.length > 0 && el("ul", { class: "checks" }, ...checks.map(row));
}

/** @param {Checklist} checklist */
export function verdict(checklist) {
  const problems = checksIn(checklist, "problem").length;
  const warnings = checksIn(checklist, "warning").length;
  if (problems > 0) return banner("bad", `${counted(problems, "problem")} would spoil this sale.`);
  if (warnings === 0) return banner("good", "Nothing was found that would spoil this sale.");
  return banner("warn", `No problem was found, but see ${counted(warnings, "warning")}.`);
}

/** The checks can take ten seconds, so the tab does not wait for them. @param {OpenSale} open */
export function checklistTab(open) {
  const status = el("p", { class: "note", role: "status" });
  const problem = errorBox("The checks could not be run.");
  const result = el("div", { class: "stack" });

  async function check() {
    status.textContent = "Checking…";
    try {
      const whole = await runChecks(open.sale);
      const checklist = open.sale.draft ? butForDraft(whole) : whole;
      status.textContent = `Checked at ${timeOfDay(Date.now())}.`;
      update(result, verdict(checklist), checkList(checklist.checks));
    } catch (error) {
      status.textContent = "";
      update(result);
      problem.show(error);
    }
  }

  /** @type {boolean | undefined} */
  let wasDraft;
  open.watch(({ draft }) => {
    if (wasDraft !== !!draft) check();
    wasDraft = !!draft;
  });
  const heading = bar(el("h2", {}, "Checklist"), button("Check again", check));
  return [card(heading, status, problem.element, result)];
}

/** A banner that names the problems of a sale that has not started. @param {OpenSale} open */
export function problemFlag({ watch }) {
  const element = el("div", { role: "status" });
  let isWaiting = false;

  /** @param {Sale} sale @param {Checklist} checklist */
  function draw(sale, checklist) {
    const titles = checksIn(butForDraft(checklist), "problem").map((check) => check.title);
    const flag = banner(
      "bad",
      el("b", {}, `${counted(titles.length, "problem")} would spoil this sale: `),
      `${titles.join("; ")}. `,
      el("a", { href: `#/sales/${sale.id}/checklist` }, "See what to do"),
    );
    update(element, titles.length > 0 && flag);
  }

  watch(async (sale) => {
    if (sale.status !== "upcoming" || !may("get_checklist")) return update(element);
    if (isWaiting) return;
    isWaiting = true;
    const kept = latest?.about === stateOf(sale) && Date.now() - latest.at < KEPT_MS && latest;
    try {
      draw(sale, await (kept ? kept.answer : runChecks(sale)));
    } catch {
      update(element, note("The checklist could not be run, so problems may be unseen."));
    }
    isWaiting = false;
  });
  return element;
}
