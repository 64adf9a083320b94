//! Stands between the origins and the stand-in, both ways. It passes everything on, but holds an
//! exchange that the run aims at, and kills the origin there.

use std::sync::{Arc, Mutex};

use futures_util::future::join_all;
use harness::{Api, sleep_ms};
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use super::origins::{Origin, Target};
use super::points::{Moment, Point, Step};
use super::relay::Held;
use super::steps::Steps;

/// About as long as a debug build takes to commit what it has heard.
const LONGEST_ANSWERED_MS: u64 = 15;

pub struct Checkpoint {
    api: Api,
    origins: Vec<Origin>,
    steps: Steps,
    /// Each is struck once, at the first chance.
    aims: Mutex<Vec<Point>>,
    kills: Mutex<Vec<Point>>,
}

#[derive(Clone, Copy)]
pub enum Caller {
    Origin(usize),
    /// With a report, for the edge.
    Stripe,
}

struct Shot {
    point: Point,
    targets: Vec<Target>,
}

impl Checkpoint {
    pub fn new(api: &Api, origins: Vec<Origin>) -> Self {
        Self {
            api: api.clone(),
            origins,
            steps: Steps::new(api.stripe()),
            aims: Mutex::default(),
            kills: Mutex::default(),
        }
    }

    /// Replaces the aims that are left.
    pub fn aim_at(&self, points: Vec<Point>) {
        *self.aims.lock().unwrap() = points;
    }

    /// Those since the last call.
    pub fn take_kills(&self) -> Vec<Point> {
        std::mem::take(&mut self.kills.lock().unwrap())
    }

    /// Dropping this ends the exchanges that are under way too.
    pub async fn serve(self: Arc<Self>, listener: TcpListener, caller: Caller) {
        let mut exchanges = JoinSet::new();
        while let Ok((stream, _)) = listener.accept().await {
            let checkpoint = self.clone();
            exchanges.spawn(async move {
                let Some(held) = Held::read(stream).await else {
                    return;
                };
                match caller {
                    Caller::Origin(index) => checkpoint.pass_call(held, index).await,
                    Caller::Stripe => checkpoint.pass_report(held).await,
                }
            });
            while exchanges.try_join_next().is_some() {}
        }
    }

    async fn pass_call(&self, held: Held, caller: usize) {
        let naming = self
            .steps
            .name(&held.method, &held.target, &held.request.body);
        let named = naming.await;
        let shot = match &named {
            Some(named) => {
                self.take_aim(named.step, &self.origins[caller..=caller])
                    .await
            }
            None => None,
        };
        let is_heard = self.pass(held, &self.api.stripe().url, shot).await;
        if let Some(named) = named.filter(|_| is_heard) {
            self.steps.note_answered(named);
        }
    }

    /// The edge chooses who gets a report, so every origin is a target.
    async fn pass_report(&self, held: Held) {
        let shot = self.take_aim(Step::Report, &self.origins).await;
        self.pass(held, self.api.env.get("EDGE_URL"), shot).await;
    }

    /// Says whether the exchange succeeded, with nobody killed.
    async fn pass(&self, held: Held, to: &str, shot: Option<Shot>) -> bool {
        let shot = match shot {
            Some(shot) if shot.point.1 == Moment::Before => {
                self.fire(shot);
                return false;
            }
            later => later,
        };
        let answer = held.pass_to(&self.api.client, to).await;
        let is_done = answer.status == 200;
        match shot {
            Some(shot) if is_done => {
                if shot.point.1 == Moment::Answered {
                    held.answer(&answer).await;
                    sleep_ms(fastrand::u64(..=LONGEST_ANSWERED_MS)).await;
                }
                self.fire(shot);
                false
            }
            spared => {
                // The work may not have been done, so this is not the point that was aimed at.
                self.aims.lock().unwrap().extend(spared.map(|it| it.point));
                held.answer(&answer).await;
                is_done
            }
        }
    }

    /// `None` unless the step is aimed at. It also waits for every origin to be up, or a slow
    /// machine would have none for most of a run.
    async fn take_aim(&self, step: Step, origins: &[Origin]) -> Option<Shot> {
        let is_at_step = |point: &Point| point.0 == step;
        let is_aimed_at = self.aims.lock().unwrap().iter().any(is_at_step);
        if !is_aimed_at || !self.origins.iter().all(Origin::is_up) {
            return None;
        }
        let targets = join_all(origins.iter().map(Origin::target)).await;
        let targets = targets.into_iter().collect::<Option<_>>()?;
        let mut aims = self.aims.lock().unwrap();
        let at = aims.iter().position(is_at_step)?;
        let point = aims.remove(at);
        Some(Shot { point, targets })
    }

    fn fire(&self, shot: Shot) {
        self.kills.lock().unwrap().push(shot.point);
        shot.targets.into_iter().for_each(Target::kill);
    }
}
