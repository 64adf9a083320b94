// A table in which the skus, prices and stock of many items are edited, one by one or all at once.
import { counted, number } from "../../lib/format.js";
import { InputError } from "../../lib/input-error.js";
import { button, el, newId, update } from "../../ui/dom.js";
import { grid, input, textField } from "../../ui/fields.js";
import { note, table } from "../../ui/parts.js";
import { CellError, ItemSheet } from "./item-sheet.js";

/** @import { Denomination } from "../../lib/money.js" */
/** @import { Field } from "../../ui/fields.js" */
/** @import { Column } from "../../ui/parts.js" */
/** @import { Cell, Row } from "./item-sheet.js" */

const PAGE_SIZE = 40;
const FEWEST_TO_FILTER = 5;
const TITLES = { sku: "SKU", price: "Price", stock: "Stock" };

/** Enter in a box that only changes the view must not send the form. @param {Element} control */
export function ignoreEnter(control) {
  control.addEventListener("keydown", (event) => {
    if (/** @type {KeyboardEvent} */ (event).key === "Enter") event.preventDefault();
  });
}

/**
 * A box that types into one cell of many rows. Emptying it puts back what they had.
 * @param {"price" | "stock"} cell
 * @param {string} hint
 * @param {ItemSheet} sheet
 * @param {() => Row[]} rows
 */
function boxForAll(cell, hint, sheet, rows) {
  const made = textField(cell, `${TITLES[cell]} for all`, "", { hint });
  /** @type {Map<string, string> | null} */
  let before = null;
  ignoreEnter(made.control);
  made.control.addEventListener("input", () => {
    const text = made.control.value;
    before ??= new Map(sheet.typed[cell]);
    if (text === "") {
      sheet.typed[cell] = before;
      before = null;
    } else {
      for (const { key } of rows()) sheet.typed[cell].set(key, text);
    }
  });
  /** Empties the box, and keeps what it has set. */
  function reset() {
    made.control.value = "";
    before = null;
  }
  return { ...made, cell, reset };
}

/**
 * @param {object} options
 * @param {string} options.name Its field's.
 * @param {() => Denomination} options.denomination
 * @param {boolean} [options.areInSale] Then their skus are fixed, and none can be left out.
 */
