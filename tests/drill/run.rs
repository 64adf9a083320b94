//! One seeded run: the sales open, the faults strike one by one, and the checker has its turn.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use harness::{PATIENCE, sleep_ms};
use serde_json::json;

use crate::faults::{Fault, Repair, Strike};
use crate::findings::{Finding, Findings};
use crate::queues::Queue;
use crate::report::Recovery;
use crate::rig::Rig;
use crate::room::{self, Room};
use crate::sale::Sale;
use crate::surge::Surge;
use crate::timeline::{Place, Service};
use crate::watch::{ORIGIN_PLACES, PROBE, Watch};
use crate::{checks, crowd};

const STOCK: [(&str, i64); 3] = [("a", 25), ("b", 8), (PROBE, 1_000_000)];

/// The rigs share a machine, which has room for one large crowd at a time.
static SURGE_TURN: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

#[derive(Clone, Copy)]
pub struct Limits {
    pub recover_within: Duration,
    pub on_offer_within: Duration,
}

pub struct Run<'a> {
    pub rig: &'a Rig,
    pub watch: Watch,
    /// The main sale, which has the crowd and the probes.
    pub sale: Sale,
    pub surge: Option<Surge>,
    pub draw: Queue,
    pub waitlist: Queue,
    pub room: Option<Room>,
    /// A sale for each origin to pause and resume.
    pub switches: [Sale; 2],
    /// Those that faults have made for themselves.
    pub side_sales: RefCell<Vec<Sale>>,
    seed: u64,
    limits: Limits,
}

impl<'a> Run<'a> {
    /// `surge` is how many buyers a large crowd has, if there is to be one.
    pub async fn open(
        rig: &'a Rig,
        seed: u64,
        limits: Limits,
        surge: Option<usize>,
        has_room: bool,
    ) -> Self {
        let world = &rig.world;
        let watch = Watch::new(world, limits.recover_within);
        let terms =
            json!({"limit_per_buyer": 3, "pay_within_seconds": 2, "shards": rig.topology.shards()});
        let switch = || Sale::create(world, &[("a", 1)], json!({}));
        let (sale, surge, first_switch, second_switch, draw, waitlist) = tokio::join!(
            Sale::create(world, &STOCK, terms),
            async { Some(Surge::new(rig, surge?).await) },
            switch(),
            switch(),
            Queue::draw(world, fastrand::Rng::with_seed(!seed)),
            Queue::waitlist(world, fastrand::Rng::with_seed(!seed - 1)),
        );
        watch.gather_winners(&sale).await;
        // Last, since it starts in a moment.
        let mut room = None;
        if has_room {
            room = Some(Room::open(world, 2, watch.timeline.try_for).await);
        }
        let switches = [first_switch, second_switch];
        Self {
            rig,
            watch,
            sale,
            surge,
            draw,
            waitlist,
            room,
            switches,
            side_sales: RefCell::default(),
            seed,
            limits,
        }
    }

    /// Has the crowd and the probes at work for as long as `script` runs.
    pub async fn under_load<T>(&self, script: impl Future<Output = T>) -> T {
        let script = async {
            let value = script.await;
            self.watch.is_over.set(true);
            value
        };
        let wait_in = |room| room::crowd::run(room, &self.watch, self.seed);
        let (value, ..) = tokio::join!(
            script,
            self.watch.probe(&self.sale),
            crowd::run(&self.sale, &self.watch, self.seed),
            self.draw.run(&self.rig.world),
            self.waitlist.run(&self.rig.world),
            join_all(self.room.iter().map(wait_in)),
        );
        value
    }

    pub async fn strike(&self, faults: &[Fault]) -> Vec<Recovery> {
        let mut random = fastrand::Rng::with_seed(self.seed);
        let mut recoveries = Vec::new();
        sleep_ms(random.u64(500..1_500)).await;
        for (index, &fault) in faults.iter().enumerate() {
            self.watch.scene.replace(format!("{fault:?}"));
            recoveries.push(
                self.strike_once(fault, &Strike::new(self, &mut random), index % 2 == 0)
                    .await,
            );
        }
        if self.surge.is_some() && !recoveries.iter().any(|recovery| recovery.met_overlap) {
            self.watch.note(
                Finding::NoOverlap,
                "doorbuster_overlapped_commits_total did not rise",
            );
        }
        recoveries
    }

