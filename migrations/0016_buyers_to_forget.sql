-- Buyers whom a sale has stopped referring to. A row stays only until the buyer is deleted, or found in another sale.
CREATE TABLE IF NOT EXISTS buyers_to_forget (
    sale_no   INT UNSIGNED NOT NULL,
    buyer_key BINARY(16) NOT NULL,
    PRIMARY KEY (sale_no, buyer_key)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
