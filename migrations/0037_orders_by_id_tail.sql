ALTER TABLE orders ADD KEY by_id_tail (id_tail), LOCK = NONE;
