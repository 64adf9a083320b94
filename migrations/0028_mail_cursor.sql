-- How far the event feed has been turned into mails. Its one row is the lock for that work.
CREATE TABLE IF NOT EXISTS mail_cursor (
    id           TINYINT UNSIGNED NOT NULL PRIMARY KEY,
    position     BIGINT UNSIGNED NOT NULL,
    -- When an origin with mail last ran, to within some seconds.
    alive_at_ms  BIGINT NOT NULL,
    -- The latest time in which none did. Its events get no mail.
    off_from_ms  BIGINT NOT NULL,
    off_until_ms BIGINT NOT NULL
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
