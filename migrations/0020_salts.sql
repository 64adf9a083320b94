-- Random, made when first needed, and never changed: the ids of e-mail buyers are keyed by it.
CREATE TABLE IF NOT EXISTS salts (
    id   TINYINT UNSIGNED NOT NULL PRIMARY KEY,
    salt BINARY(32) NOT NULL
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
