CREATE TABLE IF NOT EXISTS events (
    position         BIGINT UNSIGNED NOT NULL PRIMARY KEY,
    sale_no          INT UNSIGNED NOT NULL,
    order_no         BIGINT UNSIGNED NULL,
    at_ms            BIGINT NOT NULL,
    -- JSON: the event's type, and what the order, sale or entry was like then. It names no buyer.
    note             LONGTEXT NOT NULL,
    -- The webhook: pending, delivered or dead.
    delivery         VARCHAR(16) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
    -- While pending, the time of the next attempt. After that, the time of the last one.
    due_at_ms        BIGINT NOT NULL,
    attempts         INT UNSIGNED NOT NULL DEFAULT 0,
    first_attempt_ms BIGINT NULL,
    last_error       VARCHAR(255) NULL,
    KEY by_order (sale_no, order_no),
    KEY by_due (delivery, due_at_ms)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
