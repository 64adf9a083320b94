import { admin, ApiError } from "../lib/api.js";
import { keepKey } from "../lib/key.js";
import { ask } from "../ui/dialog.js";
import { el } from "../ui/dom.js";
import { textField } from "../ui/fields.js";
import { form } from "../ui/form.js";
import { note, title } from "../ui/parts.js";

/** @type {Record<string, string>} */
const REFUSALS = {
  unauthorized: "that is not this origin's admin key",
  forbidden:
    "that is the shop's key, which opens only orders and events. " +
    "The console needs DOORBUSTER_ADMIN_KEY",
};

function keyField() {
  const attributes = {
    type: "password",
    autocomplete: "current-password",
    maxlength: 4096,
    "data-first-focus": true,
  };
  return textField("key", "Admin key", "", {
    required: true,
    wide: true,
    attributes,
    hint: "It is kept in this tab only, until you close it or sign out.",
  });
}

/** @param {Record<string, string>} values */
async function tryKey(values) {
  const key = values.key.trim();
  try {
    await admin("GET", ["sales"], { query: { limit: 1 }, key });
  } catch (error) {
    throw error instanceof ApiError && error.code in REFUSALS
      ? new ApiError(error.code, `key: ${REFUSALS[error.code]}`)
      : error;
  }
  keepKey(key);
}

/** @param {() => void} onSignedIn */
export function signInPage(onSignedIn) {
  const key = keyField();
  const content = [
    title("Operator console"),
    note("Sign in with the origin's ", el("code", {}, "DOORBUSTER_ADMIN_KEY"), "."),
    key.element,
  ];
  return [
    form({
      content,
      fields: () => [key],
      label: "Sign in",
      submit: (values) => tryKey(values).then(onSignedIn),
      look: "card sign-in",
    }),
  ];
}

export function askForNewKey() {
  const text = "The origin no longer takes the key that this tab had. It may have been rotated.";
  return ask({
    title: "Sign in again",
    text,
    fields: [keyField()],
    label: "Sign in",
    back: "Sign out",
    submit: tryKey,
  });
}
