-- The shop's name, logo and colour as the edge last sent them, so that every origin's mails have them.
CREATE TABLE IF NOT EXISTS shop_look (
    id   TINYINT UNSIGNED NOT NULL PRIMARY KEY,
    -- JSON.
    look TEXT NOT NULL
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
