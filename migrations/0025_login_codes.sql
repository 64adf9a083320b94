-- A day's requests to sign in by e-mail. The code and the link are not stored: they are a MAC of `id`
-- under a secret that the database does not have.
CREATE TABLE IF NOT EXISTS login_codes (
    id            BINARY(16) NOT NULL PRIMARY KEY,
    email         VARBINARY(254) NOT NULL,
    -- Of the buyer whom it signs in.
    buyer_key     BINARY(16) NOT NULL,
    -- Keyed hashes of the canonical address, and of the caller's network address.
    mailbox       BINARY(16) NOT NULL,
    network       BINARY(16) NULL,
    language      VARCHAR(16) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
    site          VARCHAR(2000) NOT NULL,
    next_path     TEXT NOT NULL,
    created_at_ms BIGINT NOT NULL,
    is_mailed     BOOLEAN NOT NULL,
    -- The id of the attempt that used it.
    spent_by      BINARY(16) NULL,
    KEY by_email (email, created_at_ms),
    KEY by_buyer (buyer_key),
    KEY by_mailbox (mailbox, is_mailed, created_at_ms),
    KEY by_network (network, created_at_ms),
    KEY by_age (created_at_ms)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
