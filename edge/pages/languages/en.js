// Every word that the pages show. Each translation has the same keys.

/** @typedef {Record<string, string | undefined>} Table */
/** @typedef {(...values: string[]) => string} Phrase */

export default {
  turnstileLanguage: "en",
  sales: "Sales",
  myOrders: "My orders",
  logIn: "Log in",
  logOut: "Log out",
  logOutFailed: "You are still logged in, because the site did not answer. Try again.",
  loading: "Loading…",
  reconnecting: "The site is busy or out of reach. Trying again…",
  offline: "You are offline. Waiting for a connection…",
  allSales: "See all sales",
  noSales: "No sales right now",
  noSalesDetail: "New ones appear here as soon as they are announced.",
  noPage: "There is no such page",
  noSale: "This sale is not here",
  noSaleDetail: "It is over, or the address is wrong. Anything you bought is under My orders.",
  failed: "This page could not be loaded",
  noLogin: "Log in at the shop, and follow its link to the sale.",
  test: "Test sale",

  phases: {
    upcoming: "Coming up",
    open: "On now",
    paused: "Paused",
    all_held: "Sold out for now",
    sold_out: "Sold out",
    ended: "Ended",
    drawing: "Entries closed",
    drawn: "Draw made",
  },
  startsIn: "Starts in",
  publicIn: "Opens to everyone in",
  endsIn: "Ends in",
  closesIn: "Closes in",
  drawIn: "The draw is in",
  drawDue: "Waiting for the draw…",
  endedAt: /** @type {Phrase} */ ((time) => `Ended ${time}`),
  closedAt: /** @type {Phrase} */ ((time) => `Entries closed ${time}`),
  fromPrice: /** @type {Phrase} */ ((price) => `From ${price}`),
  usualPrice: "Usual price ",
  saving: /** @type {Phrase} */ ((share) => `Save ${share}`),
  stock: "Stock",
  left: /** @type {Phrase} */ ((units) => `${units} left`),
  leftOf: /** @type {Phrase} */ ((units, total) => `${units} of ${total} left`),
  toWin: /** @type {Phrase} */ ((units) => `${units} to be won`),
  choose: "Choose one",
  chooseUpTo: /** @type {Phrase} */ ((limit) => `Choose up to ${limit}`),
  chooseFirst: "Choose one of the options first.",
  quantity: "Quantity",
  fewer: "One fewer",
  more: "One more",
  badQuantity: /** @type {Phrase} */ (
    (least, most) => `The quantity must be a whole number from ${least} to ${most}.`
  ),
  overLimit: /** @type {Phrase} */ ((limit) => `You can have at most ${limit} in all.`),
  tooManyLines: /** @type {Phrase} */ (
    (most) => `One order can have at most ${most} different items.`
  ),
  terms: /** @type {Phrase} */ (
    (limit, time) => `Limit ${limit} per shopper. You have ${time} to pay.`
  ),
  winners: "Winners",
  noWinners: "No winners yet.",
  showAll: /** @type {Phrase} */ ((number) => `Show all ${number}`),
  showFewer: "Show fewer",

  /**
   * @type {Record<"early" | "invited",
   *   {label: string, member: Phrase, outsider: Phrase, visitor: Phrase}>}
   */
  access: {
    early: {
      label: "Early access",
      member: (time) => `You have early access. It opens to everyone on ${time}.`,
      outsider: (time) => `Invited shoppers go first. It opens to you on ${time}.`,
      visitor: (time) => `Invited? Log in for early access. It opens to everyone on ${time}.`,
    },
    invited: {
      label: "By invitation",
      member: () => "You are invited to this sale.",
      outsider: () => "This sale is by invitation, and this account has none.",
      visitor: () => "This sale is by invitation. Log in to see if you have one.",
    },
  },

  buttons: {
    upcoming: "Not open yet",
    buy: "Buy now",
    enter: "Enter the draw",
    join: "Join the waitlist",
    paused: "Paused",
    all_held: "Sold out for now",
    sold_out: "Sold out",
    partly_gone: "Partly sold out",
    queue_full: "The waitlist is full",
    not_invited: "By invitation only",
    drawing: "Entries closed",
    drawn: "The draw is over",
    ended: "Sale ended",
  },
  /** By the button's state. @type {Table} */
  hints: {
    paused: "The shop has paused the sale. This page shows when it resumes.",
    all_held: "Some orders are not paid yet, so units may come back. This page keeps checking.",
    partly_gone: "Take out what is sold out to buy the rest.",
    join: "Units that come back go to the waitlist, in order. Joining is free.",
    queue_full: "A place may come free. This page keeps checking.",
  },
  buying: "Buying…",
  sending: "Sending…",
  logInToBuy: "Log in to buy",
  logInToEnter: "Log in to enter",
  logInToJoin: "Log in to join the waitlist",
  logInForEntry: "Log in to see your entry",
  stopTrying: "Stop trying",
  buyAgain: "Buy again",
  backToSale: "Back to the sale",
  backToOrder: "See your earlier order",
  checkEntry: "Entered on another device? Find your entry",
  steps: {
    asking: "",
    checking: "Waiting for the check above. This page goes on as soon as it passes.",
    crowded:
      "The sale is very busy. This page keeps trying for you, so there is no need to reload.",
    sending: "",
    unanswered: "No answer yet. This page keeps asking, and asking again never counts twice.",
    pending: "Your order is being confirmed. Nothing is promised yet.",
    offline: "Keep this page open. It tries again when you are back online.",
  },
  noStorage:
    "This browser cannot save your place. Keep this page open, or look under My orders afterwards.",
  loginLapsed: "Your login has run out. Log in again to go on.",
  logInForResult: "A purchase was under way. Log in again to see how it went.",
  /** @type {Table} */
  refusals: {
    sold_out: "Sorry, there are not enough left.",
    limit_reached:
      "That would take you over the limit for one shopper. " +
      "What you already have is under My orders.",
    not_started: "The sale has not started yet.",
    paused: "The sale is paused. Try again when it resumes.",
    ended: "The sale has ended.",
    link_expired: "That attempt took too long, and nothing was bought. You can try again.",
    invalid_link: "That attempt was not accepted. You can try again.",
    not_found: "This sale or item is no longer on offer.",
    not_invited: "This sale is by invitation, and this account has none.",
    forbidden: "This account cannot take part in this sale. If that is a mistake, ask the shop.",
    challenge_failed: "The check against bots did not pass. You can try again.",
    challenge_unavailable:
      "The check against bots could not run. " +
      "Turn off any content blocker for this site, and try again.",
    waitlist_full: "Sorry, the waitlist is full.",
    already_exists:
      "You are already waiting for something else. Leave the waitlist first to change it.",
    no_waitlist: "The waitlist is not taking names now. Units may be back on sale.",
    no_entry: "This account has no entry in this draw.",
  },
  refused: /** @type {Phrase} */ ((cause) => `That did not work: ${cause}`),

  draw: {
    label: "Draw",
    terms: /** @type {Phrase} */ (
      (limit, time) => `Entry is free. Limit ${limit} per shopper. Winners have ${time} to pay.`
    ),
    title: "How the draw works",
    how:
      "Entering early or late makes no difference. At the close, the list of entries is " +
      "frozen and published under pseudonyms, and then ranked at random. Units that winners " +
      "do not pay for go down the ranking.",
    drand: /** @type {Phrase} */ (
      (round) =>
        `The randomness is round ${round} of drand, a public beacon. ` +
        "Nobody can know it before entries close."
    ),
    seed:
      "This draw uses a seed that the shop committed to in advance, not a public beacon. The " +
      "shop cannot change the seed, but can know it, so this guards less against the operator.",
    frozenLate:
      "The list was frozen after the beacon's round came out, so the operator could have " +
      "known the randomness first.",
    entries: "Entries",
    winners: "Winners",
    at: "Time of the draw",
    commitment: "Seed commitment",
    listHash: "List hash",
    reveal: "Revealed value",
    proof: "See the public proof",
    verify: "Anyone can recompute the result:",
  },
  /** @type {Table} */
  entryStates: {
    entered: "Entered",
    waiting: "In the queue",
    won: "Won",
    left: "Left the queue",
    lost: "Not won",
    excluded: "Excluded",
  },
  entry: {
    entered: {
      title: "You are in the draw",
      detail: "The result will show here. Keep the receipt: it proves that you entered.",
    },
    fetching: { title: "The draw has been made", detail: "Fetching your result…" },
    nextInDraw: {
      title: "Not drawn, but still in line",
      detail:
        "If a winner does not pay, the units go to the next in line. Your turn will show here.",
    },
    waiting: {
      title: "You are on the waitlist",
      detail: "When your turn comes, the order is held for you and shows here.",
    },
    left: { title: "You left the queue", detail: "Your place has gone to the next in line." },
    lostDraw: {
      title: "Not this time",
      detail: "Your entry was not drawn, and the queue has closed. There is nothing to pay.",
    },
    lost: {
      title: "Your turn did not come",
      detail: "You are no longer in the queue. There is nothing to pay.",
    },
    excluded: {
      title: "Your entry was excluded",
      detail: "The shop has kept this account out of the sale. If that is a mistake, ask the shop.",
    },
    wonDraw: "You won the draw!",
    offered: "It is your turn!",
    place: "Your place in the queue",
    made: "Entered",
    joined: "Joined",
    rank: "Rank in the draw",
    pseudonym: "Your pseudonym",
    download: "Download entry receipt",
  },
  placeOf: /** @type {Phrase} */ ((place) => `Place ${place}`),
  leave: {
    label: "Leave the queue",
    question: "Leave the queue? You cannot get this place back.",
    yes: "Yes, leave",
    no: "Stay",
  },
  leaveUnanswered: "There was no answer, so you may still be in the queue. Try again.",

  order: "Your order",
  noOrder: "This order is not here",
  noOrderDetail: "The address is wrong, or the order belongs to another account.",
  noOrders: "No orders yet",
  noOrdersDetail: "What you buy appears here.",
  logInForOrders: "Log in to see your orders",
  lists: {
    orders: { title: "Orders", older: "Show older orders" },
    entries: { title: "Draws and waitlists", older: "Show older entries" },
  },
  checkingOrder: "You have an order in this sale. Fetching it…",
  total: "Total",
  orderNumber: "Order no.",
  placed: "Placed",
  timeToPay: "Time left to pay",
  timeIsUp: "The time to pay is over. Checking your order…",
  pay: /** @type {Phrase} */ ((total) => `Pay ${total}`),
  noCheckout: "The shop will tell you how to pay.",
  cancel: {
    label: "Cancel order",
    question: "Cancel this order? What it holds goes back on sale.",
    yes: "Yes, cancel it",
    no: "Keep it",
  },
  cancelUnanswered: "There was no answer, so the order may not be cancelled. Try again.",
  cancelTooLate: "This order can no longer be cancelled.",
  /** @type {Record<string, {label: string, title: string, detail: string} | undefined>} */
  states: {
    pending: {
      label: "Not confirmed",
      title: "Confirming your order",
      detail: "Nothing is promised yet.",
    },
    held: {
      label: "To pay",
      title: "You got it!",
      detail: "It is held for you. Pay in time to keep it.",
    },
    paid: {
      label: "Paid",
      title: "It is yours",
      detail: "Your payment has arrived. The shop takes it from here.",
    },
    shipped: { label: "Shipped", title: "On its way", detail: "The shop has sent your order." },
    expired: {
      label: "Expired",
      title: "The time to pay ran out",
      detail: "This order no longer holds anything. If you have just paid, that will show here.",
    },
    cancelled: {
      label: "Cancelled",
      title: "Order cancelled",
      detail: "This order no longer holds anything.",
    },
    refund_due: {
      label: "Refund due",
      title: "The shop owes you a refund",
      detail: "Your payment arrived, but the order cannot be filled.",
    },
    refunded: {
      label: "Refunded",
      title: "Order refunded",
      detail: "The shop has refunded this order.",
    },
    rejected: {
      label: "Not bought",
      title: "This order did not go through",
      detail: "Nothing was held, and there is nothing to pay.",
    },
  },
  otherState: { title: "Your order", detail: "Ask the shop about this order." },
  /** By state and reason. @type {Table} */
  reasons: {
    "cancelled cancelled_by_buyer": "You cancelled it.",
    "cancelled cancelled_by_operator": "The shop cancelled it.",
    "refund_due sold_out": "The hold had ended, and the rest had sold out.",
    "refund_due limit_reached":
      "The hold had ended, and you had reached the limit with another order.",
    "refund_due forbidden": "The hold had ended, and this account can no longer take part.",
    "refund_due settled": "The hold had ended, and the sale was over.",
    "refund_due cancelled_by_operator": "The shop had cancelled it.",
  },
};
