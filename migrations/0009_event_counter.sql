-- Its one row is the relay's lock, so events become visible in the order of their positions.
CREATE TABLE IF NOT EXISTS event_counter (
    id            TINYINT UNSIGNED NOT NULL PRIMARY KEY,
    last_position BIGINT UNSIGNED NOT NULL
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
