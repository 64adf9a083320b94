// What the edge answers, as far as the pages read it. Only the type checker loads this file.

/**
 * @typedef {object} Item
 * @property {string} sku
 * @property {string} name
 * @property {number} price
 * @property {number | null} list_price
 * @property {number | null} limit_per_buyer
 * @property {number | null} available Null if unlimited.
 * @property {number | null} total
 * @property {boolean} may_return
 * @property {string | null} product
 * @property {Record<string, string>} options
 * @property {string | null} image_url
 */

/**
 * @typedef {object} Product
 * @property {string} id
 * @property {string} name
 * @property {string | null} description
 * @property {string[]} images
 * @property {number | null} limit_per_buyer Over all its items.
 */

/**
 * @typedef {object} Sale
 * @property {string} id
 * @property {string | null} created_at Tells it from a deleted sale with the same id.
 *   Null from an old origin.
 * @property {string} title
 * @property {string | null} description
 * @property {string | null} image_url
 * @property {string} currency
 * @property {number} currency_exponent
 * @property {string} starts_at
 * @property {string} ends_at
 * @property {number} limit_per_buyer
 * @property {number} pay_within_seconds
 * @property {boolean} test
 * @property {string} status
 * @property {"first_come" | "draw" | "waiting_room"} mode
 * @property {string | null} [room_opens_at]
 * @property {Item[]} items
 * @property {Product[]} products
 * @property {{label: string, url: string}[]} links
 * @property {string | null} price_note
 * @property {boolean} show_winners
 * @property {boolean} turnstile
 * @property {string | null} invited_group
 * @property {string | null} public_from
 * @property {boolean} waitlist
 * @property {boolean} waitlist_open
 * @property {number} waitlist_size
 * @property {number} entries
 * @property {number} waiting
 * @property {Draw | null} draw
 * @property {Checkout} [checkout] This and the next two are missing from an old edge.
 * @property {Shipping | null} [shipping]
 * @property {LimitBy[]} [limit_by]
 */

/** @typedef {"shop" | "stripe" | "none"} Checkout */

/** @typedef {"email" | "card" | "address"} LimitBy */

/** @typedef {{countries: string[], rates: {name: string, price: number}[]}} Shipping */

/**
 * What a sale's items come to.
 * @typedef {object} Goods
 * @property {number} item_count
 * @property {number} limited_count
 * @property {string | null} limited_name Of use only if one item is limited.
 * @property {number} total
 * @property {number} available
 * @property {boolean} [may_return]
 * @property {number} lowest_price
 * @property {number | null} list_price That of the cheapest item.
 * @property {number} highest_price
 */

/**
 * A sale as the list has it.
 * @typedef {Pick<Sale, "id" | "title" | "image_url" | "currency" | "currency_exponent"
 *   | "starts_at" | "ends_at" | "test" | "status" | "invited_group" | "public_from" | "draw"
 *   | "mode">
 *   & {goods: Goods}} Summary
 */

/** @typedef {Sale | Summary} Heading Either says where a sale stands. */

/**
 * @typedef {object} Draw
 * @property {string} phase
 * @property {{type: "drand", round: number} | {type: "seed", commitment: string}} beacon
 * @property {string} draws_at
 * @property {string | null} list_hash
 * @property {boolean} frozen_late
 * @property {string | null} reveal
 * @property {number} winners
 */

/**
 * How a waiting room's line stands, for one ticket and one choice.
 * @typedef {object} RoomAnswer
 * @property {string} ticket
 * @property {"before_start" | "waiting" | "called" | "sold_out"} state
 * @property {number | null} place Null until the line is shuffled.
 * @property {number | null} wait_seconds
 * @property {"likely" | "possible" | "unlikely"} outlook
 * @property {number} people
 * @property {boolean} may_return
 * @property {boolean} waitlist Whether this ticket can join it now.
 */

/**
 * @typedef {object} Entry
 * @property {string} id
 * @property {string} sale
 * @property {"entered" | "waiting" | "won" | "left" | "lost" | "excluded"} state
 * @property {Line[]} lines
 * @property {string} created_at
 * @property {string | null} receipt Only in a draw.
 * @property {string | null} pseudonym
 * @property {number | null} rank
 * @property {number | null} place
 * @property {string | null} order_id
 * @property {boolean} test
 */

/**
 * @typedef {object} Order
 * @property {string} id
 * @property {number} version
 * @property {string} sale
 * @property {string} state
 * @property {string | null} reason
 * @property {(Line & {price: number, name?: string | null})[]} lines
 * @property {number} total
 * @property {string} currency
 * @property {number} currency_exponent
 * @property {string} created_at
 * @property {string | null} pay_by
 * @property {string | null} checkout_url
 * @property {boolean} test
 * @property {Checkout} [checkout] This and the rest are missing from an old origin.
 * @property {number | null} [charged] What Stripe took, with shipping and tax.
 * @property {Charge | null} [charge]
 * @property {Record<"name" | "line1" | "line2" | "city" | "state" | "postal_code" | "country",
 *   string | null> | null} [ship_to]
 * @property {Record<"carrier" | "tracking_number" | "tracking_url", string | null> | null} [shipment]
 * @property {Refund[]} [refunds] Those that were made by line.
 */

/** @typedef {{lines: Line[], amount: number}} Refund */

/**
 * How an order's latest visit to Stripe stands.
 * @typedef {object} Charge
 * @property {"open" | "expired" | "authorised" | "declined" | "released" | "captured"
 *   | "refunding" | "refunded" | "refund_failed"} state
 * @property {string | null} reason Why it was released.
 * @property {LimitBy | null} limit_by
 * @property {number} shipping
 * @property {string | null} shipping_rate
 * @property {number} tax
 * @property {number} refunded
 */

/** @typedef {{sku: string, quantity: number}} Line */

/** @typedef {{item: Item, quantity: number}} Choice A line, with its item looked up. */

/** @typedef {{orders: Order[], owned: Line[], entry: Entry | null}} Standing */

/**
 * @typedef {object} Login
 * @property {string} buyer
 * @property {string | null} name
 * @property {string | null} [email]
 * @property {string[]} groups
 * @property {string} expires_at
 * @property {string | null} logout_url
 */

/**
 * @typedef {object} Problem
 * @property {string} code
 * @property {string} [detail]
 * @property {string[]} [skus]
 * @property {boolean} [waitlist]
 * @property {number} [limit]
 * @property {string} [product]
 * @property {string} [sku]
 * @property {LimitBy} [limit_by]
 * @property {boolean} [payment_unavailable]
 * @property {boolean} [cooldown]
 * @property {string} [code_limit]
 * @property {number} [retry_after_seconds]
 * @property {boolean} [challenge_unavailable]
 * @property {boolean} [challenge_spent]
 * @property {string} [login_url]
 * @property {string} [reference]
 */

/**
 * `undecided` covers all that says nothing of the outcome: silence, `busy`, a throttle, a proxy's
 * error page.
 * @template Body
 * @typedef {{kind: "ok", status: number, body: Body, retryAfterMs: number}
 *   | {kind: "refused", problem: Problem, endedAtEdge: boolean, retryAfterMs: number}
 *   | {kind: "undecided", problem?: Problem, endedAtEdge?: boolean, retryAfterMs: number}} Answer
 */

export {};
