-- A day's wrong guesses at login codes.
CREATE TABLE IF NOT EXISTS login_tries (
    id            BINARY(16) NOT NULL PRIMARY KEY,
    -- Of the buyer whom the right code would have signed in.
    buyer_key     BINARY(16) NOT NULL,
    created_at_ms BIGINT NOT NULL,
    KEY by_buyer (buyer_key),
    KEY by_age (created_at_ms)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
