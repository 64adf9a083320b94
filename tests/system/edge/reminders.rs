//! The edge's part in reminders, in front of a scripted origin.

use doorbuster_shared::forward::{self, BUYER_HEADER};
use doorbuster_shared::{jwt::Session, secret::Key};
use harness::{Answer, Shopper, World, in_seconds, merged, now};
use serde_json::{Value, json};

use super::scripted::{Origin, body, edge_before, header, snapshot};

fn sale_with(id: &str, changes: Value) -> Value {
    let mut snapshot = snapshot(id, 1, 1);
    snapshot["sale"] = merged(snapshot["sale"].take(), changes);
    snapshot
}

fn fan(world: &World, groups: &[&str]) -> Shopper {
    let mut fan = world.shopper();
    fan.buyer.email = "ada@example.com".parse().ok();
    let session = Session {
        buyer: fan.buyer.clone(),
        expires_at: now().plus_seconds(3_600),
        groups: groups.iter().map(|group| group.to_string()).collect(),
    };
    fan.token = session.sign(&Key::new(world.env.get("BUYER_SECRET").as_bytes()));
    fan
}

#[tokio::test]
async fn only_a_buyer_who_can_be_reminded_reaches_the_origin() {
    let origin = Origin::start(&[
        sale_with("closed", json!({"invited_group": "members"})),
        sale_with(
            "early",
            json!({"invited_group": "members", "public_from": in_seconds(600)}),
        ),
        sale_with("open", json!({})),
        sale_with("soon", json!({"starts_at": in_seconds(600)})),
    ])
    .await;
    let world = edge_before(&[&origin], &[]).await;
    let remind = async |shopper: &Shopper, method: &str, id: &str| {
        shopper
            .call(&format!("{method} /api/sales/{id}/reminder"))
            .await
    };
    remind(&fan(&world, &[]), "POST", "soon")
        .await
        .refused(404, "not_found");
    origin.has_mail(&["closed", "early", "open", "soon"]);
    harness::until("the edge knows of mail", async || {
        world.edge("GET /api/shop").await.is(200)["sign_in"]["email"] == true
    })
    .await;

    for method in ["GET", "POST", "DELETE"] {
        let stranger = world
            .edge(&format!("{method} /api/sales/soon/reminder"))
            .await;
        stranger.refused(401, "unauthorized");
        remind(&world.shopper(), method, "soon")
            .await
            .invalid("email");
        let public = fan(&world, &[]);
        remind(&public, method, "none")
            .await
            .refused(404, "not_found");
        remind(&public, method, "open")
            .await
            .refused(409, "wrong_state");
        remind(&public, method, "closed")
            .await
            .refused(403, "not_invited");
        let member = fan(&world, &["members"]);
        remind(&member, method, "early")
            .await
            .refused(409, "wrong_state");
    }
    assert_eq!(origin.heard("/reminder"), [""; 0]);

    for (method, id, status) in [
        ("POST", "early", 201),
        ("GET", "soon", 200),
        ("DELETE", "soon", 204),
    ] {
        origin.answers("/sales/", status, json!({"is_set": true}));
        remind(&fan(&world, &[]), method, id).await.is(status);
        let heard = &origin.heard(&format!("{method} /sales/{id}/reminder"))[0];
        let buyer = forward::decode_buyer(header(heard, BUYER_HEADER).as_bytes()).unwrap();
        assert_eq!(
            buyer.visit.unwrap().site.as_str(),
            world.env.get("EDGE_URL")
        );
    }
    let other_method = world.edge("PUT /api/sales/soon/reminder").await;
    assert_eq!(
        other_method.header("allow"),
        "GET, HEAD, POST, DELETE, OPTIONS"
    );
}

#[tokio::test]
async fn any_site_can_unsubscribe_in_one_click_and_a_get_changes_nothing() {
    let origin = Origin::start(&[]).await;
    origin.answers("/unsubscribe/", 200, json!({}));
    let world = edge_before(&[&origin], &[]).await;
    let page = Answer::of(world.navigation("GET /unsubscribe/a_B.1-")).await;
    assert_eq!(
        (page.status, page.header("referrer-policy")),
        (200, "strict-origin")
    );
    for token in ["", "a%20b", &"a".repeat(257)] {
        world
            .edge(&format!("POST /unsubscribe/{token}"))
            .await
            .refused(404, "not_found");
    }
    assert_eq!(origin.heard(""), [""; 0]);

    let click = world.request("EDGE_URL", "POST /unsubscribe/a_B.1-");
    let click = click.header("origin", "https://webmail.example");
    Answer::of(click.form(&[("List-Unsubscribe", "One-Click")]))
        .await
        .is(200);
    let heard = &origin.heard("POST /unsubscribe/a_B.1- ")[0];
    assert_eq!([header(heard, BUYER_HEADER), body(heard)], ["", ""]);
}
