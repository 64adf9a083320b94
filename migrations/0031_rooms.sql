-- How a waiting room's line stands. Its sale's row has a `draw_secret` and no `draw`, and says `first_come` in its `terms`,
-- because a released origin fails on a mode that it does not know.
CREATE TABLE IF NOT EXISTS rooms (
    sale_no INT UNSIGNED NOT NULL PRIMARY KEY,
    -- JSON: the cut-offs, and each item's threshold with what steers it.
    state   MEDIUMTEXT NOT NULL,
    -- The sketch of the tickets, as of the last round. It names nobody.
    census  TEXT CHARACTER SET ascii COLLATE ascii_bin NULL
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
