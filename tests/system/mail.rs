//! Mail to shoppers, through the real edge and into mailpit.

mod codes;
mod delivery;
mod erasure;
mod orders;
mod reminders;
mod set_up;

use harness::api::insist;
use harness::{Answer, Shopper, World, until};
use serde_json::{Value, json};

/// Not yet serving.
async fn with_mail(settings: &[(&str, &str)]) -> World {
    World::with_stores().await.with_mail().await.set(settings)
}

async fn world(origins: usize, settings: &[(&str, &str)]) -> World {
    with_mail(settings).await.serving(origins).await
}

/// One whom the shop has signed in, as `{name}@example.com`.
fn fan(world: &World, name: &str) -> Shopper {
    Shopper::new(world, name).with_email(&format!("{name}@example.com"))
}

fn address(fan: &Shopper) -> String {
    format!("{}@example.com", fan.id())
}

/// Posts to the edge from a network address of its own. Only `busy` is tried again.
async fn post(world: &World, path: &str, body: Value) -> Answer {
    let request = || {
        let request = world.request("EDGE_URL", &format!("POST {path}"));
        request
            .header("cf-connecting-ip", world.shopper().address)
            .json(&body)
    };
    harness::eventually("the origin has room", async || {
        Some(Answer::of(request()).await).filter(|answer| answer.status != 503)
    })
    .await
}

async fn ask_for_code(world: &World, email: &str) -> Answer {
    post(world, "/api/login/email", json!({"email": email})).await
}

async fn answer_code(world: &World, email: &str, code: &str) -> Answer {
    post(
        world,
        "/api/login/code",
        json!({"email": email, "code": code}),
    )
    .await
}

async fn remind(fan: &Shopper, sale: &str) {
    let line = format!("POST /api/sales/{sale}/reminder");
    assert_eq!(
        insist(|| fan.call(&line)).await.is(201),
        json!({"is_set": true})
    );
}

async fn mails(world: &World, state: &str) -> Vec<Value> {
    world
        .list(&format!("/admin/mails?state={state}&"), "mails")
        .await
}

/// Waits until every event so far has been turned into mail, and no mail is pending.
async fn until_quiet(world: &World) {
    let work = "SELECT (SELECT COUNT(*) FROM outbox) + (SELECT COUNT(*) FROM draws_to_mail) \
                + (SELECT COUNT(*) FROM mails WHERE state = 'pending') \
                + (SELECT last_position FROM event_counter) \
                - COALESCE((SELECT position FROM mail_cursor), 0)";
    until("all mail has gone", async || {
        world.sql_number(work).await == 0
    })
    .await;
}

/// Sorted, since mails that leave together arrive in any order.
async fn subjects(world: &World, recipient: &str) -> Vec<String> {
    let mails = world.mailbox().to(recipient).await;
    let mut subjects: Vec<_> = mails.into_iter().map(|mail| mail.subject).collect();
    subjects.sort();
    subjects
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in\n{text}");
    }
}
