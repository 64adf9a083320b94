-- The short form of an order's id, by which support finds it. MySQL works it out, so it is there
-- for the orders that an older origin inserts too. Being invisible, it is not in `SELECT *`.
ALTER TABLE orders ADD COLUMN id_tail BINARY(6) AS (SUBSTRING(id, 11)) VIRTUAL INVISIBLE;
