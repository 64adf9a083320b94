//! What erasing a buyer, or an address, removes of mail.

use doorbuster_shared::email::Email;
use doorbuster_shared::ids::OrderId;

use crate::error::Result;
use crate::ledger::failures::{TIMEOUT, retrying, within};
use crate::ledger::sql::{Sql, sql};
use crate::ledger::transaction::Transaction;
use crate::ledger::{Ledger, salt};
use crate::model::BuyerKey;
use crate::rules::mail::reminders::subscriber;

/// The statements that remove a buyer's reminders, the codes of their address, and the mails about
/// those and about their orders and entries. Call it while they still have their contact.
pub(in crate::ledger) async fn of_buyer(
    transaction: &mut Transaction<'_>,
    key: BuyerKey,
    order_ids: &[OrderId],
) -> Result<Sql> {
    let query = sql!(
        "SELECT email FROM contacts WHERE buyer_key = {key} UNION \
         SELECT email FROM reminders WHERE buyer_key = {key} UNION \
         SELECT email FROM login_codes WHERE buyer_key = {key}",
        key,
    );
    let emails: Vec<Email> = transaction.run(query).await?.all(|row| row.get("email"))?;
    let of_orders = sql!(
        "DELETE FROM mails WHERE about IN ({ids})",
        ids = Sql::list(order_ids)
    );
    let reminders = Sql::assignment("buyer_key", &key);
    Ok(of_orders.then(remove(transaction, &emails, reminders).await?))
}

/// Removes an address's codes and reminders, with their mails.
pub async fn erase_address(ledger: &Ledger, email: &Email) -> Result<()> {
    let subscriber = subscriber(salt::get(ledger).await?, email);
    let attempt = || async {
        let (mut transaction, _) = ledger.begin(Sql::default()).await?;
        let reminders = Sql::assignment("subscriber", &subscriber);
        let statements = remove(&mut transaction, std::slice::from_ref(email), reminders).await?;
        transaction.commit([statements]).await
    };
    within(TIMEOUT, retrying(attempt)).await
}

/// The ids are read first, since a `DELETE` with a subquery may scan the whole table.
async fn remove(
    transaction: &mut Transaction<'_>,
    emails: &[Email],
    reminders: Sql,
) -> Result<Sql> {
    let query = sql!(
        "SELECT id, buyer_key FROM login_codes WHERE email IN ({emails}); \
         SELECT mail_id FROM reminders WHERE {reminders} AND mail_id IS NOT NULL",
        emails = Sql::list(emails),
        reminders,
    );
    let mut results = transaction.run(query).await?;
    let codes = results.all(|row| Ok((row.bytes::<16>("id")?, row.key("buyer_key")?)))?;
    let (mut ids, keys): (Vec<_>, Vec<_>) = codes.into_iter().unzip();
    ids.extend(results.all(|row| row.bytes::<16>("mail_id"))?);
    Ok(sql!(
        "DELETE FROM login_tries WHERE buyer_key IN ({keys}); \
         DELETE FROM login_codes WHERE id IN ({ids}); \
         DELETE FROM reminders WHERE {reminders}; \
         DELETE FROM mails WHERE about IN ({ids})",
        keys = Sql::list(keys),
        ids = Sql::list(ids),
        reminders,
    ))
}
