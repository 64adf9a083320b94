-- A row to lock, for each limit that spans sales. It is made when it is first locked.
CREATE TABLE IF NOT EXISTS locks (
    name VARCHAR(64) CHARACTER SET ascii COLLATE ascii_bin NOT NULL PRIMARY KEY
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
