-- An entry's place in its sale's queue. A waitlist's entry gets one at once, and a draw's when it is ranked.
CREATE TABLE IF NOT EXISTS places (
    sale_no  INT UNSIGNED NOT NULL,
    entry_no INT UNSIGNED NOT NULL,
    -- Counts from 1 in each sale, with no gaps.
    rank_no  INT UNSIGNED NOT NULL,
    state    VARCHAR(16) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
    -- It won in the draw itself, not by moving up later.
    won_draw BOOLEAN NOT NULL,
    -- The entry's first line, with the item's position, so that the index alone rules out most entries that do not fit.
    item     SMALLINT UNSIGNED NOT NULL,
    quantity SMALLINT UNSIGNED NOT NULL,
    PRIMARY KEY (sale_no, entry_no),
    KEY by_rank (sale_no, state, rank_no, item, quantity)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
