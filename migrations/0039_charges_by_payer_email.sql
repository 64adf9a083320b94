ALTER TABLE charges ADD KEY by_payer_email (payer_email), LOCK = NONE;
