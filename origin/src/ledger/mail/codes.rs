//! Login codes. Requests share one lock and attempts another, so their limits are exact over all
//! origins, and a crowd that asks holds up nobody who answers.

use std::collections::HashMap;

use doorbuster_shared::email::Email;
use doorbuster_shared::secret::Keyring;
use doorbuster_shared::sign_in::CodeAttempt;
use doorbuster_shared::timestamp::Timestamp;

use super::{PRUNE_BATCH, lock, queue};
use crate::error::Result;
use crate::ledger::failures::{TIMEOUT, retrying, within};
use crate::ledger::rows::Results;
use crate::ledger::sql::{Sql, insert, new_row, now_ms, sql};
use crate::ledger::{Ledger, salt};
use crate::model::mail::{CodeLimits, MailKind, NewMail};
use crate::model::{BuyerKey, Salt};
use crate::rules::mail::codes::{
    Account, Asked, Check, Code, DAY_MS, FRESH_MS, Grant, LIFETIME_MS, Mailed, Request,
};

/// Decides on each request, and queues the mails in the same transaction.
pub async fn request(
    ledger: &Ledger,
    requests: &[Request],
    limits: CodeLimits,
) -> Result<Vec<Grant>> {
    let salt = salt::get(ledger).await?;
    let attempt = || async {
        let first = lock("login codes").then(select_asked(requests));
        let (transaction, mut results) = ledger.begin(first).await?;
        results.skip()?;
        let now = Timestamp::from_ms(results.value()?);
        let mut asked = take_asked(&mut results)?;

        let mut grants = Vec::new();
        let mut codes = Vec::new();
        let mut mails = Vec::new();
        for request in requests {
            let order = &request.order;
            let grant = asked.grant(request, limits);
            grants.push(grant);
            if matches!(grant, Grant::Mailed | Grant::Withheld) {
                codes.push(new_row!(
                    id = order.id,
                    email = order.email,
                    buyer_key = key_of(salt, &order.email),
                    mailbox = request.mailbox,
                    network = request.network,
                    language = order.visit.language,
                    site = order.visit.site,
                    next_path = order.next,
                    created_at_ms = now,
                    is_mailed = grant == Grant::Mailed,
                ));
            }
            if grant == Grant::Mailed {
                mails.push(NewMail {
                    kind: MailKind::Code,
                    about: order.id,
                    sale_no: None,
                    entry_no: None,
                    due_at: now,
                });
            }
        }
        let mut writes = insert("login_codes", codes);
        writes.extend(queue::add(mails));
        transaction.commit(writes).await?;
        Ok(grants)
    };
    within(TIMEOUT, retrying(attempt)).await
}

/// The time, and then what [`take_asked`] takes.
fn select_asked(requests: &[Request]) -> Sql {
    sql!(
        "SELECT {now}; \
         SELECT id FROM login_codes FORCE INDEX (PRIMARY) WHERE id IN ({ids}); \
         SELECT COUNT(*) FROM login_codes FORCE INDEX (by_age) \
          WHERE created_at_ms > {now} - 60000; \
         SELECT network, COUNT(*) AS count FROM login_codes FORCE INDEX (by_network) \
          WHERE network IN ({networks}) AND created_at_ms > {now} - {lifetime} GROUP BY network; \
         SELECT mailbox, COUNT(*) AS in_day, SUM(created_at_ms > {now} - {lifetime}) AS in_lifetime, \
                MAX({is_fresh} AND email LIKE '%+%') AS has_fresh_tagged, \
                MAX({is_fresh} AND email NOT LIKE '%+%') AS has_fresh_untagged \
           FROM login_codes FORCE INDEX (by_mailbox) \
          WHERE mailbox IN ({mailboxes}) AND is_mailed = 1 AND created_at_ms > {now} - {day} \
          GROUP BY mailbox; \
         SELECT email FROM login_codes FORCE INDEX (by_email) \
          WHERE email IN ({emails}) AND {is_fresh}; \
         SELECT DISTINCT email FROM contacts FORCE INDEX (by_email) WHERE email IN ({emails})",
        now = now_ms(),
        ids = Sql::list(requests.iter().map(|it| it.order.id)),
        networks = Sql::list(requests.iter().filter_map(|it| it.network)),
        mailboxes = Sql::list(requests.iter().map(|it| it.mailbox)),
        emails = Sql::list(requests.iter().map(|it| &it.order.email)),
        lifetime = LIFETIME_MS,
        is_fresh = sql!(
            "created_at_ms > {now} - {fresh} AND spent_by IS NULL",
            now = now_ms(),
            fresh = FRESH_MS
        ),
        day = DAY_MS,
    )
}

