-- One row for each transaction, with all of its events as JSON. The relay moves them to the events table.
CREATE TABLE IF NOT EXISTS outbox (
    id      BIGINT UNSIGNED NOT NULL AUTO_INCREMENT PRIMARY KEY,
    sale_no INT UNSIGNED NOT NULL,
    at_ms   BIGINT NOT NULL,
    notes   LONGTEXT NOT NULL
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