export function itemGrid({ name, denomination, areInSale = false }) {
  const sheet = new ItemSheet();
  const filter = textField("filter", "Show only", "", {
    hint: "Such as: Black XL. The two boxes then set only those.",
    attributes: { type: "search" },
  });
  const shown = () => sheet.matching(filter.control.value);
  const boxes = [
    boxForAll("price", "As shoppers see it, not in cents.", sheet, shown),
    boxForAll("stock", "Of each item: a number, or “unlimited”.", sheet, shown),
  ];
  const body = el("div");
  const pager = el("div", { class: "actions pager" });
  const error = el("p", { class: "error", id: newId() });
  const element = el("div", { class: "stack item-grid" }, grid([...boxes, filter]), body, pager);
  let page = 0;
  /** The cell that the error is about. @type {{key: string, cell: Cell} | null} */
  let fault = null;

  /** @param {Row} row @param {Cell} cell */
  function cellInput(row, cell) {
    const isFaulty = fault?.key === row.key && fault.cell === cell;
    const control = input(sheet.text(row, cell), {
      "aria-label": `${TITLES[cell]} of ${row.name}`,
      "aria-invalid": isFaulty && "true",
      "aria-describedby": isFaulty && error.id,
      inputmode: cell === "price" && "decimal",
      disabled: sheet.leftOut.has(row.key),
    });
    ignoreEnter(control);
    control.addEventListener("input", () => {
      sheet.typed[cell].set(row.key, control.value);
      if (isFaulty) clearError();
    });
    return control;
  }

  /** @param {Row} row */
  function tick(row) {
    const box = el("input", { type: "checkbox", checked: !sheet.leftOut.has(row.key) });
    box.addEventListener("change", () => {
      sheet.leftOut[box.checked ? "delete" : "add"](row.key);
      for (const other of box.closest("tr")?.querySelectorAll("input") ?? []) {
        other.disabled = other !== box && !box.checked;
      }
      clearError();
      drawPager();
    });
    return box;
  }

  /** @param {Row} row */
  function nameCell(row) {
    const text = el("span", {}, row.name, row.detail && el("small", {}, row.detail));
    const label = areInSale ? text : el("label", {}, tick(row), text);
    return el("div", {}, label, fault?.key === row.key && error);
  }

  /** @type {Column<Row>[]} */
  const columns = [
    { title: "Item", kind: "wide", cell: nameCell },
    { title: "SKU", cell: (row) => (areInSale ? el("code", {}, row.sku) : cellInput(row, "sku")) },
    { title: "Price", cell: (row) => cellInput(row, "price") },
    { title: "Stock", cell: (row) => cellInput(row, "stock") },
  ];

  function drawPager() {
    const count = shown().length;
    const first = page * PAGE_SIZE;
    const last = Math.min(first + PAGE_SIZE, count);
    const step = (/** @type {string} */ label, /** @type {number} */ to) =>
      button(label, () => draw(to), {
        "aria-disabled": String(to < 0 || to * PAGE_SIZE >= count),
        "data-repeats": true,
      });
    const leftOut = sheet.rows.length - sheet.wanted().length;
    const facts = [
      counted(sheet.wanted().length, "item"),
      leftOut > 0 && `${number(leftOut)} unticked`,
      count > 0 && last - first < sheet.rows.length && `showing ${first + 1} to ${last}`,
    ];
    update(
      pager,
      el("span", { class: "note", role: "status" }, facts.filter(Boolean).join(" · ")),
      count > PAGE_SIZE && step("Previous", page - 1),
      count > PAGE_SIZE && step("Next", page + 1),
    );
  }

  function draw(wantedPage = page) {
    const rows = shown();
    page = Math.max(0, Math.min(wantedPage, Math.ceil(rows.length / PAGE_SIZE) - 1));
    const onPage = rows.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE);
    filter.element.hidden = sheet.rows.length < FEWEST_TO_FILTER && !filter.control.value;
    body.replaceChildren(
      onPage.length > 0
        ? table("Items to sell", columns, onPage, (row) => row.key)
        : note(sheet.rows.length > 0 ? "Nothing matches." : "There are no items."),
    );
    if (fault === null) body.append(error);
    drawPager();
  }

  function clearError() {
    fault = null;
    error.textContent = "";
    body.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
  }

  /** Turns to the row that the error is about. @param {string} message */
  function setError(message) {
    if (message === "") return clearError();
    error.textContent = message;
    if (filter.control.value) for (const box of boxes) box.reset();
    filter.control.value = "";
    draw(Math.floor(sheet.rows.findIndex((row) => row.key === fault?.key) / PAGE_SIZE));
  }

  function read() {
    fault = null;
    if (sheet.wanted().length === 0) throw new InputError("Choose at least one item.");
    try {
      return sheet.settle(denomination());
    } catch (thrown) {
      if (thrown instanceof CellError) fault = thrown;
      throw thrown;
    }
  }

  for (const { control } of boxes) {
    control.addEventListener("input", () => {
      clearError();
      draw();
    });
  }
  ignoreEnter(filter.control);
  filter.control.addEventListener("input", () => {
    for (const box of boxes) box.reset();
    draw(0);
  });

  /** @type {Field} */
  const field = {
    name,
    element,
    hint: pager,
    get control() {
      return /** @type {HTMLInputElement} */ (
        body.querySelector("[aria-invalid]") ?? boxes[0].control
      );
    },
    read,
    setError,
  };

  return {
    field,
    read,
    /** A new row gets what is in the boxes for all. @param {Row[]} rows */
    setRows(rows) {
      const known = new Set(sheet.rows.map((row) => row.key));
      const added = rows.filter((row) => !known.has(row.key));
      for (const { cell, control } of boxes.filter(({ control }) => control.value)) {
        for (const { key } of added) sheet.typed[cell].set(key, control.value);
      }
      sheet.rows = rows;
      clearError();
      draw();
    },
    /** Forgets all that was typed. */
    reset() {
      Object.assign(sheet, new ItemSheet());
      filter.control.value = "";
      for (const box of boxes) box.reset();
    },
    /**
     * Says which cell the origin has refused, and gives the name of the field to show that at.
     * @param {string} key
     * @param {string} cell
     */
    blame(key, cell) {
      fault = { key, cell: cell === "price" || cell === "stock" ? cell : "sku" };
      return name;
    },
  };
}
