-- Who has asked for a sale, and for each of its items, as sketches that name nobody.
CREATE TABLE IF NOT EXISTS interest (
    sale_no INT UNSIGNED NOT NULL PRIMARY KEY
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
