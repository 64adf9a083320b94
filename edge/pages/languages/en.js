// Every word that the pages show. Each translation has the same keys.

/** @typedef {Record<string, string | undefined>} Table */
/** @typedef {(...values: string[]) => string} Phrase */

export default {
  turnstileLanguage: "en",
  sales: "Sales",
  myOrders: "My orders",
  logIn: "Log in",
  logOut: "Log out",
  loggedInAs: "Logged in as",
  logOutFailed: "You are still logged in, because the site did not answer. Try again.",
  loading: "Loading…",
  notLoaded: "The site is busy or out of reach. This page keeps trying.",
  noAnswer: "The site did not answer. Try again.",
  tryAgain: "Try again",
  reconnecting: "The site is busy or out of reach. Trying again…",
  offline: "You are offline. Waiting for a connection…",
  allSales: "See all sales",
  noSales: "No sales right now",
  noSalesDetail: "New ones appear here as soon as they are announced.",
  noPage: "There is no such page",
  noPageDetail: "The address may be mistyped or out of date.",
  reference: "Reference for support:",
  preview: "Preview. Shoppers cannot see this sale yet, and nothing can be bought here.",
  noSale: "This sale is not here",
  noSaleDetail: "It is over, or the address is wrong. Anything you bought is under My orders.",
  failed: "This page could not be loaded",
  failedDetail: "The fault is with the site, not with you. Try again in a while.",
  loginFailed: "That login did not work",
  loginFailedDetail: "It may have taken too long. Log in again to go on.",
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
    (name, most) => `The quantity of ${name} must be a whole number from 1 to ${most}.`
  ),
  onlyLeft: /** @type {Phrase} */ ((units, name) => `Only ${units} left of ${name}.`),
  notEnough: /** @type {Phrase} */ ((names) => `Sorry, there are not enough left of ${names}.`),
  tooManyLines: /** @type {Phrase} */ (
    (most) => `One order can have at most ${most} different items.`
  ),
  terms: /** @type {Phrase} */ (
    (limit, time) => `Limit ${limit} per shopper. You have ${time} to pay.`
  ),
  limits: {
    sale: /** @type {Phrase} */ ((limit) => `Limit ${limit} per shopper in this sale.`),
    named: /** @type {Phrase} */ ((limit, name) => `Limit ${limit} per shopper for ${name}.`),
    owned: /** @type {Phrase} */ ((units) => `You have already ordered ${units}.`),
    counted: "Your earlier orders count towards it.",
    /** For `countsBy`. @type {Table} */
    kinds: { email: "e-mail address", card: "card", address: "postal address" },
    countsBy: /** @type {Phrase} */ ((kinds) => `The limit also applies per ${kinds}.`),
    /** By what an order shares with another account's. @type {Table} */
    shared: {
      email: "Another account with the same mailbox has taken part, and counts towards the limit.",
      card: "This card has already been used for as much as this sale's limit allows.",
      address: "This address has already been used for as much as this sale's limit allows.",
    },
  },

  window: {
    products: "Products",
    all: "All products",
    more: "More in this sale",
    pictures: "Pictures",
    picture: /** @type {Phrase} */ ((number) => `Picture ${number}`),
    waitlistOpen: "Waitlist open",
    someWaitlist: "Waitlist for what is sold out",
    inBasket: "In your basket",
    ordered: "Ordered",
    // These four stand under a size, and have room for about ten letters on a line.
    absent: "Not offered",
    chips: { waitlist: "Waitlist", all_held: "May return", sold_out: "Sold out" },
    add: "Add to basket",
    addToWait: "Choose for the waitlist",
    chooseThis: "Choose this",
    swap: "Take this one instead",
    pickFirst: /** @type {Phrase} */ ((option) => `Choose first: ${option}.`),
    noSuchItem: "This combination is not in the sale.",
    added: /** @type {Phrase} */ ((name) => `${name} is in your basket.`),
    notAdded: /** @type {Phrase} */ ((name) => `${name} is not in your basket yet.`),
    alreadyHas: /** @type {Phrase} */ ((names) => `Your basket already has ${names}.`),
  },
  basket: {
    title: "Your basket",
    choice: "Your choice",
    empty: "Nothing chosen yet.",
    room: /** @type {Phrase} */ ((units) => `Your limit leaves room for ${units} more.`),
    full: "That is all that your limit allows.",
    remove: "Remove",
    several: /** @type {Phrase} */ ((number) => `${number} different items`),
    lostItem: "Something that you chose is no longer in the sale, and has been taken out.",
  },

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

  goneEarly: /** @type {Phrase} */ (
    (time) => `Early access has taken everything. Whatever comes back opens to everyone on ${time}.`
  ),

  buttons: {
    upcoming: "Not open yet",
    buy: "Buy now",
    enter: "Enter the draw",
    join: "Join the waitlist",
    paused: "Paused",
    all_held: "Sold out for now",
    sold_out: "Sold out",
    arm: "Buy when it is my turn",
    armed: "Set to buy at your turn",
    preview: "Preview only",
    barred: "Not available",
    partly_gone: "Partly sold out",
    queue_full: "The waitlist is full",
    waiting: "Already on the waitlist",
    not_invited: "By invitation only",
    drawing: "Entries closed",
    drawn: "The draw is over",
    ended: "Sale ended",
  },
  /** By the button's state. @type {Table} */
  hints: {
    paused: "The shop has paused the sale. This page shows when it resumes.",
    all_held: "Some orders are not paid yet, so units may come back. This page keeps checking.",
    join: "Units that come back go to the waitlist, in order. Joining is free.",
    queue_full: "A place may come free. This page keeps checking.",
    waiting: "You can wait for one choice at a time. To change it, leave the queue first.",
  },
  partlyGone: /** @type {Phrase} */ (
    (names) => `Sold out: ${names}. Take out what is sold out to go on with the rest.`
  ),
  orWaitForAll: "Or join the waitlist for all of it together.",
  costsPlace: /** @type {Phrase} */ (
    (choice) => `Buying this uses up your limit, so you would lose your place for ${choice}.`
  ),
  placeIsVoid:
    "Your orders use up your limit. While they stand, your place in the queue brings you nothing.",
  cooldown: /** @type {Phrase} */ (
    (time) => `This sale asks for a pause between tries. You can try again in ${time}.`
  ),
  interrupted: "The page was reloaded before that went through. Your choice is kept: try again.",
  notGot: /** @type {Phrase} */ ((choice) => `Your new choice did not go through: ${choice}.`),
  enteredBefore: "You had entered already, and an entry cannot be changed.",
  askedBefore: "This is what you had asked for before, in another tab or on another device.",
  standing: {
    unknown: "Any order or place that you have here cannot be shown yet. This page keeps trying.",
    stale: "The site is busy or out of reach, so this may be out of date. This page keeps trying.",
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
  earlierOrders: "See your earlier orders",
  stillToPay: /** @type {Phrase} */ ((choice) => `Still to pay: ${choice}`),
  steps: {
    asking: "",
    checking: "Waiting for the check above. This page goes on as soon as it passes.",
    crowded:
      "The sale is very busy. This page keeps trying for you, so there is no need to reload.",
    throttled:
      "There were too many tries from this account or network. This page goes on in a moment.",
    unreachable: "The site is not answering. This page keeps trying for you.",
    unverified:
      "The service that checks against bots is not answering. This page keeps trying for you.",
    sending: "",
    unanswered: "No answer yet. This page keeps asking, and asking again never counts twice.",
    pending: "Your order is being confirmed. Nothing is promised yet.",
    offline: "Keep this page open. It tries again when you are back online.",
  },
  noStorage:
    "This browser cannot save your place. Keep this page open, or look under My orders afterwards.",
  loginLapsed: "Your login has run out. Log in again to go on.",
  loginEnds: /** @type {Phrase} */ ((time) => `Your login runs out on ${time}.`),
  renewLogin: "Renew it now",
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
      "Try again, and if it fails again, turn off any content blocker for this site.",
    not_your_turn: "It is not your turn for this choice yet. You keep your place.",
    invalid_ticket: "Your place could not be confirmed. This page is checking it.",
    waitlist_full: "Sorry, the waitlist is full.",
    already_exists:
      "You are already waiting for something else. Leave the waitlist first to change it.",
    no_waitlist: "The waitlist is not taking names now. Units may be back on sale.",
    unauthorized: "Your login has run out. Log in again to go on.",
  },
  refused: /** @type {Phrase} */ ((cause) => `That did not work: ${cause}`),

  room: {
    label: "Waiting room",
    opens: /** @type {Phrase} */ ((time) => `The waiting room opens on ${time}`),
    stay: "Have this page open then, or at any time before the start, and it takes a place for you.",
    logInFirst: "You need to be logged in to have a place in the line.",
    logIn: "Log in to get a place",
    joining: "Getting your place…",
    inRoom: "You are in the waiting room",
    fair:
      "Everyone who is here at the start gets a random place, " +
      "so coming early or reloading gains nothing.",
    crowded: "There are more shoppers than units, so it will take a lucky place.",
    shuffling: "Giving out the places…",
    inLine: "You are in line",
    keeps: "Reloading neither helps nor costs you your place.",
    people: "Shoppers here",
    place: "Your place",
    wait: "Your wait",
    about: /** @type {Phrase} */ ((amount) => `about ${amount}`),
    soon: "under a minute",
    outlooks: {
      likely: /** @type {Phrase} */ ((name) => `${name}: likely to last until your turn.`),
      possible: /** @type {Phrase} */ ((name) => `${name}: may or may not last until your turn.`),
      unlikely: /** @type {Phrase} */ ((name) => `${name}: unlikely to last until your turn.`),
    },
    chooseAnother: "You can choose something else without losing your place.",
    mayReturn: "Unpaid orders may come back, and you keep your place.",
    far: "The waitlist is only for those who were near the front.",
    join: "Units that come back go to the waitlist first, in the order of the line. Joining is free.",
    mail: "You get an e-mail if one is yours.",
    armed: "Keep this page open, and it orders for you. You can still change your choice.",
    disarm: "Do not buy for me",
    move: "Continue on another device",
    moveHow: "Open this link there, log in to the same account, and choose again.",
    copy: "Copy the link",
    copied: "Copied",
    news: {
      moved: "Your place is now on this device too.",
      foreign:
        "That link's place is another account's, or no longer counts. " +
        "To use it, log in to that account and open the link again.",
      lost: "Your earlier place no longer counts, so this is a new one.",
    },
  },

  draw: {
    label: "Draw",
    terms: /** @type {Phrase} */ (
      (limit, time) =>
        `Entry is free, and cannot be changed. Limit ${limit} per shopper. ` +
        `Winners have ${time} to pay.`
    ),
    title: "How the draw works",
    how:
      "Entering early or late makes no difference. At the close, the list of entries is " +
      "frozen and published under pseudonyms, and then ranked at random.",
    unpaid: "Units that winners do not pay for go down the ranking.",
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
        "If a winner does not pay, the units go to the next in line. If that is you, it shows here.",
    },
    waiting: {
      title: "You are on the waitlist",
      detail: "If your turn comes, the order is held for you and shows here.",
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
    howToCheck: "After the draw, this command checks that your entry was in it, unchanged:",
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

  login: {
    withProvider: /** @type {Phrase} */ ((name) => `Continue with ${name}`),
    withShop: "Use your shop account",
    or: "or",
    address: "E-mail address",
    send: "Send me a code",
    crowded: "The site is very busy. This page keeps trying for you.",
    checkMail: "Check your e-mail",
    sentTo: "A code is on its way to",
    orLink: "Enter it here, or open the link in the mail. Look in your spam folder too.",
    code: "Code",
    shortCode: "Enter the whole code. It is in the mail's subject.",
    sendAgain: "Send again",
    sentAgain: "Another code is on its way. Any code from the last 10 minutes works.",
    anotherAddress: "Use another address",
    haveCode: "I already have a code",
    tryAgainIn: /** @type {Phrase} */ ((time) => `You can try again in ${time}.`),
    faults: {
      badAddress: "Enter an e-mail address, such as name@example.com.",
      wrongCode:
        "That code is wrong, used or too old. Any unused code from the last 10 minutes works. " +
        "After several wrong tries codes stop working, but the link in the mail still does.",
      throttled: "There were too many requests from this network.",
      recipientLimit: "This address has been sent several codes. The latest one still works.",
      shopLimit: "The shop is sending as many codes as it can just now.",
      busy: "The site is too busy just now. Try again in a moment.",
      noMail: "This shop cannot send codes at the moment.",
    },
    /** By the provider's name. */
    failures: {
      denied: /** @type {Phrase} */ ((name) => `The login with ${name} was cancelled or refused.`),
      expired: /** @type {Phrase} */ (
        (name) => `The login with ${name} took too long, or began in another browser. Try again.`
      ),
      unavailable: /** @type {Phrase} */ (
        (name) => `The login with ${name} is not working just now. Try again in a moment.`
      ),
    },
    linkFor: "This link logs you in as",
    replaces: /** @type {Phrase} */ ((name) => `You will no longer be logged in as ${name}.`),
    spentLink: "This link has been used already, or is more than 10 minutes old.",
    newCode: "Get a new code",
    notMine: "That is not my address",
    switchAccount: "Use another account",
  },
  reminder: {
    set: "Remind me",
    isSet: /** @type {Phrase} */ ((address) => `A reminder is set for ${address}.`),
    undo: "Cancel the reminder",
    faults: {
      busy: "The site is too busy for that just now. Try again in a moment.",
      started: "The sale is starting, so it is too late for a reminder.",
      noAddress: "This account has no e-mail address to send a reminder to.",
      unavailable: "Reminders are not available for this sale.",
    },
  },
  unsubscribe: {
    title: "Stop reminders?",
    detail: "This ends all the reminders for your address. Mail about your orders is not affected.",
    confirm: "Stop all reminders",
    done: "Your reminders are off",
    doneDetail: "You can set a new one on any sale's page.",
    badLink: "This link does not work",
    badLinkDetail: "It may have been cut short. Open it again from the mail.",
  },
  shipping: {
    to: /** @type {Phrase} */ ((countries) => `Ships to: ${countries}.`),
    toMany: /** @type {Phrase} */ ((number) => `Ships to ${number} countries.`),
    free: "Shipping is free.",
    costs: /** @type {Phrase} */ ((price) => `Shipping costs ${price}.`),
    from: /** @type {Phrase} */ ((price) => `Shipping from ${price}.`),
  },
  paying: {
    plusShipping: /** @type {Phrase} */ ((total) => `Pay ${total} + shipping`),
    atStripe: "You pay on Stripe's page, which first shows any shipping and tax.",
    opening: "Opening the payment page…",
    reopen: "Back to the payment page",
    obstacles: {
      stripe: "Stripe, which takes the payment, is not answering.",
      site: "The site is busy or out of reach.",
    },
    keepsTrying: "This page keeps trying for you.",
    tryLater: "Your order is held for the time shown. Try again in a moment.",
    changed: "This order cannot be paid just now. Checking it…",
  },
  /** How a payment at Stripe stands. */
  charge: {
    confirming: "Confirming",
    fresh: {
      title: "Confirming your payment",
      detail: "This usually takes a few seconds. There is no need to pay again.",
    },
    capturing: {
      title: "Confirming your payment",
      detail:
        "Your payment is approved, and Stripe has yet to complete it. The order is kept for you " +
        "meanwhile, so do not pay again. The result will show here and under My orders.",
    },
    unreported: {
      title: "No word from Stripe yet",
      detail:
        "Stripe has not reported a payment for this order. If you paid, do not pay again: " +
        "this page keeps checking, and you are only charged if you get the order.",
    },
    nothing: "Nothing was charged.",
    declined: "The payment did not go through, and nothing was charged.",
    pageClosed: "The payment page has closed, and nothing was charged.",
    released: {
      title: "This order did not go through",
      detail:
        "Nothing was charged for this payment. Your bank may show it as pending for a few days.",
    },
    /** By reason. @type {Table} */
    releases: {
      limit_reached: "You had already reached this sale's limit with another order.",
      sold_out: "The hold had ended before you paid, and the rest had sold out.",
      settled: "The hold had ended before you paid, and the sale was over.",
      forbidden: "This account can no longer take part in this sale.",
      cancelled_by_operator: "The shop had cancelled the order.",
    },
    refunding: {
      label: "Refund under way",
      title: "Your refund is under way",
      detail: "The money is being sent back the way you paid.",
    },
    refunded: {
      label: "Refunded",
      title: "Order refunded",
      detail:
        "The money has been sent back the way you paid. Your bank may take some days to show it.",
    },
    refund_failed: {
      label: "Refund due",
      title: "The shop owes you a refund",
      detail: "The refund did not go through. The shop can see that. Ask it if you hear nothing.",
    },
  },
  receipt: {
    shipping: "Shipping",
    tax: "Tax",
    taxIncluded: "Of which tax",
    charged: "Charged",
    refunded: "Refunded",
    refundedInAll: "Refunded in all",
    carrier: "Carrier:",
    trackingNumber: "Tracking number:",
    track: "Track the parcel",
    shipTo: "Delivery address",
  },
  /** For a sale that takes no payment. */
  free: {
    entry: "Entry is free, and cannot be changed.",
    waiting: "If units come back and your turn comes, they are yours, and that shows here.",
    won: { label: "Confirmed", detail: "Your order is confirmed. The shop takes it from here." },
    takenBack: {
      label: "Cancelled",
      title: "Order cancelled",
      detail: "The shop has taken this order back.",
    },
  },
};
