CREATE TABLE IF NOT EXISTS orders (
    sale_no       INT UNSIGNED NOT NULL,
    -- Counts from 1 in each sale, in commit order.
    order_no      BIGINT UNSIGNED NOT NULL,
    id            BINARY(16) NOT NULL,
    -- NULL once the buyer is erased.
    buyer_key     BINARY(16) NULL,
    state         VARCHAR(32) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
    reason        VARCHAR(32) CHARACTER SET ascii COLLATE ascii_bin NULL,
    version       INT UNSIGNED NOT NULL,
    created_at_ms BIGINT NOT NULL,
    pay_by_ms     BIGINT NULL,
    -- The rest is JSON, with the API's field names. A rejected order keeps the refusal that it is answered with.
    order_lines   TEXT NOT NULL,
    metadata      TEXT NULL,
    payments      MEDIUMTEXT NULL,
    refusal       TEXT NULL,
    PRIMARY KEY (sale_no, order_no),
    UNIQUE KEY by_id (id),
    KEY by_buyer (buyer_key),
    KEY by_deadline (sale_no, state, pay_by_ms)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
