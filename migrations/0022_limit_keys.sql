-- What a sale's `limit_by` counts over: a row for each value of each order or entry.
CREATE TABLE IF NOT EXISTS limit_keys (
    -- An order's or an entry's. An entry that wins shares it with its order.
    id      BINARY(16) NOT NULL,
    -- email, card or address.
    kind    VARCHAR(16) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
    sale_no INT UNSIGNED NOT NULL,
    -- A keyed hash of the value. NULL if there was none, and the order passed unchecked.
    digest  BINARY(16) NULL,
    PRIMARY KEY (id, kind),
    KEY by_digest (sale_no, digest)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
