//! Today's origin and edge take over the data that a release left behind.

use std::collections::HashMap;

use harness::api::{hand_off, insist};
use harness::{World, mock::Mock, until};
use serde_json::{Value, json};
use xtask::env::Env;

use super::{releases, today};
use crate::clock::Clock;
use crate::fixture::{Fixture, answers};
use crate::rig::{Rig, text};

/// Where `today` lacks or contradicts what was `released`. It may have more fields, in a hand-off
/// token too, and an error may be reworded.
fn differences(released: &Value, today: &Value, path: &str) -> Vec<String> {
    let mut found = Vec::new();
    match (released, today) {
        (Value::Object(released), Value::Object(today)) => {
            for (name, value) in released {
                let path = format!("{path}.{name}");
                match today.get(name) {
                    None => found.push(format!("{path} is gone")),
                    Some(Value::String(_)) if path == ".detail" => {}
                    Some(now) => found.extend(differences(value, now, &path)),
                }
            }
        }
        (Value::Array(released), Value::Array(today)) if released.len() == today.len() => {
            for (index, (value, now)) in released.iter().zip(today).enumerate() {
                found.extend(differences(value, now, &format!("{path}[{index}]")));
            }
        }
        _ if released == today => {}
        (Value::String(then), Value::String(now))
            if address_of_hand_off(then).is_some()
                && address_of_hand_off(then) == address_of_hand_off(now) =>
        {
            found.extend(differences(&hand_off(released), &hand_off(today), path));
        }
        _ => found.push(format!("{path} was {released}, and is {today}")),
    }
    found
}

/// All that comes before the token's claims.
fn address_of_hand_off(url: &str) -> Option<&str> {
    let before_claims = url.rsplitn(3, '.').nth(2)?;
    before_claims
        .contains("doorbuster_order=")
        .then_some(before_claims)
}

