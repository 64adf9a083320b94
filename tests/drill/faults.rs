//! The faults, and which of them a seed has.

use std::cell::Cell;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use harness::replication::Fence;
use harness::{Answer, sleep_ms, until};
use serde_json::json;
use xtask::process::Signal;

use crate::checks;
use crate::rig::{ORIGINS, Rig, Topology};
use crate::run::Run;
use crate::sale::{Link, Sale};
use crate::timeline::Service;
use crate::watch::PROBE;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    KillOrigin,
    KillEveryOrigin,
    FreezeOriginWithLock,
    CutOffOrigin,
    KillMysql,
    SilenceMysql,
    FailOverKilledMysql,
    FailOverReadOnlyMysql,
    DropReplies,
    FlushAll,
    KillRedis,
    RestoreOldSnapshot,
    SilenceRedis,
    SentinelFailover,
    ClusterFailover,
    DeadClusterNode,
    ResendLinks,
    KillEdge,
}

use Fault::*;

const EVERY_ORIGIN: [usize; 2] = [0, 1];

/// The seeds 1 to 3, 4 to 6 and so on each have the three topologies. They deal out among them all
/// the faults that any topology can have, and each adds its own. Only a waiting room has
/// anything to lose with the edge's memory.
pub fn schedule(seed: u64, has_room: bool) -> Vec<Fault> {
    let mut deck = [
        KillOrigin,
        KillEveryOrigin,
        FreezeOriginWithLock,
        CutOffOrigin,
        KillMysql,
        SilenceMysql,
        FailOverKilledMysql,
        FailOverReadOnlyMysql,
        DropReplies,
        FlushAll,
        ResendLinks,
    ];
    let mut random = fastrand::Rng::with_seed(seed.div_ceil(3));
    random.shuffle(&mut deck);
    let mut faults = match Topology::of(seed) {
        Topology::Standalone => [
            &deck[..4],
            &[
                SilenceRedis,
                if random.bool() {
                    KillRedis
                } else {
                    RestoreOldSnapshot
                },
            ],
        ]
        .concat(),
        Topology::Sentinel => [&deck[4..8], &[SentinelFailover]].concat(),
        Topology::Cluster => [&deck[8..], &[ClusterFailover, DeadClusterNode]].concat(),
    };
    random.shuffle(&mut faults);
    if has_room {
        faults.insert(random.usize(..=faults.len()), KillEdge);
    }
    faults
}

/// What is left broken until the recovery has been measured.
pub enum Repair {
    Nothing,
    RejoinRedis {
        old: &'static str,
        new: &'static str,
    },
    RejoinMysql,
}

/// One fault in one run.
pub struct Strike<'a> {
    run: &'a Run<'a>,
    /// The origin that the fault picks on, if it picks on one, and that a large crowd comes to.
    victim: usize,
    pause_ms: u64,
    /// Which of several masters.
    choice: usize,
    pub began_at: Cell<Instant>,
    /// Whether overlapping batches were under way when it began. `None` in a run with no large
    /// crowd.
    pub met_overlap: Cell<Option<bool>>,
}

impl<'a> Strike<'a> {
    pub fn new(run: &'a Run<'a>, random: &mut fastrand::Rng) -> Self {
        Self {
            run,
            victim: random.usize(..ORIGINS.len()),
            pause_ms: random.u64(300..2_500),
            choice: random.u32(..) as usize,
            began_at: Instant::now().into(),
            met_overlap: None.into(),
        }
    }

    /// Each fault calls this just before it does its harm, with the origins that will be down or
    /// have no writable MySQL.
    async fn begin(&self, disabled: &[usize]) {
        if let (Some(surge), None) = (&self.run.surge, self.met_overlap.get()) {
            self.met_overlap
                .set(Some(surge.raise(self.run.rig, self.victim).await));
        }
        self.began_at.set(Instant::now());
        self.run.watch.fault_begins(disabled);
    }

