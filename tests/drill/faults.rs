//! The faults. Each returns when it has ended: when what it broke is ready again.

use harness::world::run_sql;
use harness::{sleep_ms, until};
use xtask::process::Signal;

use crate::rig::{ORIGINS, Rig, Topology};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    KillOrigin,
    KillEveryOrigin,
    FreezeOriginWithLock,
    KillMysql,
    DropReplies,
    FlushAll,
    KillRedis,
    RestoreOldSnapshot,
    SentinelFailover,
    ClusterFailover,
}

use Fault::*;

/// One fault of the topology's own, and three others, in any order.
pub fn schedule(topology: Topology, random: &mut fastrand::Rng) -> Vec<Fault> {
    let mut faults = vec![KillOrigin, KillEveryOrigin, FreezeOriginWithLock, KillMysql, DropReplies, FlushAll];
    random.shuffle(&mut faults);
    faults.truncate(3);
    faults.push(match topology {
        Topology::Standalone => [KillRedis, RestoreOldSnapshot][random.usize(..2)],
        Topology::Sentinel => SentinelFailover,
        Topology::Cluster => ClusterFailover,
    });
    random.shuffle(&mut faults);
    faults
}

/// After a failover, returns the old master and the new, for [`Rig::rejoin`].
pub async fn inject(
    fault: Fault,
    rig: &Rig,
    sale: &str,
    random: &mut fastrand::Rng,
) -> Option<(&'static str, &'static str)> {
    let (world, pause_ms, origin) = (&rig.world, random.u64(300..2_500), ORIGINS[random.usize(..ORIGINS.len())]);
    let outage = async |names: &[&str]| {
        for name in names {
            world.kill(name).await;
        }
        sleep_ms(pause_ms).await;
        for name in names {
            world.revive(name).await;
        }
    };
    match fault {
        KillOrigin => outage(&[origin]).await,
        KillEveryOrigin => outage(&ORIGINS).await,
        KillMysql => outage(&["mysql"]).await,
        KillRedis => outage(&["redis"]).await,
        RestoreOldSnapshot => {
            world.redis::<()>(&["SAVE"]).await;
            sleep_ms(2_000).await;
            outage(&["redis"]).await;
            std::fs::remove_file(world.folder.join("redis/dump.rdb")).unwrap();
        }
        FlushAll => {
            for master in rig.masters().await {
                world.redis_at::<()>(master, &["FLUSHALL"]).await.unwrap();
            }
        }
        DropReplies => {
            for (proxy, write) in rig.proxies.iter().cycle().take(6) {
                let before = proxy.replies_lost();
                proxy.lose_reply_to(write);
                until("a reply is lost", async || proxy.replies_lost() > before).await;
            }
        }
        FreezeOriginWithLock => {
            freeze_with_lock(rig, origin, sale).await;
            // Sometimes shorter than it takes MySQL to evict it, and sometimes longer.
            sleep_ms(2 * pause_ms).await;
            world.signal(origin, Signal::CONT);
        }
        SentinelFailover | ClusterFailover => {
            let masters = rig.masters().await;
            let master = masters[random.u32(..) as usize % masters.len()];
            let replica = rig.replica_of(master).await;
            world.hold_back(replica).await;
            sleep_ms(pause_ms).await;
            world.fail_over(master, replica).await;
            return Some((master, replica));
        }
    }
    None
}

/// An origin that is frozen while it waits for a lock is then given it, and cannot let go.
async fn freeze_with_lock(rig: &Rig, origin: &str, sale: &str) {
    let world = &rig.world;
    let lock = format!("SELECT sale_no FROM sales WHERE id = '{sale}' FOR UPDATE");
    until("the frozen origin has the lock", async || {
        let mut rival = world.mysql().await;
        run_sql(&mut rival, &format!("BEGIN; {lock}")).await;
        sleep_ms(400).await;
        world.signal(origin, Signal::STOP);
        run_sql(&mut rival, "ROLLBACK").await;
        for _ in 0..4 {
            sleep_ms(80).await;
            if !run_sql(&mut rival, &format!("{lock} SKIP LOCKED")).await.is_empty() {
                world.signal(origin, Signal::CONT);
                return false;
            }
        }
        true
    })
    .await;
}
