-- An order's latest visit to Stripe, and when Stripe is next called about it.
CREATE TABLE IF NOT EXISTS charges (
    order_id        BINARY(16) NOT NULL PRIMARY KEY,
    sale_no         INT UNSIGNED NOT NULL,
    -- From here to `owed_at_ms`, the columns are written under the sale's lock, with the order.
    -- JSON. It names no person.
    charge          TEXT NOT NULL,
    -- JSON: the e-mail, name and address from Stripe's page. NULL once the buyer is erased.
    payer           TEXT NULL,
    -- Stripe's ids, by which its reports find the row.
    session_id      VARBINARY(255) NOT NULL,
    payment_id      VARBINARY(255) NULL,
    refund_failed   BOOLEAN NOT NULL,
    -- The order does not lapse before this, whatever its `pay_by_ms`.
    keeps_until_ms  BIGINT NULL,
    -- From when Stripe is owed a call: to expire, capture, release or refund.
    owed_at_ms      BIGINT NULL,
    -- When there was last a sign of news that nobody has looked into yet.
    woken_at_ms     BIGINT NULL,
    -- When to look, with no such sign.
    sweep_at_ms     BIGINT NULL,
    looked_at_ms    BIGINT NOT NULL,
    -- No origin begins before this: one is at work on it, or the last attempt failed.
    leased_until_ms BIGINT NOT NULL DEFAULT 0,
    -- In a row.
    failures        INT UNSIGNED NOT NULL DEFAULT 0,
    last_error      VARCHAR(255) NULL,
    KEY by_sale (sale_no),
    KEY by_session (session_id),
    KEY by_payment (payment_id),
    KEY by_refund_failed (refund_failed),
    KEY by_owed (owed_at_ms),
    KEY by_woken (woken_at_ms),
    KEY by_sweep (sweep_at_ms)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
