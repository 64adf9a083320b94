// The roles, in the words that the console uses for them.

/** @type {Record<string, {name: string, may: string}>} Those that a key can be given. */
export const ROLES = {
  manager: {
    name: "Manager",
    may: "Sets up and runs sales, and does all that the other roles do. Cannot add or remove staff.",
  },
  support: {
    name: "Support",
    may:
      "Finds buyers and orders. Extends, cancels, records payments, refunds and erases buyers. " +
      "Cannot change a sale.",
  },
  warehouse: {
    name: "Warehouse",
    may: "Sees and exports orders, prints pick lists and ships. Cannot refund or change a sale.",
  },
  viewer: {
    name: "Viewer",
    may: "Sees sales, live figures and reports. Sees no buyer or order, and changes nothing.",
  },
};

/** @type {Record<string, string | undefined>} */
const KEY_HOLDERS = { owner: "The owner", shop: "The shop's system" };

/** The two keys that are nobody's on the staff list go by `owner` and `shop`. @param {string} who */
export const whoText = (who) => (Object.hasOwn(KEY_HOLDERS, who) && KEY_HOLDERS[who]) || who;
