-- Where to write to a buyer, as of their latest purchase or entry. It goes with their row in `buyers`.
CREATE TABLE IF NOT EXISTS contacts (
    buyer_key BINARY(16) NOT NULL PRIMARY KEY,
    email     VARBINARY(254) NOT NULL,
    language  VARCHAR(16) CHARACTER SET ascii COLLATE ascii_bin NULL,
    -- The edge's scheme and host, as they reached it.
    site      VARCHAR(2000) NULL,
    KEY by_email (email)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
