-- An item's part in the catalogue. An item with no product, no options and no picture has no row.
CREATE TABLE IF NOT EXISTS variants (
    sale_no   INT UNSIGNED NOT NULL,
    sku       VARBINARY(128) NOT NULL,
    product   VARBINARY(255) NULL,
    -- A JSON object. It is text, because MySQL's own JSON would sort the keys.
    options   TEXT NOT NULL,
    image_url TEXT NULL,
    PRIMARY KEY (sale_no, sku)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
