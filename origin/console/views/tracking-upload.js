// Shipping many orders from a file: a dry run first, and then the very same bytes for real.
import { admin, ApiError } from "../lib/api.js";
import { counted, number, sentence } from "../lib/format.js";
import { button, el } from "../ui/dom.js";
import { grid, textField } from "../ui/fields.js";
import { fileField, readAsBase64 } from "../ui/file-field.js";
import { form } from "../ui/form.js";
import { banner, card, code, errorBox, note, table } from "../ui/parts.js";

/** @import { UploadedShipments } from "../lib/types.js" */
/** @import { Child } from "../ui/dom.js" */
/** @import { Column } from "../ui/parts.js" */

const MOST_ROWS_SHOWN = 200;

/** @type {Column<UploadedShipments["refused"][number]>[]} */
const REFUSED_COLUMNS = [
  { title: "Row", cell: ({ row }) => String(row) },
  { title: "Order", cell: ({ order }) => order && code(order) },
  { title: "Why", kind: "wide", cell: ({ why }) => sentence(why) },
];

/** @param {UploadedShipments} result */
function countsText({ applied, shipped, corrected, unchanged }) {
  const sentences = [
    shipped > 0 && `${counted(shipped, "order")} ${applied ? "now shipped" : "will be shipped"}.`,
    corrected > 0 &&
      `The tracking of ${counted(corrected, "order")} ${applied ? "is" : "will be"} corrected.`,
    unchanged > 0 && `${counted(unchanged, "order")} had these details already.`,
  ];
  return sentences.filter(Boolean).join(" ") || "The file names no order to ship.";
}

/** @param {UploadedShipments["refused"]} refused */
const refusals = (refused) => [
  banner(
    "bad",
    el("b", {}, `${counted(refused.length, "row")} cannot be used, so nothing was shipped. `),
    "Mend the file, and choose it again.",
  ),
  table("Refused rows", REFUSED_COLUMNS, refused.slice(0, MOST_ROWS_SHOWN), ({ row }) => `${row}`),
  refused.length > MOST_ROWS_SHOWN && note(`And ${number(refused.length - MOST_ROWS_SHOWN)} more.`),
];

/** @param {object} body @returns {Promise<UploadedShipments>} */
const upload = (body) => admin("POST", ["shipments"], { body });

/** @param {() => Promise<void>} onShipped */
export function trackingCard(onShipped) {
  const outcome = el("div", { class: "stack", role: "status" });
  const problem = errorBox();
  const file = fileField("file", "File", {
    required: true,
    hint: "CSV or Excel, with the columns order_id, carrier and tracking_number.",
    attributes: { accept: ".csv,.tsv,.txt,.xlsx" },
  });
  const fields = [
    file,
    textField("carrier", "Carrier", "", { hint: "For rows that name none." }),
    textField("sheet", "Sheet", "", { hint: "For a workbook that has several." }),
    textField("encoding", "Text encoding", "", { hint: "Only if the check asks for it." }),
  ];
  /** Counts edits of the form, so that a late answer is not shown beside another file. */
  let edits = 0;

  /** @param {UploadedShipments} result @param {Child} [next] */
  function show(result, next) {
    const verdict =
      result.refused.length > 0
        ? refusals(result.refused)
        : [banner(result.applied ? "good" : "info", countsText(result))];
    const warnings = result.warnings.map((warning) => banner("warn", sentence(warning)));
    outcome.replaceChildren(el("div", { class: "stack" }, ...verdict, ...warnings, next));
  }

  /** @param {object} body */
  async function apply(body) {
    try {
      show(await upload(body));
    } catch (error) {
      if (!(error instanceof ApiError && error.isUncertain)) throw error;
      const advice =
        "The orders may have been shipped. Press the button again: it is safe to repeat.";
      throw new Error(`${error.message}. ${advice}`, { cause: error });
    }
    await onShipped();
  }

  /** @param {Record<string, any>} values */
  async function check(values) {
    const editsBefore = edits;
    outcome.replaceChildren();
    const body = { ...values, file: await readAsBase64(values.file) };
    const result = await upload({ ...body, dry_run: true });
    if (edits !== editsBefore) return;
    const changes = result.shipped + result.corrected;
    const label = `${result.shipped > 0 ? "Ship" : "Correct"} ${counted(changes, "order")}`;
    const go = button(label, () => apply(body).catch(problem.show), { class: "primary" });
    show(result, result.refused.length === 0 && changes > 0 && el("div", { class: "actions" }, go));
  }

  const checking = form({
    content: [
      note("The file is checked first. Then all of its orders are shipped, or none."),
      grid(fields),
    ],
    fields: () => fields,
    label: "Check the file",
    submit: check,
    look: "start tracking",
  });
  checking.addEventListener("input", () => {
    edits += 1;
    outcome.replaceChildren();
  });
  return card("Upload tracking numbers", checking, outcome, problem.element);
}
