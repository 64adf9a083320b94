-- An index into orders.payments.
CREATE TABLE IF NOT EXISTS payment_ids (
    sale_no    INT UNSIGNED NOT NULL,
    order_no   BIGINT UNSIGNED NOT NULL,
    payment_id VARBINARY(255) NOT NULL,
    PRIMARY KEY (sale_no, order_no, payment_id),
    KEY by_payment_id (payment_id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
