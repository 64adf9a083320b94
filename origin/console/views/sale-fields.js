// The fields of a sale's terms, for creating it and for editing it.
import { localZone } from "../lib/zone.js";
import { checkField, longTextField, textField, wholeField } from "../ui/fields.js";
import { linksField } from "../ui/list-fields.js";
import { timeField, zoneField } from "../ui/time-field.js";
import { checkoutFields } from "./checkout-fields.js";
import { paceField, roomOpensField } from "./room-fields.js";

/** @import { Denomination } from "../lib/money.js" */
/** @import { Sale } from "../lib/types.js" */

const REQUIRED = { required: true };
const WAITLIST_HINT = "Freed units go to the queue before the public.";
const ROOM_WAITLIST_HINT =
  "Strongly advised. Without it, returned units go to whoever is still on the page, and " +
  "scripts stay longer than people.";

export const idField = () =>
  textField("id", "Id", "", {
    ...REQUIRED,
    hint: "Of a-z, 0-9 and -. It is part of the sale's address.",
  });

/** @param {boolean} isTest */
export const testField = (isTest) =>
  checkField("test", "This is a rehearsal", isTest, {
    hint: "Its orders are marked, and it can be deleted with them.",
  });

/** @param {boolean} isListed */
export const listedField = (isListed) =>
  checkField("listed", "Show in the shoppers' list", isListed);

/**
 * In groups, each of which is a card. `zone` only says how times are typed, and is not sent.
 * @param {Partial<Sale>} sale
 * @param {() => Denomination} denomination A new sale's can still change.
 * @param {string} [chosenZone]
 */
export function saleFields(sale, denomination, chosenZone = localZone) {
  const { paying, limitBy } = checkoutFields(sale, denomination);
  const zone = zoneField(chosenZone);
  const waitlist = checkField("waitlist", "Keep a waitlist", sale.waitlist ?? false);
  const waitlistSize = wholeField("waitlist_size", "Waitlist size", sale.waitlist_size ?? 1000, {
    ...REQUIRED,
    hint: "Up to 100,000 buyers.",
  });
  const address = { attributes: { type: "url" } };
  const roomOpens = roomOpensField(sale, zone.control);
  const pace = paceField(sale.admit_per_minute, {
    hint: "About the most who are sent on to the checkout. If empty, as many as the stock allows.",
  });
  const expected = wholeField("expected_buyers", "Expected buyers", sale.expected_buyers, {
    hint: "Only a hint, for scripts: those who wait on the page are counted.",
  });
  let mode = sale.mode ?? "first_come";
  let isWaitlistChosen = false;

  function showThoseInUse() {
    const isRoom = mode === "waiting_room";
    waitlist.element.hidden = mode === "draw";
    waitlist.hint.textContent = isRoom ? ROOM_WAITLIST_HINT : WAITLIST_HINT;
    waitlistSize.element.hidden = mode === "draw" || !waitlist.read();
    roomOpens.element.hidden = !isRoom;
    pace.element.hidden = !isRoom;
    expected.element.hidden = isRoom;
  }
  waitlist.control.addEventListener("change", () => {
    isWaitlistChosen = true;
    showThoseInUse();
  });
  showThoseInUse();

  return {
    zone,
    /** For a new sale. Its waitlist follows the mode, until the operator has chosen. */
    setMode(/** @type {Sale["mode"]} */ value) {
      mode = value;
      const box = /** @type {HTMLInputElement} */ (waitlist.control);
      if (!isWaitlistChosen) box.checked = mode === "waiting_room";
      showThoseInUse();
    },
    page: [
      textField("title", "Title", sale.title, REQUIRED),
      textField("image_url", "Picture address", sale.image_url, address),
      longTextField("description", "Description", sale.description),
      textField("price_note", "Price note", sale.price_note, {
        hint: "Shown beside prices, such as “Incl. VAT, plus shipping”.",
      }),
      linksField(sale.links ?? []),
      listedField(sale.listed ?? true),
      checkField("show_winners", "Show the winners board", sale.show_winners ?? false, {
        hint: "Names are masked.",
      }),
    ],
    times: [
      timeField("starts_at", "Starts", sale.starts_at, zone.control, REQUIRED),
      timeField("ends_at", "Ends", sale.ends_at, zone.control, REQUIRED),
      roomOpens,
    ],
    buying: [
      wholeField("limit_per_buyer", "Units for each buyer", sale.limit_per_buyer ?? 1, REQUIRED),
      ...limitBy,
      waitlist,
      waitlistSize,
    ],
    paying,
    access: [
      textField("invited_group", "Invited group", sale.invited_group, {
        hint: "Only buyers whom the shop's login puts in this group. Empty for everyone.",
      }),
      timeField("public_from", "Open to everyone from", sale.public_from, zone.control, {
        hint: "Ends the invited group's early access.",
      }),
      checkField("turnstile", "Ask for a Turnstile check", sale.turnstile ?? false, {
        hint: "The edge needs its Turnstile keys, or nobody can buy.",
      }),
    ],
    crowd: [
      expected,
      pace,
      wholeField("cooldown_seconds", "Cooldown in seconds", sale.cooldown_seconds, {
        hint: "The least time between a buyer's purchases.",
      }),
    ],
  };
}
