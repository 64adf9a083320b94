// How a draw stands, and its proof.
import { pages } from "../lib/api.js";
import { counted, number, words } from "../lib/format.js";
import { may } from "../lib/me.js";
import { el, update } from "../ui/dom.js";
import { downloader } from "../ui/download.js";
import { banner, card, code, facts, note, time } from "../ui/parts.js";

/** @import { Draw } from "../lib/types.js" */
/** @import { OpenSale } from "./sale.js" */

/** @type {Record<Draw["phase"], string>} */
const PHASES = {
  open: "Buyers can enter from the sale's start to its end.",
  closed: "Entries have closed, and the list is being frozen.",
  frozen: "The list is frozen. The draw waits for its beacon, and never rolls again.",
  drawing: "The winners' orders are being written.",
  decided: "The winners have their orders.",
};

/** @param {Draw} draw */
function describe(draw) {
  const { beacon, phase } = draw;
  const steps = Object.keys(PHASES).map((step) =>
    el("li", { "aria-current": step === phase && "step" }, words(step)),
  );
  const source =
    beacon.type === "drand"
      ? { Beacon: `drand, round ${number(beacon.round)}`, Chain: code(beacon.chain) }
      : { Beacon: "A committed seed", Commitment: code(beacon.commitment) };
  return [
    el("ol", { class: "steps", "aria-label": "Phase" }, ...steps),
    note(PHASES[phase]),
    draw.frozen_late &&
      banner(
        "warn",
        "The list was frozen after the beacon's time, " +
          "so the beacon could have been known first. The proof says so.",
      ),
    beacon.type === "seed" &&
      banner(
        "info",
        "The origin holds the seed, so this guards less against the operator than drand does. " +
          "Set DOORBUSTER_DRAND_URL for later draws.",
      ),
    facts({
      ...source,
      "Draws at": time(draw.draws_at),
      "List hash": draw.list_hash ? code(draw.list_hash) : "Not frozen yet",
      Frozen: time(draw.frozen_at),
      [beacon.type === "drand" ? "Signature" : "Seed"]: draw.reveal && code(draw.reveal),
      Ranked: phase === "drawing" && counted(draw.ranked, "entry", "entries"),
      Decided: time(draw.decided_at),
      "Public key": code(draw.public_key),
    }),
  ];
}

/**
 * The first page's object, with the entries of all pages. They are kept as text, since there can be
 * a million.
 * @param {string} saleId
 * @param {AbortSignal} signal
 * @param {(text: string) => void} progress
 */
async function gatherProof(saleId, signal, progress) {
  /** @type {BlobPart[]} */
  const parts = [];
  let count = 0;
  let phase = "";
  for await (const { entries, ...head } of pages(["sales", saleId, "proof"], { signal })) {
    if (parts.length === 0)
      parts.push(`${JSON.stringify({ ...head, next_cursor: null }).slice(0, -1)},"entries":[`);
    phase ||= head.draw.phase;
    if (head.draw.phase !== phase)
      throw new Error("the draw moved on while its proof was being read. Try again.");
    if (entries.length > 0)
      parts.push(new Blob([count > 0 ? "," : "", JSON.stringify(entries).slice(1, -1)]));
    count += entries.length;
    progress(`Read ${number(count)} of ${counted(head.entry_count, "entry", "entries")}…`);
  }
  return {
    name: `${saleId}-proof.json`,
    parts: [...parts, "]}\n"],
    summary: counted(count, "entry", "entries"),
  };
}

/** @param {OpenSale} open */
export function drawCard({ sale, visit, watch }) {
  const body = el("div", { class: "stack" });
  const proof = downloader("Download the proof", visit.signal, (signal, progress) =>
    gatherProof(sale.id, signal, progress),
  );
  const offer = el(
    "div",
    { class: "inline" },
    proof.button,
    note("Anyone can check it with ", code("doorbuster verify"), "."),
  );
  watch(({ draw }) => {
    if (draw) update(body, ...describe(draw));
    offer.hidden = !draw?.list_hash || !may("get_proof");
  });
  return card("The draw", body, offer, proof.outcome);
}