    async fn strike_once(&self, fault: Fault, strike: &Strike<'_>, is_pause: bool) -> Recovery {
        let Self { rig, watch, .. } = self;
        let _turn = if self.surge.is_some() {
            Some(SURGE_TURN.lock().await)
        } else {
            None
        };
        let repair = strike.inject(fault).await;
        watch.fault_ends();

        let ended_at = Instant::now();
        let every_shard: Vec<u32> = (0..rig.topology.shards()).collect();
        let line_moves = |room| room::checks::line_moves(room, watch, PROBE);
        let (line_back, selling_back, paying_back, pauses, ..) = tokio::join!(
            join_all(self.room.iter().map(line_moves)),
            watch.until_back(Service::Selling, ended_at),
            watch.until_back(Service::Paying, ended_at),
            join_all([0, 1].map(|index| checks::pause(
                watch,
                index,
                &self.switches[index],
                is_pause
            ))),
            join_all([0, 1].map(|index| checks::readiness(watch, index, true))),
            checks::gate(rig, watch, &self.sale, &every_shard, 1),
            join_all(self.surge.iter().map(Surge::finish)),
        );
        let recovery = Recovery {
            fault,
            met_overlap: strike.met_overlap.get() == Some(true),
            selling_gap: watch.timeline.longest_gap(
                Service::Selling,
                &[Place::Edge],
                strike.began_at.get(),
            ),
            paying_gap: watch.timeline.longest_gap(
                Service::Paying,
                &ORIGIN_PLACES,
                strike.began_at.get(),
            ),
            selling_back,
            paying_back,
            pause_back: pauses.into_iter().max().unwrap_or_default(),
            line_back: line_back.first().copied(),
        };

        match repair {
            Repair::Nothing => {}
            Repair::RejoinRedis { old, new } => rig.rejoin(old, new).await,
            Repair::RejoinMysql => rig.world.rejoin_mysql().await,
        }
        recovery
    }

    /// Once the crowd has gone: sells what is left, and compares every sale's journal with the
    /// ledger.
    pub async fn check(&self) -> Findings {
        let Self {
            rig: Rig { world, .. },
            watch,
            sale,
            ..
        } = self;
        watch.scene.replace("after the faults".into());
        let within = self.limits.on_offer_within;
        let sell_out = async {
            checks::lengthen_holds(world, sale).await;
            for sale in self.surge.iter().map(|surge| &surge.sale).chain([sale]) {
                checks::sell_to_newcomers(world, watch, sale, within).await;
            }
        };
        let wind_up = |room| room::checks::wind_up(world, room, watch, within);
        tokio::join!(sell_out, join_all(self.room.iter().map(wind_up)));

        let mut findings = watch.findings.take();
        if let Some(room) = &self.room {
            findings.merge(&room::checks::take_findings(room));
        }
        let side_sales = self.side_sales.take();
        for sale in self.sales().chain(&side_sales) {
            findings.merge(&check_sale(self.rig, sale).await);
        }
        self.side_sales.replace(side_sales);
        findings
    }

    /// Leaves the rig as it was found.
    pub async fn clear_up(&self) {
        let side_sales = self.side_sales.take();
        for sale in self.sales().chain(&side_sales).chain(&self.switches) {
            sale.delete().await;
        }
        self.rig.close_silent_connections();
    }

    fn sales(&self) -> impl Iterator<Item = &Sale> {
        [&self.sale, &self.draw.sale, &self.waitlist.sale]
            .into_iter()
            .chain(self.surge.iter().map(|surge| &surge.sale))
            .chain(self.room.iter().map(|room| &room.sale))
    }
}

/// Waits for the entries to be served and the events relayed. What still is not, the checker finds.
pub async fn check_sale(rig: &Rig, sale: &Sale) -> Findings {
    let deadline = Instant::now() + PATIENCE;
    loop {
        let tables = checks::tables(&rig.world, sale).await;
        if !tables.is_relaying && tables.unserved_entries() == 0 || Instant::now() > deadline {
            return tables.check(&sale.journal.borrow(), sale.limit_per_buyer);
        }
        sleep_ms(200).await;
    }
}
