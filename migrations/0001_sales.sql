-- Every change to a sale, its items or its orders first locks the sale's row.
-- Times, in every table, are milliseconds since 1970, so no time zone setting can move them.
CREATE TABLE IF NOT EXISTS sales (
    sale_no       INT UNSIGNED NOT NULL AUTO_INCREMENT PRIMARY KEY,
    id            VARCHAR(64) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
    -- Random. It names the sale's Redis keys, so a sale never inherits those of an earlier one.
    gate_id       BIGINT UNSIGNED NOT NULL,
    -- JSON, with the API's field names.
    terms         MEDIUMTEXT NOT NULL,
    paused        BOOLEAN NOT NULL,
    version       BIGINT UNSIGNED NOT NULL,
    order_count   BIGINT UNSIGNED NOT NULL,
    -- The highest limit_per_buyer so far. The audit holds buyers to this, as a limit can be lowered.
    highest_limit INT UNSIGNED NOT NULL,
    created_at_ms BIGINT NOT NULL,
    settled_at_ms BIGINT NULL,
    blocked_count INT UNSIGNED NOT NULL DEFAULT 0,
    -- When the list of blocked buyers last changed. NULL while it is empty.
    blocked_at_ms BIGINT NULL,
    entry_count   INT UNSIGNED NOT NULL DEFAULT 0,
    -- The places that are waiting, or 0 once the queue has closed for good.
    waiting       INT UNSIGNED NOT NULL DEFAULT 0,
    -- For a draw: how it stands, as JSON; the secret behind its seed and its key; and its stock at the close, as JSON.
    draw          TEXT NULL,
    draw_secret   BINARY(32) NULL,
    draw_prizes   MEDIUMTEXT NULL,
    UNIQUE KEY by_id (id),
    KEY by_settlement (settled_at_ms)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