fn take_asked(results: &mut Results) -> Result<Asked> {
    let ids = results.all(|row| row.bytes("id"))?;
    let in_minute = results.value()?;
    let by_network = results.all(|row| Ok((row.bytes("network")?, row.get("count")?)))?;
    let by_mailbox = results.all(|row| {
        let mailed = Mailed {
            in_lifetime: row.get("in_lifetime")?,
            in_day: row.get("in_day")?,
            has_fresh_tagged: row.flag("has_fresh_tagged")?,
            has_fresh_untagged: row.flag("has_fresh_untagged")?,
        };
        Ok((row.bytes("mailbox")?, mailed))
    })?;
    let with_fresh_code = results.all(|row| row.get("email"))?;
    let of_buyers = results.all(|row| row.get("email"))?;
    Ok(Asked {
        ids: ids.into_iter().collect(),
        in_minute,
        by_network: by_network.into_iter().collect(),
        by_mailbox: by_mailbox.into_iter().collect(),
        with_fresh_code: with_fresh_code.into_iter().collect(),
        of_buyers: of_buyers.into_iter().collect(),
    })
}

/// Decides on each attempt. Nobody learns of a guess that has not been counted.
pub async fn check(
    ledger: &Ledger,
    attempts: &[CodeAttempt],
    keys: &Keyring,
) -> Result<Vec<Check>> {
    let salt = salt::get(ledger).await?;
    let reads = sql!(
        "SELECT {now}; \
         SELECT buyer_key, id, spent_by FROM login_codes FORCE INDEX (by_email) \
          WHERE email IN ({emails}) AND created_at_ms > {now} - {lifetime}; \
         SELECT buyer_key, id, created_at_ms FROM login_tries FORCE INDEX (by_buyer) \
          WHERE buyer_key IN ({buyer_keys})",
        now = now_ms(),
        emails = Sql::list(attempts.iter().map(|it| &it.email)),
        lifetime = LIFETIME_MS,
        buyer_keys = Sql::list(attempts.iter().map(|it| key_of(salt, &it.email))),
    );
    let try_once = || async {
        let first = lock("login tries").then(reads.clone());
        let (transaction, mut results) = ledger.begin(first).await?;
        results.skip()?;
        let now = Timestamp::from_ms(results.value()?);
        let mut accounts = take_accounts(&mut results)?;

        let mut checks = Vec::new();
        let mut writes = Vec::new();
        let mut guesses = Vec::new();
        for attempt in attempts {
            let buyer_key = key_of(salt, &attempt.email);
            let check = accounts
                .entry(buyer_key)
                .or_default()
                .check(attempt, keys, now);
            match check {
                Check::Right(id) => writes.push(sql!(
                    "UPDATE login_codes SET spent_by = {attempt} WHERE id = {id}",
                    attempt = attempt.id,
                    id,
                )),
                Check::WrongGuess => {
                    guesses.push(new_row!(id = attempt.id, buyer_key, created_at_ms = now));
                }
                Check::Refused => {}
            }
            checks.push(check);
        }
        writes.extend(insert("login_tries", guesses));
        transaction.commit(writes).await?;
        Ok(checks)
    };
    within(TIMEOUT, retrying(try_once)).await
}

fn take_accounts(results: &mut Results) -> Result<HashMap<BuyerKey, Account>> {
    let mut accounts: HashMap<BuyerKey, Account> = HashMap::new();
    results.all(|row| {
        let account = accounts.entry(row.key("buyer_key")?).or_default();
        account.codes.push(Code {
            id: row.bytes("id")?,
            spent_by: row.optional_bytes("spent_by")?,
        });
        Ok(())
    })?;
    results.all(|row| {
        let account = accounts.entry(row.key("buyer_key")?).or_default();
        account
            .guesses
            .push((row.bytes("id")?, row.time("created_at_ms")?));
        Ok(())
    })?;
    Ok(accounts)
}

/// That of the buyer who signs in with this address.
fn key_of(salt: &Salt, email: &Email) -> BuyerKey {
    BuyerKey::of(&salt.email_buyer(email))
}

/// Deletes what no limit counts any more.
pub async fn prune(ledger: &Ledger) -> Result<()> {
    let outdated = sql!(
        "created_at_ms < {now} - {day}",
        now = now_ms(),
        day = DAY_MS
    );
    for table in ["login_codes", "login_tries"] {
        ledger
            .delete_in_batches(Sql::name(table), &outdated, PRUNE_BATCH)
            .await?;
    }
    Ok(())
}
