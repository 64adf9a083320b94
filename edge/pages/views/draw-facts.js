// What anyone needs to check a draw.
import { saleApi } from "../base/api.js";
import { h } from "../base/dom.js";
import { count, dateTime } from "../base/format.js";
import { facts } from "./parts.js";
import { sentences } from "./reasons.js";
import { strings } from "../base/strings.js";

/** @param {string | null} text */
const code = (text) => text && h("code", {}, text);

/** @param {import("../types.js").Sale} sale */
export function drawFacts({ id, draw, entries, checkout }) {
  if (!draw) return [];
  const words = strings.draw;
  const { beacon } = draw;
  const proof = new URL(saleApi(id, "proof"), location.href).href;
  return [
    h("h2", {}, words.title),
    h("p", { class: "muted" }, sentences(words.how, checkout !== "none" && words.unpaid)),
    beacon.type === "drand"
      ? h("p", { class: "muted" }, words.drand(String(beacon.round)))
      : h("p", { class: "note bad" }, words.seed),
    draw.frozen_late && h("p", { class: "note bad" }, words.frozenLate),
    facts(
      [words.entries, count(entries)],
      [words.winners, draw.phase === "decided" && count(draw.winners)],
      [words.at, dateTime(draw.draws_at)],
      [words.commitment, beacon.type === "seed" && code(beacon.commitment)],
      [words.listHash, code(draw.list_hash)],
      [words.reveal, code(draw.reveal)],
    ),
    draw.list_hash && h("p", {}, h("a", { href: proof }, words.proof)),
    draw.phase === "decided" &&
      h(
        "p",
        { class: "muted" },
        words.verify,
        h("code", { class: "command" }, `doorbuster verify ${proof}`),
      ),
  ];
}