    /// Returns when the fault has ended: when every origin is up, with a writable MySQL in reach,
    /// and so is a Redis.
    pub async fn inject(&self, fault: Fault) -> Repair {
        let Rig {
            world, redis_proxy, ..
        } = self.run.rig;
        match fault {
            KillOrigin => self.outage(&[ORIGINS[self.victim]], &[self.victim]).await,
            KillEveryOrigin => self.outage(&ORIGINS, &EVERY_ORIGIN).await,
            FreezeOriginWithLock => {
                self.freeze_with_lock().await;
                // Sometimes shorter than it takes MySQL to evict it, and sometimes longer.
                sleep_ms(2 * self.pause_ms).await;
                world.signal(ORIGINS[self.victim], Signal::CONT);
            }
            CutOffOrigin => self.cut_off_origin().await,
            KillMysql => {
                self.begin(&EVERY_ORIGIN).await;
                world.kill(&world.mysql_primary().name).await;
                sleep_ms(self.pause_ms).await;
                world.revive_mysql_primary().await;
            }
            SilenceMysql => self.silence_mysql().await,
            FailOverKilledMysql => return self.fail_over_mysql(Fence::Kill).await,
            FailOverReadOnlyMysql => return self.fail_over_mysql(Fence::ReadOnly).await,
            DropReplies => self.drop_replies().await,
            FlushAll => {
                let masters = self.run.rig.masters().await;
                self.begin(&[]).await;
                for master in masters {
                    world.redis_at::<()>(master, &["FLUSHALL"]).await.unwrap();
                }
            }
            KillRedis => self.outage(&["redis"], &[]).await,
            RestoreOldSnapshot => {
                world.redis::<()>(&["SAVE"]).await;
                sleep_ms(2_000).await;
                self.outage(&["redis"], &[]).await;
                std::fs::remove_file(world.folder.join("redis/dump.rdb")).unwrap();
            }
            SilenceRedis => {
                self.begin(&[]).await;
                redis_proxy
                    .as_ref()
                    .expect("a Redis that stands alone has a proxy")
                    .silence();
            }
            SentinelFailover | ClusterFailover => return self.fail_over_redis().await,
            DeadClusterNode => self.dead_cluster_node().await,
            ResendLinks => self.resend_links().await,
            KillEdge => self.kill_edge().await,
        }
        Repair::Nothing
    }

    async fn outage(&self, names: &[&str], disabled: &[usize]) {
        let world = &self.run.rig.world;
        self.begin(disabled).await;
        join_all(names.iter().map(|name| world.kill(name))).await;
        sleep_ms(self.pause_ms).await;
        join_all(names.iter().map(|name| world.revive(name))).await;
    }

    /// The edge's time follows the origins', so they count as disabled until it is back.
    async fn kill_edge(&self) {
        let world = &self.run.rig.world;
        self.begin(&EVERY_ORIGIN).await;
        world.kill("edge").await;
        if let Some(room) = &self.run.room {
            room.log.edge_restarts();
        }
        sleep_ms(self.pause_ms).await;
        world.revive("edge").await;
    }

    async fn freeze_with_lock(&self) {
        let let_the_crowd_queue = async || {
            tokio::join!(
                sleep_ms(400),
                self.begin(std::slice::from_ref(&self.victim))
            );
        };
        self.run
            .rig
            .world
            .freeze_with_lock(ORIGINS[self.victim], &self.run.sale.id, let_the_crowd_queue)
            .await;
    }

    /// All must go on through the other origin, and the edge must not believe the one that is cut
    /// off.
    async fn cut_off_origin(&self) {
        let Run { rig, watch, .. } = self.run;
        let other = &watch.origins[1 - self.victim];
        let sale = Sale::create(&rig.world, &[("a", 1)], json!({})).await;
        sale.win(&watch.origins[self.victim], "a").await;
        rig.world.until_status(&sale.id, "sold_out").await;

        self.begin(&[self.victim]).await;
        rig.mysql_proxies[self.victim].cut();
        let restock = async {
            sale.restock(other, 1_000).await;
            checks::restock_on_offer(watch, &sale).await;
            checks::stays_on_offer(watch, &sale).await;
        };
        tokio::join!(
            restock,
            checks::readiness(watch, self.victim, false),
            watch.until_back(Service::Selling, self.began_at.get()),
            watch.until_back(Service::Paying, self.began_at.get()),
        );
        rig.mysql_proxies[self.victim].mend();
        self.run.side_sales.borrow_mut().push(sale);
    }

    /// A pool tests an idle connection before it uses it, so the harm is in those that are busy.
    /// The shop looks up an order many times at once, to have a whole pool in use when the silence
    /// falls.
    async fn silence_mysql(&self) {
        const READERS: usize = 12;
        let Run {
            rig, watch, sale, ..
        } = self.run;
        let line = format!(
            "GET /admin/orders/{}",
            sale.win(&watch.origins[0], PROBE).await.order_id
        );
        let is_silent = Cell::new(false);
        let read = async |index: usize| {
            while !is_silent.get() {
                Answer::of(
                    watch.origins[index % 2]
                        .admin_request(&line)
                        .timeout(Duration::from_secs(1)),
                )
                .await;
            }
        };
        let silence = async {
            sleep_ms(300).await;
            self.begin(&[]).await;
            rig.mysql_proxies.iter().for_each(|proxy| proxy.silence());
            is_silent.set(true);
        };
        tokio::join!(silence, join_all((0..READERS * ORIGINS.len()).map(read)));
    }

    async fn fail_over_mysql(&self, fence: Fence) -> Repair {
        let rig = self.run.rig;
        self.begin(&EVERY_ORIGIN).await;
        let promotion = rig.world.promote_mysql_replica(fence).await;
        rig.follow_mysql_primary();
        rig.world.attach_old_primary(promotion).await;
        Repair::RejoinMysql
    }

