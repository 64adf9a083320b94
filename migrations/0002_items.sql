CREATE TABLE IF NOT EXISTS items (
    sale_no         INT UNSIGNED NOT NULL,
    sku             VARBINARY(128) NOT NULL,
    position        INT UNSIGNED NOT NULL,
    name            VARCHAR(255) NOT NULL,
    price           BIGINT UNSIGNED NOT NULL,
    list_price      BIGINT UNSIGNED NULL,
    limit_per_buyer INT UNSIGNED NULL,
    metadata        TEXT NULL,
    -- NULL is unlimited.
    total           BIGINT UNSIGNED NULL,
    held            BIGINT UNSIGNED NOT NULL,
    sold            BIGINT UNSIGNED NOT NULL,
    -- Free units that the queue has yet to be offered, and that the public cannot see.
    for_waitlist    BIGINT UNSIGNED NOT NULL DEFAULT 0,
    PRIMARY KEY (sale_no, sku),
    CONSTRAINT never_oversold CHECK (total IS NULL OR held + sold <= total)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
