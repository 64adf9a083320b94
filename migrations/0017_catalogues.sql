-- A sale has a row here once it has had a product, a link, a price note or an item with options or a picture.
-- The catalogue has tables of its own, because a released origin writes `terms` and `items` anew.
CREATE TABLE IF NOT EXISTS catalogues (
    sale_no    INT UNSIGNED NOT NULL PRIMARY KEY,
    -- Random, and new with each change to this row or the sale's `products` or `variants`.
    tag        BIGINT UNSIGNED NOT NULL,
    -- JSON.
    links      MEDIUMTEXT NULL,
    price_note VARCHAR(255) NULL
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
