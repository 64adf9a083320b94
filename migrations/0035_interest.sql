-- Who has asked for a sale, and for each of its items, as sketches of keyed hashes.
CREATE TABLE IF NOT EXISTS interest (
    sale_no INT UNSIGNED NOT NULL,
    -- Empty for the sale as a whole. Whoever writes any of a sale's rows locks that one first.
    sku     VARBINARY(128) NOT NULL,
    -- The lowest hashes, in rising order, four big-endian bytes each.
    marks   MEDIUMBLOB NOT NULL,
    PRIMARY KEY (sale_no, sku)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
