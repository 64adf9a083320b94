// Drafts: saying that a sale is one, the way to the shopper's page, and publishing.
import { admin } from "../lib/api.js";
import { explain } from "../lib/format.js";
import { may } from "../lib/me.js";
import { momentIn, zoneOf } from "../lib/zone.js";
import { ask } from "../ui/dialog.js";
import { el, update } from "../ui/dom.js";
import { banner, note, saleBadges } from "../ui/parts.js";
import { toast } from "../ui/toast.js";
import { butForDraft, checkList, checksIn, runChecks, verdict } from "./checklist.js";
import { effectOfPast, hasPassed } from "./past-times.js";

/** @import { Sale } from "../lib/types.js" */
/** @import { OpenSale } from "./sale.js" */

/** A draft is not upcoming, whatever its start, so its badge takes the place of that one. */
export function statusBadges(/** @type {Sale} */ sale) {
  const badges = saleBadges(sale);
  if (sale.draft) badges.firstChild?.replaceWith(el("span", { class: "badge draft" }, "Draft"));
  return badges;
}

/** @param {Sale} sale */
export const draftBanner = (sale) =>
  sale.draft &&
  banner(
    "warn",
    el("b", {}, "This is a draft. "),
    "Shoppers cannot see it, and it will not start, until it is published.",
  );

/** A draft's address is a secret one, so it is asked for again once the sale is published. */
export function shopperLink(/** @type {OpenSale} */ { watch, visit }) {
  const element = el("p", { class: "note shopper-link" });
  /** @type {boolean | undefined} */
  let isOfDraft;
  watch(async ({ id, draft }) => {
    if (isOfDraft === !!draft || !may("get_preview")) return;
    isOfDraft = !!draft;
    try {
      const { path, url } = await admin("GET", ["sales", id, "preview"], { signal: visit.signal });
      const text = draft ? "Preview the shopper's page" : "Open the shopper's page";
      const link = url && el("a", { href: url, target: "_blank", rel: "noreferrer" }, text);
      if (link) update(element, link);
      else
        update(element, "The shopper's page is at ", el("code", {}, path), " on the sale's site.");
    } catch {
      // The next poll tries again, and reports an origin that is away.
      isOfDraft = undefined;
    }
  });
  return element;
}

/** The origin publishes no sale that is over, and no room whose line cannot gather. */
const askForNewTimes = (/** @type {Sale} */ sale) =>
  ask({
    title: `${sale.title} needs new times`,
    text: `Its ${hasPassed(sale.ends_at) ? "end" : "start"} has passed, so it cannot be published.`,
    label: "Go to Settings",
    submit: () => void (location.hash = `#/sales/${sale.id}/settings`),
  });

/** Runs the checklist while it asks, and publishes only after its problems were on show. */
export function publish(/** @type {OpenSale} */ { sale, accept }) {
  const zone = zoneOf(sale);
  const isLate = hasPassed(sale.mode === "waiting_room" ? sale.starts_at : sale.ends_at);
  if (isLate) return askForNewTimes(sale);

  const findings = el("div", { class: "stack", role: "status" }, note("Running the checklist…"));
  let isChecked = false;
  const checking = runChecks(sale).then(
    (whole) => {
      const checklist = butForDraft(whole);
      const worst = [...checksIn(checklist, "problem"), ...checksIn(checklist, "warning")];
      update(findings, verdict(checklist), checkList(worst));
      return checksIn(checklist, "problem").length === 0;
    },
    (error) => {
      update(findings, banner("warn", `The checklist could not be run. ${explain(error)}`));
      return false;
    },
  );
  checking.then(() => (isChecked = true));

  async function submit() {
    if (!isChecked && !(await checking)) {
      throw new Error("nothing was published. Read what the checklist says first");
    }
    accept(await admin("PATCH", ["sales", sale.id], { body: { draft: false } }));
    toast("The sale is published.");
  }

  const atOnce = effectOfPast(sale, zone);
  const when = atOnce
    ? banner("warn", atOnce.text)
    : el(
        "p",
        {},
        `Shoppers can see it at once, and it starts on ${momentIn(sale.starts_at, zone)}.`,
      );
  return ask({
    title: `Publish ${sale.title}?`,
    text: el("div", { class: "stack publishing" }, when, findings),
    label: "Publish the sale",
    danger: !!atOnce,
    submit,
  });
}

/** @param {OpenSale} open */
export const withdraw = ({ sale, accept }) =>
  ask({
    title: `Unpublish ${sale.title}?`,
    text: "It becomes a draft. Its page goes, and it will not start until it is published again.",
    label: "Make it a draft",
    async submit() {
      accept(await admin("PATCH", ["sales", sale.id], { body: { draft: true } }));
      toast("The sale is a draft again.");
    },
  });
