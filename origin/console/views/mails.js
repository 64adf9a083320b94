// Mails that have not reached their buyers, and sending them again.
import { admin, ApiError } from "../lib/api.js";
import { counted, number, words } from "../lib/format.js";
import { may } from "../lib/me.js";
import { poll } from "../lib/poll.js";
import { ask } from "../ui/dialog.js";
import { button, el } from "../ui/dom.js";
import { pagedList } from "../ui/paged-list.js";
import { badge, bar, card, errorBox, note, table, time, title } from "../ui/parts.js";
import { toast } from "../ui/toast.js";

/** @import { Visit } from "../main.js" */
/** @import { Mail } from "../lib/types.js" */
/** @import { Column } from "../ui/parts.js" */

const POLL_MS = 5000;

/** @type {Record<string, string | undefined>} */
const NAMES = {
  code: "Sign-in code",
  won: "Won the draw",
  lost: "Did not win",
  turn: "Their turn has come",
  held: "Units held, to be paid",
  paid: "Order confirmation",
  shipped: "Order shipped",
  refunded: "Refund",
  reminder: "The sale starts soon",
};

/** @type {Record<string, string | undefined>} */
const STATES = { dead: "failed", pending: "waiting", dropped: "not_sent" };

/** @param {string} kind */
export const mailName = (kind) => NAMES[kind] ?? words(kind);

/** @param {string} state */
export const mailBadge = (state) => badge(STATES[state] ?? state);

/** @param {Mail} mail */
function recipient({ to }) {
  if (!to || !may("search")) return to;
  return el("a", { href: `#/search?${new URLSearchParams({ q: to })}` }, to);
}

/** @param {Column<Mail>} when @returns {Column<Mail>[]} */
const columnsWith = (when) => [
  { title: "Mail", cell: ({ kind }) => mailName(kind) },
  { title: "To", cell: recipient },
  when,
  { title: "Attempts", kind: "number", cell: ({ attempts }) => number(attempts) },
  { title: "Last error", kind: "wide", cell: (mail) => mail.last_error },
];

const notSetUp = () => [
  bar(title("Mails")),
  card("Mail is not set up", note("Doorbuster has no mail server, so it writes to no buyer.")),
];

/** @param {Visit} visit */
export async function mailsPage({ signal }) {
  const problem = errorBox();
  async function refresh() {
    await Promise.all([dead.refresh(), pending.refresh()]);
  }

  /** @param {string[]} path */
  async function resend(...path) {
    const { count } = await admin("POST", ["mails", ...path, "redeliver"]);
    toast(`${counted(count, "mail")} will be sent again.`);
    await refresh();
  }

  const resendAll = () =>
    ask({
      title: "Send every failed mail again?",
      text: "Each is retried if it fails. Mend the cause first.",
      label: "Send them again",
      submit: () => resend(),
    });

  /** @param {string} label @param {string} empty @param {Column<Mail>[]} columns */
  function list(label, empty, columns) {
    const draw = (/** @type {Mail[]} */ rows) => table(label, columns, rows, ({ id }) => id);
    return pagedList({ path: ["mails"], name: "mails", draw, empty, signal });
  }

  /** @type {Column<Mail>} */
  const controls = {
    title: "Actions",
    kind: "controls",
    cell: ({ id }) => button("Send again", () => resend(id).catch(problem.show)),
  };
  const dead = list("Failed", "No mail has failed for good.", [
    ...columnsWith({ title: "Written", cell: (mail) => time(mail.created_at) }),
    ...(may("redeliver_mail") ? [controls] : []),
  ]);
  const pending = list(
    "Being tried",
    "Nothing is waiting to be sent.",
    columnsWith({ title: "Next attempt", cell: (mail) => time(mail.next_attempt_at) }),
  );
  try {
    await Promise.all([dead.load({ state: "dead" }), pending.load({ state: "pending" })]);
  } catch (error) {
    if (error instanceof ApiError && error.code === "not_found") return notSetUp();
    throw error;
  }
  poll(refresh, { everyMs: POLL_MS, signal, onOutcome() {} });

  return [
    bar(title("Mails")),
    problem.element,
    card(
      bar(
        el("h2", {}, "Failed"),
        may("redeliver_dead_mails") && button("Send these again", resendAll),
      ),
      note("The mail server refused these, or they ran out of retries."),
      dead.element,
    ),
    card(
      "Being tried",
      note("Doorbuster sends these when they are due, and retries by itself."),
      pending.element,
    ),
  ];
}
