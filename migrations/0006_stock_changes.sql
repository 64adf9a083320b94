CREATE TABLE IF NOT EXISTS stock_changes (
    sale_no         INT UNSIGNED NOT NULL,
    idempotency_key VARBINARY(255) NOT NULL,
    sku             VARBINARY(128) NOT NULL,
    delta           BIGINT NOT NULL,
    at_ms           BIGINT NOT NULL,
    PRIMARY KEY (sale_no, idempotency_key)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
