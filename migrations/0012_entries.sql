-- What a buyer asked for, in a draw or on a waitlist. What became of it is in `places`.
CREATE TABLE IF NOT EXISTS entries (
    sale_no       INT UNSIGNED NOT NULL,
    -- Counts from 1 in each sale, in commit order.
    entry_no      INT UNSIGNED NOT NULL,
    -- Its order, if it gets one, has the same id.
    id            BINARY(16) NOT NULL,
    -- NULL once the buyer is erased.
    buyer_key     BINARY(16) NULL,
    created_at_ms BIGINT NOT NULL,
    -- JSON, with the API's field names.
    entry_lines   TEXT NOT NULL,
    metadata      TEXT NULL,
    -- The buyer was blocked when the draw closed.
    excluded      BOOLEAN NOT NULL DEFAULT FALSE,
    PRIMARY KEY (sale_no, entry_no),
    KEY by_buyer (buyer_key)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
