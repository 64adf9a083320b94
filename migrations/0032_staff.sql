CREATE TABLE IF NOT EXISTS staff (
    id            INT UNSIGNED NOT NULL AUTO_INCREMENT PRIMARY KEY,
    name          VARCHAR(255) NOT NULL,
    role          VARCHAR(32) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
    -- SHA-256. A key is 256 random bits, so a slow hash would add nothing.
    key_hash      BINARY(32) NOT NULL,
    created_at_ms BIGINT NOT NULL,
    UNIQUE KEY by_key (key_hash)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
