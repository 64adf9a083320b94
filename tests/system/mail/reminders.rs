//! "Remind me", and unsubscribing.

use harness::api::insist;
use harness::{Answer, Shopper, World, in_seconds, sale, until};
use serde_json::{Value, json};

use super::{assert_has, fan, mails, remind, subjects, until_quiet, world};

fn upcoming(title: &str) -> Value {
    let times =
        json!({"title": title, "starts_at": in_seconds(7_200), "ends_at": in_seconds(90_000)});
    sale(5, times)
}

async fn start_in(world: &World, id: &str, seconds: i64) {
    let edit = json!({"starts_at": in_seconds(seconds)});
    world
        .admin_with(&format!("PATCH /admin/sales/{id}"), edit)
        .await
        .is(200);
}

async fn call(fan: &Shopper, method: &str, sale: &str) -> Answer {
    let line = format!("{method} /api/sales/{sale}/reminder");
    insist(|| fan.call(&line)).await
}

#[tokio::test]
async fn a_reminder_follows_the_start_and_goes_with_its_sale() {
    let world = world(2, &[]).await;
    let [ada, bo, cy] = ["ada", "bo", "cy"].map(|name| fan(&world, name));
    let boots = upcoming("Boots");
    let id = world.create(boots.clone()).await;
    remind(&cy, &id).await;
    world
        .admin(&format!("DELETE /admin/sales/{id}"))
        .await
        .is(204);
    world.create(boots).await;
    for index in 0..2 {
        let origin = world.origin(index);
        let created_at = world.sale(&id).await["created_at"].clone();
        let knows = async || {
            origin
                .snapshot(&id)
                .await
                .body
                .to_string()
                .contains(created_at.as_str().unwrap())
        };
        until("each origin has the new sale", knows).await;
    }
    for fan in [&ada, &ada, &bo] {
        remind(fan, &id).await;
    }
    call(&bo, "DELETE", &id).await.is(204);
    for (fan, is_set) in [(&ada, true), (&bo, false), (&cy, false)] {
        assert_eq!(call(fan, "GET", &id).await.is(200)["is_set"], is_set);
    }
    call(&world.shopper(), "POST", &id)
        .await
        .refused(400, "invalid_request");
    assert_eq!(world.sql_number("SELECT COUNT(*) FROM mails").await, 0);

    start_in(&world, &id, 600).await;
    let mail = world
        .mailbox()
        .wait_for("ada@example.com", "Opening soon: Boots")
        .await;
    assert_has(&mail.text, &["(UTC)", "in about", &format!("/sales/{id}")]);
    start_in(&world, &id, -1).await;
    world
        .mailbox()
        .wait_for("ada@example.com", "Open now: Boots")
        .await;
    bo.call_origin(&format!("POST /sales/{id}/reminder"))
        .await
        .refused(409, "wrong_state");
    until_quiet(&world).await;
    assert_eq!(world.mailbox().count().await, 2);
}

#[tokio::test]
async fn one_click_ends_all_of_an_addresss_reminders_and_a_sale_takes_only_so_many() {
    let world = world(1, &[("REMINDERS_PER_SALE", "2")]).await;
    let [ada, bo, cy] = ["ada", "bo", "cy"].map(|name| fan(&world, name));
    let mut ids = Vec::new();
    for title in ["Sent", "Queued", "Later"] {
        let id = world.create(upcoming(title)).await;
        remind(&ada, &id).await;
        ids.push(id);
    }
    remind(&bo, &ids[1]).await;
    start_in(&world, &ids[0], 600).await;
    let mail = world.mailbox().wait_for("ada@example.com", "Sent").await;
    let link = mail.link("/unsubscribe/");
    assert_eq!(mail.header("list-unsubscribe"), format!("<{link}>"));
    assert_eq!(
        mail.header("list-unsubscribe-post"),
        "List-Unsubscribe=One-Click"
    );
    assert_has(&mail.html, &[link]);

    world.mailbox().refuse(451, 100).await;
    start_in(&world, &ids[1], 600).await;
    let queued = "SELECT COUNT(*) FROM mails WHERE state = 'pending' AND attempts > 0";
    until("both wait", async || world.sql_number(queued).await == 2).await;
    cy.call_origin(&format!("POST /sales/{}/reminder", ids[1]))
        .await
        .refused(503, "busy");
    remind(&bo, &ids[1]).await;

    let path = link.strip_prefix(world.env.get("EDGE_URL")).unwrap();
    Answer::of(world.navigation(&format!("GET {path}"))).await;
    let forged = format!("POST {}{}", &path[..path.len() - 32], "0".repeat(32));
    world.edge(&forged).await.refused(404, "not_found");
    assert_eq!(call(&ada, "GET", &ids[2]).await.is(200)["is_set"], true);
    for _ in 0..2 {
        let click = || world.request("EDGE_URL", &format!("POST {path}"));
        insist(|| Answer::of(click().form(&[("List-Unsubscribe", "One-Click")])))
            .await
            .is(200);
    }
    assert_eq!(call(&ada, "GET", &ids[2]).await.is(200)["is_set"], false);
    until("hers is dropped", async || {
        mails(&world, "dropped").await.len() == 1
    })
    .await;
    world.mailbox().set_faults(json!({})).await;
    world.mailbox().wait_for("bo@example.com", "Queued").await;
    assert_eq!(
        subjects(&world, "ada@example.com").await,
        ["Opening soon: Sent"]
    );
}
