// What the admin API answers, as far as the console reads it. `/openapi.json` has the whole of each
// type.

/** @typedef {{currency: string, currency_exponent: number}} Denomination */

/**
 * @typedef {object} Item
 * @property {string} sku
 * @property {string} name
 * @property {number} price
 * @property {number | null} list_price
 * @property {number | null} limit_per_buyer
 * @property {object | null} metadata
 * @property {number | null} total
 * @property {number} held
 * @property {number} sold
 * @property {number | null} available
 */

/**
 * @typedef {object} Sale
 * @property {string} id
 * @property {string} title
 * @property {string | null} description
 * @property {string | null} image_url
 * @property {string | null} checkout_url
 * @property {string} currency
 * @property {number} currency_exponent
 * @property {string} starts_at
 * @property {string} ends_at
 * @property {number} limit_per_buyer
 * @property {number} pay_within_seconds
 * @property {number | null} cooldown_seconds
 * @property {number | null} expected_buyers
 * @property {boolean} show_winners
 * @property {boolean} listed
 * @property {boolean} test
 * @property {boolean} turnstile
 * @property {string | null} invited_group
 * @property {string | null} public_from
 * @property {"first_come" | "draw"} mode
 * @property {boolean} waitlist
 * @property {number} waitlist_size
 * @property {"upcoming" | "open" | "paused" | "sold_out" | "ended"} status
 * @property {boolean} paused
 * @property {number} version
 * @property {string | null} settled_at
 * @property {number} order_count
 * @property {number} blocked_count
 * @property {number} entries
 * @property {number} waiting
 * @property {Draw | null} draw
 * @property {Item[]} items
 */

/**
 * @typedef {object} Draw
 * @property {"open" | "closed" | "frozen" | "drawing" | "decided"} phase
 * @property {{type: "drand", chain: string, round: number} | {type: "seed", commitment: string}} beacon
 * @property {string} draws_at
 * @property {string} public_key
 * @property {string | null} list_hash
 * @property {string | null} frozen_at
 * @property {boolean} frozen_late
 * @property {string | null} reveal
 * @property {number} ranked
 * @property {number} winners
 * @property {string | null} decided_at
 */

/**
 * @typedef {object} Entry
 * @property {string} id
 * @property {string | null} buyer
 * @property {string} state
 * @property {{sku: string, quantity: number}[]} lines
 * @property {string} created_at
 * @property {string | null} pseudonym
 * @property {number | null} rank
 * @property {number | null} place
 * @property {string | null} order_id
 */

/**
 * @typedef {object} Order
 * @property {string} id
 * @property {number} version
 * @property {string} sale
 * @property {string | null} buyer
 * @property {string} state
 * @property {string | null} reason
 * @property {{sku: string, quantity: number, price: number}[]} lines
 * @property {number} total
 * @property {string} currency
 * @property {number} currency_exponent
 * @property {string} created_at
 * @property {string | null} pay_by
 * @property {{payment_id: string, amount: number | null, received_at: string}[]} payments
 * @property {object | null} metadata
 * @property {boolean} test
 */

/** @typedef {{id: string, type: string, timestamp: string, data: Order | Sale | Entry}} ShopEvent */

/**
 * @typedef {object} Webhook
 * @property {string} id
 * @property {number} attempts
 * @property {string | null} next_attempt_at
 * @property {string | null} last_error
 * @property {ShopEvent} event
 */

export {};
