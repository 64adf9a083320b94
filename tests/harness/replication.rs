//! Two MySQL servers with semi-synchronous replication, and failovers between them, by the steps
//! that `docs/operations.md` gives operators.
//!
//! A semi-synchronous primary finishes no commit until a replica has received it. With no third
//! server, the old primary does that job after a failover. It applies nothing until it is rejoined,
//! so whoever goes on reading from it sees the past.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use sqlx::{Connection, MySqlConnection, Row};
use xtask::{mysql, ports, server::Server};

use crate::proxy::Proxy;
use crate::world::run_sql;
use crate::{PATIENCE, World, blocking};

/// The first starts as the primary.
pub const MYSQL_SERVERS: [&str; 2] = ["mysql-0", "mysql-1"];

/// How the old primary is kept from taking writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fence {
    /// `kill -9`. It comes back at its own port, read-only.
    Kill,
    /// `super_read_only`. Its connections stay open, and go on answering reads.
    ReadOnly,
}

pub(crate) struct Replication {
    /// What `DATABASE_URL` names. It moves with the primary.
    address: Proxy,
    /// An index into [`MYSQL_SERVERS`].
    primary: AtomicUsize,
}

/// A failover whose new primary has no replica yet, so that its commits wait.
#[must_use = "no commit returns until `attach_old_primary` has had this"]
pub struct Promotion {
    fence: Fence,
    /// The old primary's binary log file, and how many bytes of it the new one had received.
    received: (String, u64),
}

impl World {
    /// A primary and a replica, with `DATABASE_URL` at an address that moves with the primary.
    pub async fn with_replicated_mysql(mut self) -> Self {
        let start = |index: usize| {
            let folder = self.folder.clone();
            let password = self.env.get("MYSQL_PASSWORD").to_owned();
            blocking(move || {
                let server = mysql::replicating(
                    &folder,
                    MYSQL_SERVERS[index],
                    ports::free()?,
                    &password,
                    index + 1,
                )?;
                server.start().map(|()| server)
            })
        };
        let (primary, replica) = tokio::join!(start(0), start(1));
        self.env.set("DATABASE_URL", self.url_of(&primary));
        self.add(primary).await;
        self.add(replica).await;
        let address = Proxy::in_front_of(&mut self.env, "DATABASE_URL").await;
        self.replication = Some(Replication {
            address,
            primary: 0.into(),
        });

        self.open_for_writes().await;
        self.receive_from_primary().await;
        self.rejoin_mysql().await;
        self
    }

    fn replication(&self) -> &Replication {
        self.replication
            .as_ref()
            .expect("this world's MySQL is replicated")
    }

    pub fn mysql_primary(&self) -> &Server {
        self.server(MYSQL_SERVERS[self.replication().primary.load(SeqCst)])
    }

    /// After a failover, the old primary.
    pub fn mysql_replica(&self) -> &Server {
        self.server(MYSQL_SERVERS[1 - self.replication().primary.load(SeqCst)])
    }

    pub(crate) fn url_of(&self, server: &Server) -> String {
        mysql::url(server.port(), self.env.get("MYSQL_PASSWORD"), "doorbuster")
    }

    async fn connect_to(&self, server: &Server) -> MySqlConnection {
        MySqlConnection::connect(&self.url_of(server))
            .await
            .unwrap()
    }

    /// Returns once a commit on the new primary has returned. Call [`Self::rejoin_mysql`] before
    /// the next.
    pub async fn fail_over_mysql(&self, fence: Fence) {
        let promotion = self.promote_mysql_replica(fence).await;
        self.attach_old_primary(promotion).await;
    }

    /// The first half of a failover: fences the primary, lets the replica apply all that it has
    /// received, promotes it, and moves the address.
    pub async fn promote_mysql_replica(&self, fence: Fence) -> Promotion {
        match fence {
            Fence::Kill => self.kill(&self.mysql_primary().name).await,
            // This waits for the commits under way, so the replica has them all.
            Fence::ReadOnly => drop(self.sql("SET GLOBAL super_read_only = ON").await),
        }

        let mut replica = self.connect_to(self.mysql_replica()).await;
        run_sql(&mut replica, "STOP REPLICA IO_THREAD").await;
        let status = sqlx::raw_sql("SHOW REPLICA STATUS")
            .fetch_one(&mut replica)
            .await
            .unwrap();
        let field = |name: &str| status.try_get_unchecked::<String, _>(name).unwrap();
        until_applied(&mut replica, &field("Retrieved_Gtid_Set")).await;
        run_sql(&mut replica, "STOP REPLICA; RESET REPLICA ALL").await;

        self.replication().primary.fetch_xor(1, SeqCst);
        self.open_for_writes().await;
        self.replication()
            .address
            .point_at(self.mysql_primary().port());
        Promotion {
            fence,
            received: (
                field("Source_Log_File"),
                field("Read_Source_Log_Pos").parse().unwrap(),
            ),
        }
    }

