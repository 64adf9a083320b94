// The staff and their keys.
import { admin, ApiError } from "../lib/api.js";
import { words } from "../lib/format.js";
import { ROLES } from "../lib/roles.js";
import { copyBox } from "../ui/copy-box.js";
import { ask, tell } from "../ui/dialog.js";
import { button, el, update } from "../ui/dom.js";
import { choiceField, textField } from "../ui/fields.js";
import { banner, bar, card, errorBox, facts, note, table, time, title } from "../ui/parts.js";
import { toast } from "../ui/toast.js";

/** @import { Visit } from "../main.js" */
/** @import { Member } from "../lib/types.js" */
/** @import { Column } from "../ui/parts.js" */

/** @param {{name: string, key: string}} added */
const showKey = ({ name, key }) =>
  tell({
    title: `The key of ${name}`,
    content: [
      banner("warn", "It is shown only this once. Copy it now, and hand it over privately."),
      copyBox("Key", key),
      note(`They sign in with it at ${location.origin}${location.pathname}`),
    ],
    label: "Done",
  });

function roleField() {
  const choices = Object.entries(ROLES).map(
    ([role, { name }]) => /** @type {[string, string]} */ ([role, name]),
  );
  const role = choiceField("role", "Role", choices, "viewer", { wide: true });
  const describe = () => (role.hint.textContent = ROLES[role.control.value].may);
  role.control.addEventListener("change", describe);
  describe();
  return role;
}

/** @param {Record<string, string>} body */
async function addStaff(body) {
  try {
    return await admin("POST", ["staff"], { body });
  } catch (error) {
    if (!(error instanceof ApiError && error.isUncertain)) throw error;
    const advice = "If they are on the list now, their key is lost: revoke it, and add them again.";
    throw new Error(`${error.message}. ${advice}`, { cause: error });
  }
}

/** @param {Visit} visit */
export async function staffPage({ signal }) {
  const list = el("div");
  const problem = errorBox("The list may be out of date.");

  async function add() {
    let added = null;
    const hint = "It stands beside everything that they change.";
    await ask({
      title: "Add a member of staff",
      text: "They get a key of their own, which you can revoke at any time.",
      fields: [textField("name", "Name", "", { required: true, wide: true, hint }), roleField()],
      look: "narrow",
      label: "Add and show the key",
      submit: async (values) => (added = await addStaff(values)),
    });
    load().catch(problem.show);
    if (added) await showKey(added);
  }

  /** @param {Member} member */
  async function revoke({ id, name }) {
    const isRevoked = await ask({
      title: `Revoke the key of ${name}?`,
      text: "It stops working within seconds, for good. What they did stays in the activity list.",
      label: "Revoke the key",
      danger: true,
      submit: () => admin("DELETE", ["staff", String(id)]),
    });
    if (isRevoked) toast(`The key of ${name} is revoked.`);
    await load().catch(problem.show);
  }

  /** @param {Member} member */
  function controls(member) {
    const href = `#/activity?${new URLSearchParams({ who: member.name })}`;
    return el(
      "div",
      { class: "actions" },
      el("a", { href }, "What they did"),
      button("Revoke", () => revoke(member), { class: "danger" }),
    );
  }

  /** @type {Column<Member>[]} */
  const columns = [
    { title: "Name", kind: "wide", cell: ({ name }) => el("b", {}, el("bdi", {}, name)) },
    { title: "Role", cell: ({ role }) => words(role) },
    { title: "Added", cell: (member) => time(member.created_at) },
    { title: "Actions", kind: "controls", cell: controls },
  ];

  async function load() {
    /** @type {{staff: Member[]}} */
    const { staff } = await admin("GET", ["staff"], { signal });
    update(
      list,
      staff.length > 0
        ? table("Staff", columns, staff, ({ id }) => String(id))
        : note(
            "Only you have a key. Give each person their own, so that you can see who did what.",
          ),
    );
  }

  await load();
  const roles = Object.fromEntries(Object.values(ROLES).map(({ name, may }) => [name, may]));
  return [
    bar(title("Staff"), button("Add staff", add, { class: "primary" })),
    problem.element,
    el("div", { class: "card" }, list),
    card(
      "What each role may do",
      facts({ Owner: "Has the admin key, and may do everything.", ...roles }),
    ),
  ];
}
