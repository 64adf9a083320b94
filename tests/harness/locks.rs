//! Sales' locks, taken or looked at behind the origins' backs.

use sqlx::MySqlConnection;
use xtask::process::Signal;

use crate::world::run_sql;
use crate::{World, sleep_ms, until};

const LOOKS: usize = 4;
const MS_BETWEEN_LOOKS: u64 = 80;

impl World {
    /// A transaction that holds these sales' locks, and no others, until the connection is dropped.
    pub async fn lock_sales(&self, ids: &[impl AsRef<str>]) -> MySqlConnection {
        let mut connection = self.mysql().await;
        run_sql(
            &mut connection,
            "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; BEGIN",
        )
        .await;
        for id in ids {
            run_sql(&mut connection, &select_for_update(id.as_ref())).await;
        }
        connection
    }

    pub async fn lock_sale(&self, id: &str) -> MySqlConnection {
        self.lock_sales(&[id]).await
    }

    pub async fn is_sale_locked(&self, id: &str) -> bool {
        self.sql(&format!("{} SKIP LOCKED", select_for_update(id)))
            .await
            .is_empty()
    }

    /// Keeps an origin's wait for a lock from running out, from the moment that its connection
    /// stores a buyer.
    pub async fn make_lock_waits_last(&self) {
        let be_patient = "SET SESSION innodb_lock_wait_timeout = 120";
        self.sql(&format!(
            "CREATE TRIGGER patient BEFORE INSERT ON buyers FOR EACH ROW {be_patient}"
        ))
        .await;
    }

    /// Freezes an origin while it waits for a sale's lock. It is then given the lock, and cannot
    /// let go.
    ///
    /// `make_it_wait` returns once the origin has work for the sale. Its wait may have just run
    /// out, so this can take several tries.
    pub async fn freeze_with_lock(&self, origin: &str, sale: &str, make_it_wait: impl AsyncFn()) {
        until("the frozen origin has the lock", async || {
            let mut rival = self.lock_sale(sale).await;
            make_it_wait().await;
            self.signal(origin, Signal::STOP);
            run_sql(&mut rival, "ROLLBACK").await;
            let has_lock = self.stays_locked(sale).await;
            if !has_lock {
                self.signal(origin, Signal::CONT);
            }
            has_lock
        })
        .await;
    }

    /// Several looks, since one could meet a running origin's turn at the lock.
    async fn stays_locked(&self, sale: &str) -> bool {
        for _ in 0..LOOKS {
            sleep_ms(MS_BETWEEN_LOOKS).await;
            if !self.is_sale_locked(sale).await {
                return false;
            }
        }
        true
    }
}

fn select_for_update(sale: &str) -> String {
    format!("SELECT sale_no FROM sales WHERE id = '{sale}' FOR UPDATE")
}