    async fn drop_replies(&self) {
        let rig = self.run.rig;
        // Each with what marks a write.
        let mut traps = vec![
            (&rig.mysql_proxies[self.victim], ";COMMIT"),
            (&rig.mysql_proxies[1 - self.victim], ";COMMIT"),
        ];
        traps.extend(rig.redis_proxy.iter().map(|proxy| (proxy, "max_pending")));
        self.begin(&[]).await;
        for (proxy, write) in traps.iter().cycle().take(6) {
            let before = proxy.replies_lost();
            proxy.lose_reply_to(write);
            until("a reply is lost", async || proxy.replies_lost() > before).await;
        }
    }

    async fn fail_over_redis(&self) -> Repair {
        let rig = self.run.rig;
        let masters = rig.masters().await;
        let old = masters[self.choice % masters.len()];
        let new = rig.replica_of(old).await;
        rig.world.hold_back(new).await;
        sleep_ms(self.pause_ms).await;
        self.begin(&[]).await;
        rig.world.fail_over(old, new).await;
        Repair::RejoinRedis { old, new }
    }

    /// A master dies and its replica does not step in. The shards on the other masters must keep
    /// their gate.
    async fn dead_cluster_node(&self) {
        let Run {
            rig, watch, sale, ..
        } = self.run;
        let mut holders = Vec::new();
        for master in rig.masters().await {
            holders.push((master, rig.shards_on(master, &sale.id).await));
        }
        holders.retain(|(_, shards)| !shards.is_empty());
        let (dead, _) = holders.remove(self.choice % holders.len());
        let live_shards: Vec<u32> = holders.into_iter().flat_map(|(_, shards)| shards).collect();
        assert!(
            !live_shards.is_empty(),
            "one node has all of the sale's shards"
        );
        let replica = rig.replica_of(dead).await;
        let set_no_failover = async |value: &str| {
            rig.world
                .redis_at::<()>(
                    replica,
                    &["CONFIG", "SET", "cluster-replica-no-failover", value],
                )
                .await
                .unwrap();
        };

        set_no_failover("yes").await;
        self.begin(&[]).await;
        rig.world.kill(dead).await;
        let is_marked = async || {
            rig.world
                .redis_at::<String>(replica, &["CLUSTER", "NODES"])
                .await
                .is_ok_and(|nodes| nodes.contains(",fail "))
        };
        until("the Cluster knows that the node is dead", is_marked).await;
        checks::gate(rig, watch, sale, &live_shards, 4).await;
        rig.world.revive(dead).await;
        rig.world.until_cluster_is_whole().await;
        set_no_failover("no").await;
    }

    /// Links that have won, been refused or expired come again and again, each within its buyer's
    /// throttle. New buyers must get the few free units all the same.
    async fn resend_links(&self) {
        const OF_EACH_KIND: usize = 40;
        const FREE: i64 = 5;
        let Run { rig, watch, .. } = self.run;
        let stock = [("a", 2 * OF_EACH_KIND as i64 + FREE)];
        // Admission thins only a large crowd, and a mistaken estimate feeds on itself only then.
        let sale = Sale::create(
            &rig.world,
            &stock,
            json!({"expected_buyers": 5_000, "listed": true}),
        )
        .await;
        let mut links =
            join_all((0..2 * OF_EACH_KIND).map(|index| sale.win(&watch.origins[index % 2], "a")))
                .await;
        for link in &mut links[OF_EACH_KIND..] {
            // Their second, which is past the limit.
            *link = sale.sign(&link.shopper, "a:1", 300_000);
        }
        links.extend(
            rig.world
                .shoppers(OF_EACH_KIND)
                .iter()
                .map(|shopper| sale.sign(shopper, "a:1", -5_000)),
        );

        let is_over = Cell::new(false);
        // The edge forwards every authentic link. Most skip it here, since it would take most of a
        // small machine.
        let send = async |index: usize, link: &Link| match index % 7 {
            0 => sale.send(link).await,
            _ => sale.send_to(&watch.origins[index % 2], link).await,
        };
        let resend = async |(index, link): (usize, &Link)| {
            sleep_ms(fastrand::u64(..600)).await;
            while !is_over.get() {
                tokio::join!(send(index, link), sleep_ms(600));
            }
        };
        let newcomers = async {
            self.begin(&[]).await;
            sleep_ms(3_000).await;
            checks::sell_to_newcomers(&rig.world, watch, &sale, watch.limit).await;
            checks::listing(&rig.world, watch).await;
            is_over.set(true);
        };
        tokio::join!(newcomers, join_all(links.iter().enumerate().map(resend)));
        self.run.side_sales.borrow_mut().push(sale);
    }
}
