-- The only place that holds a buyer's id and name.
CREATE TABLE IF NOT EXISTS buyers (
    -- The first half of the id's SHA-256, so an order can refer to its buyer without a look-up.
    buyer_key BINARY(16) NOT NULL PRIMARY KEY,
    id        VARBINARY(128) NOT NULL,
    name      VARCHAR(255) NULL
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
