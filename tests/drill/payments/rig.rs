//! The system that the payment drill breaks: an edge, two origins, MySQL, Redis and the stand-in.

use std::path::Path;
use std::sync::Arc;

use doorbuster_shared::checkout::STRIPE_HOOK_PATH;
use harness::{Answer, Api, World, eventually};
use serde_json::Value;
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use super::checkpoint::{Caller, Checkpoint};
use super::origins::Origin;
use crate::rig::ORIGINS;

pub struct Rig {
    pub world: World,
    pub origins: Vec<Origin>,
    pub checkpoint: Arc<Checkpoint>,
    admins: Vec<Api>,
    /// The checkpoint's listeners, which stop when this is dropped.
    _serving: JoinSet<()>,
}

async fn listen() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    (listener, url)
}

impl Rig {
    /// `folder` is the drill's, and has the origin's binary.
    pub async fn start(folder: &Path, name: &str) -> Self {
        let world = World::in_folder(&folder.join(name), &folder.join("bin/doorbuster"));
        let world = world.with_mysql(&[]).await.with_redis().await;
        let world = world.with_stripe().await;

        // Each origin has an address of its own for Stripe, by which the checkpoint knows it.
        let mut listeners = Vec::new();
        let mut envs = Vec::new();
        for index in 0..ORIGINS.len() {
            let (listener, url) = listen().await;
            listeners.push((listener, Caller::Origin(index)));
            envs.push(world.env.clone().with("STRIPE_URL", url));
        }
        let (listener, url) = listen().await;
        listeners.push((listener, Caller::Stripe));
        let hook = format!("{url}{STRIPE_HOOK_PATH}");
        world.stripe().report_to(&hook).await;

        let world = world.serving_each(envs).await;
        let origins = ORIGINS.map(|name| Origin::new(world.server(name).clone()));
        let checkpoint = Arc::new(Checkpoint::new(&world, origins.to_vec()));
        let serve = |(listener, caller)| checkpoint.clone().serve(listener, caller);
        Self {
            _serving: listeners.into_iter().map(serve).collect(),
            admins: (0..ORIGINS.len()).map(|at| world.origin(at)).collect(),
            origins: origins.into(),
            checkpoint,
            world,
        }
    }

    /// Calls either origin's admin API until one gives a definite answer. `body` may be null.
    pub async fn admin(&self, line: &str, body: Value) -> Answer {
        eventually(&format!("an origin answers {line}"), async || {
            let origin = fastrand::choice(&self.admins).unwrap();
            let answer = match &body {
                Value::Null => origin.admin(line).await,
                body => origin.admin_with(line, body.clone()).await,
            };
            (answer.status != 0 && !answer.asks_for_retry()).then_some(answer)
        })
        .await
    }

    /// Ends the kills, waits for the restarts, and says whether only the drill stopped an origin.
    pub async fn cease_fire(&self) -> bool {
        let mut is_sound = true;
        self.checkpoint.aim_at(Vec::new());
        for origin in &self.origins {
            is_sound &= origin.is_sound().await;
        }
        // An exchange that held an origin until now may have put its aim back.
        self.checkpoint.aim_at(Vec::new());
        is_sound
    }

    /// Stops the system, and keeps in `folder` what is needed to see what went wrong.
    pub async fn give_up(self, folder: &Path) {
        self.cease_fire().await;
        std::fs::rename(self.world.folder.join("logs"), folder).unwrap();
        let stripe = self.world.stripe();
        let events = "SELECT at_ms, BIN_TO_UUID(id), note FROM events \
                      JOIN orders USING (sale_no, order_no) ORDER BY position";
        let events = self.world.sql(events).await;
        let events: String = events.iter().map(|row| row.join(" ") + "\n").collect();
        let calls = Value::from(stripe.requests().await);
        for (name, text) in [
            ("books.json", format!("{:#}", stripe.books().await)),
            ("calls.json", format!("{calls:#}")),
            ("events.txt", events),
        ] {
            std::fs::write(folder.join(name), text).unwrap();
        }
    }
}
