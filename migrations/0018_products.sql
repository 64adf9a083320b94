CREATE TABLE IF NOT EXISTS products (
    sale_no         INT UNSIGNED NOT NULL,
    id              VARBINARY(255) NOT NULL,
    position        INT UNSIGNED NOT NULL,
    name            VARCHAR(255) NOT NULL,
    description     TEXT NULL,
    -- JSON.
    images          MEDIUMTEXT NOT NULL,
    limit_per_buyer INT UNSIGNED NULL,
    -- The highest limit since the sale's first order, which the audit holds buyers to. NULL if it has been without one.
    highest_limit   INT UNSIGNED NULL,
    PRIMARY KEY (sale_no, id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
