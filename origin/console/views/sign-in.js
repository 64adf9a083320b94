import { admin, ApiError } from "../lib/api.js";
import { keepKey } from "../lib/key.js";
import { setMe } from "../lib/me.js";
import { ask } from "../ui/dialog.js";
import { textField } from "../ui/fields.js";
import { form } from "../ui/form.js";
import { banner, note, title } from "../ui/parts.js";

/** @import { Me } from "../lib/me.js" */

/** @type {Record<string, string>} */
const REFUSALS = {
  unauthorized: "that key does not work here. It may be incomplete, or have been revoked",
  forbidden: "that is the shop's key, which is for its system. Use your own",
};

function keyField() {
  const attributes = {
    type: "password",
    autocomplete: "current-password",
    maxlength: 4096,
    "data-first-focus": true,
  };
  return textField("key", "Staff or admin key", "", {
    required: true,
    wide: true,
    attributes,
    hint: "It is kept in this tab only, until you close it or sign out.",
  });
}

/** Throws unless the key opens the console. @param {string} key @returns {Promise<Me>} */
async function holderOf(key) {
  try {
    return await admin("GET", ["me"], { key });
  } catch (error) {
    throw error instanceof ApiError && error.code in REFUSALS
      ? new ApiError(error.code, `key: ${REFUSALS[error.code]}`)
      : error;
  }
}

/** @param {() => void} onSignedIn @param {string} [why] Why the last person was signed out. */
export function signInPage(onSignedIn, why) {
  const key = keyField();

  /** @param {Record<string, string>} values */
  async function submit({ key }) {
    setMe(await holderOf(key));
    // A call that outlived the last person's sign-out may have stored something.
    sessionStorage.clear();
    keepKey(key);
    onSignedIn();
  }

  const content = [
    title("Staff console"),
    why && banner("warn", why),
    note("Sign in with the key that the shop's owner gave you. The owner uses the admin key."),
    key.element,
  ];
  return [form({ content, fields: () => [key], label: "Sign in", submit, look: "card sign-in" })];
}

/**
 * Asks for a key over the view, which it hides meanwhile.
 * @returns {Promise<{key: string, role: string} | null>} Null for signing out.
 */
export async function askForNewKey() {
  let given = null;
  await ask({
    title: "Sign in again",
    text: "The admin key has been changed. Give the new one to go on where you were.",
    fields: [keyField()],
    label: "Sign in",
    back: "Sign out",
    look: "opaque",
    async submit({ key }) {
      const { role } = await holderOf(key);
      given = { key, role };
    },
  });
  return given;
}
