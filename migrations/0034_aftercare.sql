-- What an order has gained since its payment. Most orders have no row until they are shipped.
CREATE TABLE IF NOT EXISTS aftercare (
    sale_no   INT UNSIGNED NOT NULL,
    order_no  BIGINT UNSIGNED NOT NULL,
    -- JSON: the shop's reference, shipments and part refunds.
    aftercare MEDIUMTEXT NOT NULL,
    -- Indexes into that.
    reference VARBINARY(255) NULL,
    -- The prices of the units that part refunds have taken out of orders.order_lines.
    refunded  BIGINT UNSIGNED NOT NULL,
    PRIMARY KEY (sale_no, order_no),
    KEY by_reference (reference)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
