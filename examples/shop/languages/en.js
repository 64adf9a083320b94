// English. Every other language has the same keys, and the same `{names}` in each text.
export default {
  shop: "Demo shop",
  toSales: "Go to the sales",
  home: {
    welcome: "Welcome",
    notLoggedIn: "You are not logged in at the shop.",
    orders: "Your orders, as Doorbuster's webhooks told them to the shop:",
    noOrders: "The shop has heard of no orders of yours.",
    logOut: "Log out of the shop",
  },
  login: {
    title: "Log in",
    accounts:
      "There are 1,000 demo accounts. Use any phone number from {first} to {last}, with the password “{password}”. Those up to {lastMember} are in the group “{group}”, for early access.",
    phone: "Phone number",
    password: "Password",
    wrong: "That phone number or password is wrong.",
    noAnswer: "The shop did not answer. Please try again.",
    handingOver: "Taking you to the sale",
    proceed: "Continue",
  },
  checkout: {
    title: "Checkout",
    total: "Total",
    heldUntil:
      "Pay by {time} to be sure of your items. After that they may go to someone else, and your payment would be refunded.",
    test: "This is a test payment.",
    noMoney: "No card is asked for and no money moves.",
    pay: "Make a test payment of {amount}",
    retry: "The shop could not check your order just now, so it took no payment. Please try again.",
    nothingCharged: "Nothing was charged.",
    toOrder: "Back to your order",
    tryAgain: "Try again",
    unconfirmed: {
      title: "Not confirmed yet",
      text: "The shop has your test payment of {amount}, but could not yet confirm it with the sale. Trying again will not pay twice.",
    },
    unchecked: {
      title: "Your order cannot be checked right now",
      text: "The sale is not answering, so the shop cannot tell whether this order is paid or still held. It takes no payment until it knows.",
    },
    notYours: {
      title: "Log in to see this order",
      text: "It opens only for the account that placed it.",
    },
  },
  outcomes: {
    paid: {
      title: "Paid",
      text: "Your payment of {amount} is confirmed.",
    },
    shipped: {
      title: "On its way",
      text: "Your payment of {amount} is confirmed, and the order has been shipped.",
    },
    expired: {
      title: "The time to pay is over",
      text: "The items are no longer held for you.",
    },
    cancelled: {
      title: "This order was cancelled",
      text: "It can no longer be paid.",
    },
    refund_due: {
      title: "A refund is due",
      text: "Your payment of {amount} came after the hold had ended, and the order cannot be filled. A real shop would now return the money.",
    },
    refunded: {
      title: "Refunded",
      text: "Your payment of {amount} has been returned.",
    },
    other: {
      title: "This order cannot be paid here",
      text: "Its page at the sale says more.",
    },
  },
  reasons: {
    cancelled_by_buyer: "You cancelled it.",
    cancelled_by_operator: "The shop cancelled the order.",
    sold_out: "The items have gone to other shoppers.",
    limit_reached: "You have reached the limit with another order.",
    forbidden: "This account cannot buy in this sale.",
    settled: "The sale is over.",
  },
  states: {
    held: "awaiting payment",
    paid: "paid",
    shipped: "shipped",
    expired: "not paid in time",
    cancelled: "cancelled",
    refund_due: "to be refunded",
    refunded: "refunded",
    other: "see the sale",
  },
  problems: {
    notFound: {
      title: "Not found",
      text: "The shop has no such page.",
    },
    foreignForm: {
      title: "Refused",
      text: "Forms are taken only from {origin}.",
    },
    tooLarge: {
      title: "Too large",
      text: "A request may have {bytes} bytes at most.",
    },
    fault: {
      title: "Something went wrong",
      text: "The shop's log has the cause.",
    },
    badReturn: {
      title: "Bad link",
      text: "The link's return_to must be a path on the sale's site, such as /sales/spring-drop.",
    },
    badLink: {
      title: "This checkout link is not valid",
      text: "Part of it is missing or was altered. Open it again from your order.",
    },
    oldLink: {
      title: "This checkout link is too old",
      text: "Your orders at the sale show what became of it.",
    },
    deletedOrder: {
      title: "This order no longer exists",
      text: "The sale has no record of it, so it cannot be paid.",
    },
  },
  sizeGuide: {
    title: "Size guide",
    tops: "Hoodies and tees, in centimetres",
    size: "Size",
    chest: "Chest",
    length: "Length",
    caps: "A cap's size is the way round your head in centimetres, just above the ears. Between two sizes, take the larger.",
  },
  terms: {
    title: "Terms",
    paragraphs: [
      "This is a demonstration. Nothing is sold or shipped, and no money moves.",
      "An order holds its items until its time to pay is over. Each sale states how many one buyer may have.",
    ],
  },
  privacy: {
    title: "Privacy",
    paragraphs: [
      "The accounts are made up. The shop sets one cookie for your login, and forgets everything when it stops.",
      "The sale gets your account's id, name and groups, and never your phone number or password.",
    ],
  },
};