    /// The second half: the old primary acknowledges the new one's commits. Returns once one has
    /// returned.
    pub async fn attach_old_primary(&self, Promotion { fence, received }: Promotion) {
        let old = self.mysql_replica();
        if fence == Fence::Kill {
            // Its log may end in commits that no replica got, and so no client saw. Crash recovery
            // would finish them. With the log cut short it rolls them back, which is much quicker
            // than seeding the server anew.
            let (file, length) = received;
            let log = std::fs::File::options()
                .write(true)
                .open(self.folder.join(&old.name).join(file))
                .unwrap();
            assert!(
                log.metadata().unwrap().len() >= length,
                "the replica received more than the primary wrote"
            );
            log.set_len(length).unwrap();
            self.revive(&old.name).await;
        }
        let of_old = executed(&mut self.connect_to(old).await).await;
        let lost = self
            .sql(&format!(
                "SELECT GTID_SUBTRACT('{of_old}', @@gtid_executed)"
            ))
            .await;
        assert_eq!(
            lost[0][0], "",
            "the old primary has commits that the new one lacks"
        );
        self.receive_from_primary().await;
    }

    /// Has the old primary apply what it has received, and returns once it has caught up.
    pub async fn rejoin_mysql(&self) {
        let mut replica = self.connect_to(self.mysql_replica()).await;
        run_sql(&mut replica, "START REPLICA SQL_THREAD").await;
        until_applied(&mut replica, &executed(&mut self.mysql().await).await).await;
    }

    /// Starts a primary that was killed and not replaced. Returns once a commit has returned.
    pub async fn revive_mysql_primary(&self) {
        self.revive(&self.mysql_primary().name).await;
        self.open_for_writes().await;
        self.commit_once().await;
    }

    /// In this order, so that no commit goes without an acknowledgement.
    async fn open_for_writes(&self) {
        self.sql("SET GLOBAL rpl_semi_sync_source_enabled = ON; SET GLOBAL read_only = OFF")
            .await;
    }

    async fn receive_from_primary(&self) {
        let port = self.mysql_primary().port();
        let password = mysql::replica_password(self.env.get("MYSQL_PASSWORD"));
        // Left on, the source's half of the plugin would have the replica wait for a replica of its
        // own.
        let statements = format!(
            "SET GLOBAL rpl_semi_sync_source_enabled = OFF; \
             CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_PORT = {port}, \
               SOURCE_USER = 'replica', SOURCE_PASSWORD = '{password}', GET_SOURCE_PUBLIC_KEY = 1, \
               SOURCE_AUTO_POSITION = 1, SOURCE_CONNECT_RETRY = 1, SOURCE_RETRY_COUNT = 86400; \
             START REPLICA IO_THREAD"
        );
        run_sql(
            &mut self.connect_to(self.mysql_replica()).await,
            &statements,
        )
        .await;
        self.commit_once().await;
    }

    async fn commit_once(&self) {
        // It changes nothing, and is logged and replicated all the same.
        let commit = self.sql("CREATE DATABASE IF NOT EXISTS doorbuster");
        tokio::time::timeout(PATIENCE, commit)
            .await
            .expect("a commit on the primary returns");
        let counts = self
            .sql("SHOW GLOBAL STATUS LIKE 'Rpl_semi_sync_source_%_tx'")
            .await;
        let count = |name: &str| &counts.iter().find(|row| row[0].ends_with(name)).unwrap()[1];
        assert!(
            count("_no_tx") == "0" && count("_yes_tx") != "0",
            "replication is not semi-synchronous: {counts:?}"
        );
    }
}

async fn executed(server: &mut MySqlConnection) -> String {
    run_sql(server, "SELECT @@gtid_executed")
        .await
        .remove(0)
        .remove(0)
}

async fn until_applied(replica: &mut MySqlConnection, gtids: &str) {
    let wait = format!(
        "SELECT WAIT_FOR_EXECUTED_GTID_SET('{gtids}', {})",
        PATIENCE.as_secs()
    );
    let has_timed_out = run_sql(replica, &wait).await[0][0] != "0";
    assert!(
        !has_timed_out,
        "the replica does not catch up: {:?}",
        run_sql(replica, "SHOW REPLICA STATUS").await
    );
}
