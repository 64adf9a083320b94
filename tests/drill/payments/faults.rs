//! What goes wrong in a run, besides the kills that are aimed.

use fastrand::Rng;
use harness::sleep_ms;
use serde_json::{Value, json};

use super::journal::Tally;
use super::run::{HOLD_SECONDS, PLAY_MS, Run};

/// An open page keeps its order for up to twice the hold, and this outlasts that.
const OUTAGE_MS: u64 = HOLD_SECONDS * 2_000 + 1_500;

/// Lasts until the faults are replaced. Every third seed has an outage.
pub async fn at_stripe(run: &Run<'_>, mut random: Rng) {
    let stripe = run.rig.world.stripe();
    let usual = usual_faults(&mut random);
    stripe.set_faults(usual.clone()).await;
    if run.seed % 3 != 2 {
        return;
    }
    // The pages that are open go on taking payments.
    run.until_wins(run.stock - random.usize(..3)).await;
    let fault = random.choice(["drop", "500", "429"]).unwrap();
    let outage = json!({"api": [{"fault": fault}], "reports": {"hold": 1}});
    stripe.set_faults(outage).await;
    run.count(Tally::Outages);
    sleep_ms(OUTAGE_MS).await;
    stripe.set_faults(usual).await;
}

fn usual_faults(random: &mut Rng) -> Value {
    let chance = random.choice([0.01, 0.03, 0.05]).unwrap();
    let mut rules = vec![
        json!({"fault": "decline", "path": "/capture", "chance": 0.15}),
        json!({"fault": "decline", "path": "/refunds", "chance": 0.1}),
        json!({"fault": "slow", "ms": random.u64(500..2_500), "chance": chance}),
    ];
    for fault in ["429", "500", "500-after", "drop", "drop-after"] {
        rules.push(json!({"fault": fault, "chance": chance}));
    }
    let reports = json!({
        "lose": random.choice([0.1, 0.3, 0.6, 0.9]),
        "double": 0.3,
        "late_ms": random.choice([300, 1_500, 5_000]),
        // These come when the run's play is over.
        "hold": 0.1,
    });
    json!({"seed": random.u32(..), "api": rules, "reports": reports})
}

/// One kill that waits for no call, and so can meet a purchase, a cancellation or a lapse.
pub async fn kill_at_random(run: &Run<'_>, mut random: Rng) {
    sleep_ms(random.u64(..PLAY_MS)).await;
    let origin = random.choice(&run.rig.origins).unwrap();
    if let Some(target) = origin.target().await {
        target.kill();
        run.count(Tally::KillsAtRandom);
    }
}
