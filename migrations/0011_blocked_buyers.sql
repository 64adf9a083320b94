CREATE TABLE IF NOT EXISTS blocked_buyers (
    sale_no   INT UNSIGNED NOT NULL,
    buyer_key BINARY(16) NOT NULL,
    PRIMARY KEY (sale_no, buyer_key),
    KEY by_buyer (buyer_key)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
