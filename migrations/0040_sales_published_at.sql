-- When the sale last stopped being a draft. NULL if it never was one.
ALTER TABLE sales ADD COLUMN published_at_ms BIGINT NULL;
