-- Each mail's delivery. A row names nobody: the address and the words are worked out when it is sent.
CREATE TABLE IF NOT EXISTS mails (
    mail_no          BIGINT UNSIGNED NOT NULL AUTO_INCREMENT PRIMARY KEY,
    kind             VARCHAR(16) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
    -- The id of an order, an entry or a login code, or a reminder's `mail_id`.
    about            BINARY(16) NOT NULL,
    sale_no          INT UNSIGNED NULL,
    -- For a mail about an entry, which has no index by id.
    entry_no         INT UNSIGNED NULL,
    -- The lowest goes first.
    priority         TINYINT UNSIGNED NOT NULL,
    created_at_ms    BIGINT NOT NULL,
    -- pending, delivered, dead or dropped.
    state            VARCHAR(16) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
    -- While pending, the time of the next attempt. After that, the time of the last one.
    due_at_ms        BIGINT NOT NULL,
    attempts         INT UNSIGNED NOT NULL DEFAULT 0,
    first_attempt_ms BIGINT NULL,
    last_error       VARCHAR(255) NULL,
    UNIQUE KEY once (about, kind),
    KEY by_due (state, priority, due_at_ms),
    KEY by_sale (sale_no)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
