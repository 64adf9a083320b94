-- Who changed what. It names no buyer, and outlives a deleted sale and a revoked key.
CREATE TABLE IF NOT EXISTS activity (
    id       BIGINT UNSIGNED NOT NULL AUTO_INCREMENT PRIMARY KEY,
    at_ms    BIGINT NOT NULL,
    who      VARCHAR(255) NOT NULL,
    role     VARCHAR(32) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
    action   VARCHAR(64) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
    sale     VARCHAR(64) CHARACTER SET ascii COLLATE ascii_bin NULL,
    order_id BINARY(16) NULL,
    -- An item, a product, or a member of the staff.
    subject  VARCHAR(255) NULL,
    KEY by_who (who),
    KEY by_sale (sale),
    KEY by_order (order_id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