#[test]
fn an_answer_may_gain_fields_and_nothing_else() {
    let released = json!({"lines": [{"sku": "a"}], "reason": null});
    let found = |today: Value| differences(&released, &today, "");
    assert_eq!(
        found(json!({"lines": [{"sku": "a", "name": "A"}], "reason": null, "new": 1})),
        [""; 0]
    );
    assert_eq!(found(json!({"lines": [{"sku": "a"}]})), [".reason is gone"]);
    assert_eq!(
        found(json!({"lines": [{"sku": "b"}], "reason": null})),
        [r#".lines[0].sku was "a", and is "b""#]
    );
    assert_eq!(found(json!({"lines": [], "reason": "ended"})).len(), 2);
}

#[tokio::test]
async fn a_released_database_gives_the_released_answers() {
    for release in releases() {
        let fixture = Fixture::read(&release);
        let mut rig = fixture.open(World::empty()).await;
        rig.start_origin(0, &today(), &[]).await;
        rig.start_edge(&today(), 1).await;

        let mut faults = Vec::new();
        for then in fixture.answers() {
            let now = answers::ask(&fixture, &rig, &today(), then.question).await;
            let mut found = differences(&then.body, &now.body, "");
            if now.status != then.status {
                found.push(format!(
                    "the status was {}, and is {}",
                    then.status, now.status
                ));
            }
            faults.extend(
                found
                    .iter()
                    .map(|difference| format!("{:?}: {difference}", now.question)),
            );
        }
        assert!(
            faults.is_empty(),
            "the answers differ from {}'s:\n{}",
            release.display(),
            faults.join("\n")
        );
    }
}

#[tokio::test]
async fn a_released_database_goes_on_selling() {
    for release in releases() {
        let fixture = Fixture::read(&release);
        let shop = Mock::start(200).await;
        let mut rig = fixture
            .open(World::empty().set(&[("WEBHOOK_URL", &shop.url)]))
            .await;
        fixture.restore_redis(&rig).await;
        rig.start_origin(0, &today(), &[]).await;
        rig.start_edge(&today(), 1).await;

        webhooks_are_sent(&fixture, &rig, &shop).await;
        purchases_under_way_are_finished(&fixture, &rig).await;
        the_open_sale_keeps_its_rules(&fixture, &rig).await;
        queues_get_freed_units(&fixture, &rig).await;
        the_decided_draw_verifies(&fixture, &rig).await;
        the_open_draw_takes_entries(&fixture, &rig).await;

        rig.move_clock(
            Clock::showing(rig.clock.now().plus_seconds(2 * 3_600)),
            &today(),
            &[],
        )
        .await;
        the_open_draw_is_decided(&fixture, &rig).await;
        rig.until_state(&order_of(&fixture, "holds-past-end"), "expired")
            .await;
        until("the closed sale settles", async || {
            rig.sale("closed").await["settled_at"].is_string()
        })
        .await;
        assert_eq!(
            rig.order(&order_of(&fixture, "needs-time")).await["state"],
            "held"
        );
        the_feed_resumes(&fixture, &rig).await;
        for sale in rig.list("/admin/sales?", "sales").await {
            rig.assert_clean_audit(text(&sale["id"])).await;
        }
    }
}

/// Enough of the buyer's order, or entry, to name it.
fn order_of(fixture: &Fixture, buyer: &str) -> Value {
    json!({"id": fixture.kept.buyers[buyer].id})
}

/// Nobody has read the feed yet, so the events from the outbox got there by the relay alone.
async fn webhooks_are_sent(fixture: &Fixture, rig: &Rig, shop: &Mock) {
    let answers = fixture.answers();
    let received = || -> HashMap<String, Value> {
        shop.received()
            .iter()
            .map(|it| (it.header("webhook-id").into(), it.body.parse().unwrap()))
            .collect()
    };
    let until_received = async |webhooks: &[Value]| {
        assert!(!webhooks.is_empty());
        for webhook in webhooks {
            let id = text(&webhook["id"]);
            until(&format!("the shop has {id}"), async || {
                received().contains_key(id)
            })
            .await;
            assert_eq!(differences(&webhook["event"], &received()[id], ""), [""; 0]);
        }
    };
    until_received(answers::rows(
        &answers,
        "GET /admin/webhooks?state=pending",
        "webhooks",
    ))
    .await;

    let dead = answers::rows(&answers, "GET /admin/webhooks?state=dead", "webhooks");
    assert!(
        dead.iter()
            .all(|webhook| !received().contains_key(text(&webhook["id"])))
    );
    rig.admin(&format!(
        "POST /admin/webhooks/{}/redeliver",
        text(&dead[0]["id"])
    ))
    .await
    .is(200);
    assert_eq!(
        rig.admin("POST /admin/webhooks/redeliver").await.is(200)["count"],
        dead.len() - 1
    );
    until_received(dead).await;
}

async fn purchases_under_way_are_finished(fixture: &Fixture, rig: &Rig) {
    let send_open_link = async |id: &str| {
        let buyer = fixture.buyer(rig, id);
        insist(|| buyer.send(fixture.kept.buyers[id].open_link.as_ref().unwrap())).await
    };
    for buyer in ["is-pending", "is-pending-too"] {
        // The stream entry is committed before its link is sent again.
        let mut order = rig.until_won(&order_of(fixture, buyer)).await;
        assert_eq!(
            (text(&order["state"]), text(&order["buyer"])),
            ("held", buyer)
        );
        // The buyer sees all of it but the item's metadata.
        let line = order["lines"][0].as_object_mut().unwrap();
        assert!(line.remove("metadata").is_some());
        assert_eq!(send_open_link(buyer).await.is(200), order);
    }
    assert_eq!(send_open_link("has-not-sent").await.outcome(), "held");
    assert_eq!(rig.metric("set_aside_entries_total").await, 0.0);
}

async fn the_open_sale_keeps_its_rules(fixture: &Fixture, rig: &Rig) {
    let [total, held, sold, available] = rig.counts("drop").await;
    rig.buyer("newcomer").win("drop").await;
    assert_eq!(
        rig.pay(&order_of(fixture, "holds"), "new-payment")
            .await
            .is(200)["state"],
        "paid"
    );
    fixture
        .buyer(rig, "holds")
        .buy("drop", "a:1")
        .await
        .refused(409, "limit_reached");
    rig.buyer("is-blocked-too")
        .buy("drop", "a:1")
        .await
        .refused(403, "forbidden");

    // Repeats of the release's calls change nothing.
    rig.restock("drop", "more", 15).await.is(200);
    rig.restock("drop", "more", 16)
        .await
        .refused(422, "idempotency_mismatch");
    let paid_twice = rig.order(&order_of(fixture, "pays-twice")).await;
    assert_eq!(
        rig.pay(&paid_twice, "second-payment").await.is(200),
        paid_twice
    );
    assert_eq!(
        rig.counts("drop").await,
        [total, held, sold + 1, available - 1]
    );
}

async fn queues_get_freed_units(fixture: &Fixture, rig: &Rig) {
    fixture
        .buyer(rig, "moves-up")
        .cancel(&order_of(fixture, "moves-up"))
        .await
        .is(200);
    rig.until_won(&order_of(fixture, "waits-first")).await;
    assert_eq!(
        fixture.buyer(rig, "waits-second").entry("queue").await["place"],
        1
    );

    let next_in_line = rig
        .list("/admin/sales/drawn/waitlist?", "entries")
        .await
        .remove(0);
    assert_eq!(next_in_line["rank"], 3);
    rig.act(&rig.orders("drawn", "held").await[0], "cancel", json!({}))
        .await
        .is(200);
    rig.until_won(&next_in_line).await;
}

/// Runs `doorbuster verify` with the receipt that the release gave this entrant, and returns their
/// rank.
async fn verified_rank(fixture: &Fixture, rig: &Rig, proof: &str, entrant: &str) -> Value {
    let receipt = fixture.kept.buyers[entrant].receipt.as_ref().unwrap();
    let verdict = today()
        .json(
            &rig.folder,
            &Env::default(),
            &format!("verify {proof} --receipt {receipt}"),
        )
        .await;
    assert_eq!(verdict["ok"], true);
    verdict["own_entry"]["rank"].clone()
}

async fn the_decided_draw_verifies(fixture: &Fixture, rig: &Rig) {
    let released = &fixture.kept.proof;
    std::fs::write(rig.folder.join("proof.json"), released.to_string()).unwrap();
    let served = format!("{}/sales/drawn", rig.api.env.get("EDGE_URL"));
    for proof in ["proof.json", &served] {
        let noted = format!(
            "{proof} --list-hash {}",
            text(&released["draw"]["list_hash"])
        );
        assert_eq!(
            verified_rank(fixture, rig, &noted, "drawn-0").await,
            released["entries"][0]["rank"]
        );
    }
}

async fn the_open_draw_takes_entries(fixture: &Fixture, rig: &Rig) {
    assert_eq!(
        rig.buyer("newcomer").buy("lottery", "a:1").await.outcome(),
        "entered"
    );
    fixture
        .buyer(rig, "lottery-0")
        .buy("lottery", "a:1")
        .await
        .refused(409, "limit_reached");
}

/// The seed that today's origin reveals has to be the one that the release committed to.
async fn the_open_draw_is_decided(fixture: &Fixture, rig: &Rig) {
    let draw = rig.until_phase("lottery", "decided").await;
    assert_eq!((&draw["ranked"], &draw["winners"]), (&json!(4), &json!(2)));
    let proof = rig.admin("GET /admin/sales/lottery/proof").await.is(200);
    std::fs::write(rig.folder.join("lottery.json"), proof.to_string()).unwrap();
    let rank = verified_rank(fixture, rig, "lottery.json", "lottery-0").await;
    assert!(rank.is_u64());
    assert_eq!(
        fixture.buyer(rig, "lottery-0").entry("lottery").await["rank"],
        rank
    );
}

async fn the_feed_resumes(fixture: &Fixture, rig: &Rig) {
    let ids = |events: &[Value]| -> Vec<String> {
        events
            .iter()
            .map(|event| text(&event["id"]).into())
            .collect()
    };
    let rest = rig
        .admin(&format!(
            "{}&cursor={}",
            answers::EVENTS,
            fixture.kept.feed_cursor
        ))
        .await
        .is(200);
    let read = [
        fixture.kept.events_read.clone(),
        ids(rest["events"].as_array().unwrap()),
    ]
    .concat();
    // Holds go on lapsing, so the whole feed may have grown since.
    assert!(ids(&rig.list("/admin/events?", "events").await).starts_with(&read));
    let released = ids(answers::rows(&fixture.answers(), answers::EVENTS, "events"));
    assert!(read.starts_with(&released) && read.len() > released.len());
    assert!(
        released.len() > fixture.kept.events_read.len(),
        "the outbox had events that the shop had not read"
    );
}
