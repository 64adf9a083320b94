-- The e-mail that was typed on Stripe's page. It follows `payer`, so erasing that erases this.
ALTER TABLE charges ADD COLUMN payer_email VARBINARY(254)
    AS (IF(JSON_VALID(payer), NULLIF(JSON_UNQUOTE(JSON_EXTRACT(payer, '$.email')), 'null'), NULL)) VIRTUAL INVISIBLE;
