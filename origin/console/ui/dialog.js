import { button, el, newId } from "./dom.js";
import { grid } from "./fields.js";
import { form } from "./form.js";

/** @import { Child } from "./dom.js" */
/** @import { Field } from "./fields.js" */

/**
 * Asks before doing something. The dialog stays, with its error, until `submit` succeeds or the
 * operator backs out. With no fields the focus starts on backing out, so that a stray Enter does no
 * harm.
 * @param {object} options
 * @param {string} options.title
 * @param {Child} options.text
 * @param {string} options.label
 * @param {(values: Record<string, any>) => Promise<unknown> | void} options.submit
 * @param {Field[]} [options.fields]
 * @param {boolean} [options.danger]
 * @param {string} [options.back]
 * @param {string} [options.look] The dialog's class names.
 * @param {Child} [options.outcome] What stands between the fields and the buttons.
 * @returns {Promise<boolean>} Whether it was done.
 */
export function ask({
  title,
  text,
  label,
  submit,
  fields = [],
  danger,
  back = "Go back",
  look,
  outcome,
}) {
  const heading = el("h2", { id: newId() }, title);
  const description = el("div", { id: newId() }, text);
  const dialog = el("dialog", {
    class: look,
    "aria-labelledby": heading.id,
    "aria-describedby": description.id,
  });
  let isSending = false;
  const send = async (/** @type {Record<string, any>} */ values) => {
    isSending = true;
    try {
      await submit(values);
    } finally {
      isSending = false;
    }
    dialog.close("done");
  };
  // A request that has left cannot be called back, so its outcome has to be seen.
  const cancel = button(back, () => isSending || dialog.close());
  dialog.addEventListener("cancel", (event) => {
    if (isSending) event.preventDefault();
  });
  dialog.append(
    form({
      content: [heading, description, fields.length > 0 && grid(fields), outcome],
      fields: () => fields,
      label,
      submit: send,
      danger,
      cancel,
    }),
  );
  return showUntilClosed(dialog);
}

/**
 * Shows something that is not shown again, so Escape does not close it.
 * @param {{title: string, content: Child[], label: string}} options
 */
export function tell({ title, content, label }) {
  const heading = el("h2", { id: newId() }, title);
  const dialog = el("dialog", { "aria-labelledby": heading.id, closedby: "none" });
  const close = button(label, () => dialog.close("done"), { class: "primary" });
  dialog.addEventListener("cancel", (event) => event.preventDefault());
  dialog.append(
    el("div", { class: "stack" }, heading, ...content, el("div", { class: "actions end" }, close)),
  );
  return showUntilClosed(dialog);
}

/** @param {HTMLDialogElement} dialog @returns {Promise<boolean>} */
function showUntilClosed(dialog) {
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "done");
    });
  });
}
