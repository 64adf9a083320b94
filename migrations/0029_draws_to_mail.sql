-- Decided draws, some of whose losers have no mail queued yet.
CREATE TABLE IF NOT EXISTS draws_to_mail (
    sale_no        INT UNSIGNED NOT NULL PRIMARY KEY,
    after_entry_no INT UNSIGNED NOT NULL
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
