-- Each origin rewrites one row every second, to learn whether MySQL still commits. Nothing reads it.
CREATE TABLE IF NOT EXISTS heartbeats (
    -- An origin picks one at random when it starts. Two may share one.
    slot  TINYINT UNSIGNED NOT NULL PRIMARY KEY,
    at_ms BIGINT NOT NULL
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
