//! Takes one set of stores through every stage of an upgrade, and back. `docs/production.md` has
//! the steps.

mod checks;
mod rooms;

use std::collections::HashSet;
use std::path::Path;

use futures_util::future::join_all;
use harness::{Api, World, mock::Mock, sale, until};
use serde_json::{Value, json};
use xtask::{process::Signal, step};

use crate::clock::Clock;
use crate::rig::{Rig, Version, text};
use crate::surface::{Surface, tour};
use Age::{New, Released};
use checks::CHECKS;
use rooms::Rooms;

#[derive(Clone, Copy, PartialEq)]
enum Age {
    Released,
    New,
}

struct Stage {
    name: &'static str,
    edge: Age,
    origins: &'static [Age],
}

const STAGES: [Stage; 6] = [
    Stage {
        name: "The release alone",
        edge: Released,
        origins: &[Released],
    },
    Stage {
        name: "A new origin beside a released one",
        edge: Released,
        origins: &[Released, New],
    },
    Stage {
        name: "The released edge, with new origins",
        edge: Released,
        origins: &[New, New],
    },
    Stage {
        name: "Everything new",
        edge: New,
        origins: &[New, New],
    },
    Stage {
        name: "The new edge, with one origin of each",
        edge: New,
        origins: &[Released, New],
    },
    Stage {
        name: "Back to the release alone",
        edge: Released,
        origins: &[Released],
    },
];

/// The system at one stage.
pub struct System<'a> {
    pub rig: &'a Rig,
    /// Each calls the edge, and one origin.
    origins: Vec<Api>,
    /// One of them that is not released, if the stage has one.
    new_origin: Option<Api>,
}

impl System<'_> {
    /// The origins, in turn.
    pub fn origin(&self, turn: usize) -> &Api {
        &self.origins[turn % self.origins.len()]
    }
}

/// Panics at the first check that fails, which leaves the servers' logs in `folder`.
pub async fn check(folder: &Path, released: &Version, new: &Version) {
    let version = |age: Age| if age == Released { released } else { new };
    let shop = Mock::start(200).await;
    let world = World::in_folder(folder, &new.origin).set(&[("WEBHOOK_URL", &shop.url)]);
    let world = world.with_stripe().await.with_mail().await;
    let mut rig = Rig::with_stores(world, Clock::REAL).await;
    let mut running: &[Age] = &[];
    let mut released_routes: Option<Surface> = None;
    let mut left_open: Vec<Value> = Vec::new();
    let mut rooms: Option<Rooms> = None;

    for stage in STAGES {
        step(stage.name);
        // An origin that stays is not restarted, so a released one is running while a new one
        // migrates.
        for index in 0..running.len().max(stage.origins.len()) {
            if running.get(index) == stage.origins.get(index) {
                continue;
            }
            if index < running.len() {
                stop_origin(&rig, index).await;
            }
            if let Some(&age) = stage.origins.get(index) {
                rig.start_origin(index, version(age), &[]).await;
            }
        }
        running = stage.origins;
        shop.answer_with(200);
        rig.start_edge(version(stage.edge), running.len()).await;
        let system = System {
            rig: &rig,
            origins: (0..running.len())
                .map(|index| rig.via_origin(index))
                .collect(),
            new_origin: running
                .iter()
                .position(|&age| age == New)
                .map(|index| rig.via_origin(index)),
        };

        for (check, begun) in CHECKS.iter().zip(left_open) {
            (check.finish)(&system, begun).await;
            println!("ok  {}, begun in the stage before", check.name);
        }
        for check in &CHECKS {
            let begun = (check.begin)(&system).await;
            (check.finish)(&system, begun).await;
            println!("ok  {}", check.name);
        }
        match (stage.edge, stage.origins[0], &mut rooms) {
            (Released, New, _) => {
                rooms::meet_released_edge(&system).await;
                println!("ok  a waiting room that the edge cannot read");
            }
            (New, New, _) => {
                rooms = Some(Rooms::run(&system).await);
                println!("ok  two waiting rooms");
            }
            (_, Released, Some(rooms)) => {
                rooms.meet_released_origin(&system, &shop).await;
                println!("ok  those waiting rooms, at a released origin");
            }
            (_, Released, None) => {}
        }
        let routes = tour::take(&rig).await;
        let lost = released_routes
            .get_or_insert_with(|| routes.clone())
            .lost_in(&routes);
        assert!(
            lost.is_empty(),
            "the release's answers had these:\n{}",
            lost.join("\n")
        );
        println!("ok  every route");
        left_open = join_all(CHECKS.iter().map(|check| (check.begin)(&system))).await;
        check_books(&system, &shop).await;
        println!("ok  audits, the feed and webhooks");
        leave_webhooks_undelivered(&system, &shop).await;
    }
    shop.answer_with(200);
    let system = System {
        rig: &rig,
        origins: vec![rig.via_origin(0)],
        new_origin: None,
    };
    check_books(&system, &shop).await;
}

/// Has the shop refuse some webhooks and hang on others, so that the next stage's origins find
/// deliveries that are new, leased and waiting for a retry.
async fn leave_webhooks_undelivered(system: &System<'_>, shop: &Mock) {
    const ORDERS: usize = 60;
    let mut count = 0;
    shop.answer_by(move |_| {
        count += 1;
        (if count % 2 == 0 { 0 } else { 503 }, String::new())
    });
    let before = shop.received().len();
    let id = system.origin(1).create(sale(ORDERS, json!({}))).await;
    join_all((0..ORDERS).map(|turn| checks::buy_at(system, turn, &id))).await;
    let has_some = async || shop.received().len() >= before + 2;
    until("the shop has been tried", has_some).await;
}

/// As a deployment does it.
async fn stop_origin(rig: &Rig, index: usize) {
    let name = format!("origin-{index}");
    rig.signal(&name, Signal::TERM);
    until("the origin stops", async || {
        !rig.server(&name).process().is_running()
    })
    .await;
}

/// Every origin finds every sale in order, and reads the same feed. The shop has had all of it.
async fn check_books(system: &System<'_>, shop: &Mock) {
    let mut feeds = Vec::new();
    for (index, origin) in system.origins.iter().enumerate() {
        for sale in origin.list("/admin/sales?", "sales").await {
            origin.assert_clean_audit(text(&sale["id"])).await;
        }
        assert_eq!(origin.metric("set_aside_entries_total").await, 0.0);
        let log = system.rig.server(&format!("origin-{index}")).log();
        assert_eq!(
            log.lines().find(|line| line.contains(r#""level":"ERROR""#)),
            None
        );
        let events = origin.list("/admin/events?", "events").await;
        feeds.push(
            events
                .iter()
                .map(|event| text(&event["id"]).to_owned())
                .collect::<Vec<_>>(),
        );
    }
    assert!(
        feeds.windows(2).all(|pair| pair[1].starts_with(&pair[0])),
        "the origins' feeds differ"
    );
    let has_all = async || {
        let received: HashSet<String> = shop
            .received()
            .iter()
            .map(|it| it.header("webhook-id").into())
            .collect();
        feeds.iter().flatten().all(|id| received.contains(id))
    };
    until("the shop has every event", has_all).await;
    // One that it refused has been sent again.
    let has_taken_all = async || {
        let sql = "SELECT COUNT(*) FROM events WHERE delivery <> 'delivered'";
        system.rig.sql_number(sql).await == 0
    };
    until("every webhook is delivered", has_taken_all).await;
}
