-- Who wants a mail before a sale opens.
CREATE TABLE IF NOT EXISTS reminders (
    sale_no         INT UNSIGNED NOT NULL,
    buyer_key       BINARY(16) NOT NULL,
    email           VARBINARY(254) NOT NULL,
    -- A keyed hash of `email`, by which a link to unsubscribe names it.
    subscriber      BINARY(16) NOT NULL,
    language        VARCHAR(16) CHARACTER SET ascii COLLATE ascii_bin NULL,
    site            VARCHAR(2000) NULL,
    -- The opening for which its latest mail was queued, or 0, and that mail's `about`.
    reminded_for_ms BIGINT NOT NULL DEFAULT 0,
    mail_id         BINARY(16) NULL,
    PRIMARY KEY (sale_no, buyer_key),
    KEY by_reminded (sale_no, reminded_for_ms),
    KEY by_buyer (buyer_key),
    KEY by_subscriber (subscriber),
    KEY by_mail (mail_id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
