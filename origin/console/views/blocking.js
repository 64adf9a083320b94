// Blocking buyers from pasted text or a file, which the origin reads as the command line does.
import { admin, ApiError } from "../lib/api.js";
import { counted, explain, number } from "../lib/format.js";
import { InputError } from "../lib/input-error.js";
import { button, el, update } from "../ui/dom.js";
import { field } from "../ui/fields.js";
import { fileField } from "../ui/file-field.js";
import { form } from "../ui/form.js";
import { banner, buyerName, card, note } from "../ui/parts.js";
import { fileReader, noteList } from "./file-reader.js";

/** @import { BlockedCount, ImportedBuyers } from "../lib/types.js" */

const BUYERS_IN_A_CALL = 1000;
const BUYERS_SHOWN = 12;

/** @param {ImportedBuyers} found */
function understood({ buyers, notes }) {
  const chips = buyers.slice(0, BUYERS_SHOWN).map((buyer) => el("li", {}, buyerName(buyer)));
  const rest = buyers.length - chips.length;
  if (rest > 0) chips.push(el("li", { class: "rest" }, `and ${number(rest)} more`));
  return [el("ul", { class: "chips", "aria-label": "Ids understood" }, ...chips), noteList(notes)];
}

/**
 * Gives how many of them match no known buyer. If a later call fails, the error says how far it got.
 * @param {string} saleId
 * @param {string[]} buyers
 */
async function blockAll(saleId, buyers) {
  let unknown = 0;
  for (let done = 0; done < buyers.length; done += BUYERS_IN_A_CALL) {
    const body = { buyers: buyers.slice(done, done + BUYERS_IN_A_CALL) };
    try {
      /** @type {BlockedCount} */
      const answer = await admin("POST", ["sales", saleId, "block"], { body });
      unknown += answer.unknown ?? 0;
    } catch (error) {
      if (done === 0 || !(error instanceof ApiError)) throw error;
      throw new Error(`The first ${number(done)} were blocked, and then: ${explain(error)}`, {
        cause: error,
      });
    }
  }
  return unknown;
}

/** @param {number} count @param {number} unknown */
function outcomeBanner(count, unknown) {
  const blocked = el("b", {}, `Blocked ${counted(count, "buyer")}. `);
  if (unknown === 0) return banner("good", blocked, "Each matches a known buyer.");
  return banner(
    "warn",
    blocked,
    `${counted(unknown, "id matches", "ids match")} no known buyer. `,
    "Such an id is a new customer's, or a slip, and is blocked all the same.",
  );
}

/** @param {string} saleId @param {() => Promise<unknown>} refresh Reads the list again. */
export function blockingCard(saleId, refresh) {
  const box = el("textarea", { rows: 6, spellcheck: "false" });
  const pasted = field("buyers", "Buyer ids", box, String, {
    hint: "One id or e-mail address on each line, or rows copied from a spreadsheet.",
  });
  const upload = fileField("file", "Or a file of them", { hint: "Text, CSV or .xlsx." });
  const chosenFile = () => /** @type {HTMLInputElement} */ (upload.control).files?.[0];
  const source = () =>
    chosenFile() ?? (box.value.trim() ? new File([box.value], "The list") : undefined);
  const preview = el("div", { class: "stack", role: "status" });
  const outcome = el("div", { class: "stack", role: "status" });

  const reader = fileReader({
    route: "buyers",
    choices: ["column", "sheet", "encoding"],
    file: source,
    show(/** @type {ImportedBuyers | null} */ found) {
      if (!found) return update(preview);
      const count = el("h3", {}, `Understood as ${counted(found.buyers.length, "buyer")}`);
      update(preview, count, ...understood(found));
    },
  });

  /** A file takes the place of the box, whose text comes back when the file is removed. */
  function followFile() {
    pasted.element.hidden = !!chosenFile();
    removeFile.hidden = !chosenFile();
    reader.forgetChoices();
    reader.read();
  }

  function clearFile() {
    upload.control.value = "";
    followFile();
  }
  const removeFile = button("Remove the file", clearFile, { class: "link", hidden: true });

  async function block() {
    update(outcome);
    const found = await reader.read();
    if (!found) throw new Error("nobody was blocked, since the list was not understood");
    const unknown = await blockAll(saleId, found.buyers).finally(refresh);
    update(outcome, outcomeBanner(found.buyers.length, unknown), ...understood(found));
    if (!chosenFile()) box.value = "";
    clearFile();
  }

  function checkIsGiven() {
    if (!source()) throw new InputError("Paste some ids, or choose a file.");
  }

  box.addEventListener("input", reader.readSoon);
  upload.control.addEventListener("change", followFile);
  const adding = form({
    content: [
      note("They cannot buy in this sale. Orders that they already have stay."),
      pasted.element,
      upload.element,
      removeFile,
      reader.element,
      preview,
    ],
    fields: () => [{ ...pasted, read: checkIsGiven }],
    label: "Block",
    submit: block,
    look: "guarded start",
  });
  adding.addEventListener("input", () => update(outcome));
  return card("Block buyers", adding, outcome);
}
