//! The edge's part in paying at Stripe, in front of a scripted origin.

use doorbuster_shared::forward::{self, BUYER_HEADER};
use doorbuster_shared::{ids::OrderId, visit::Language};
use harness::{Answer, World, now};
use serde_json::json;

use super::scripted::{Origin, body, edge_before, header, problem};

fn signature(seconds_ago: i64) -> String {
    format!(
        "t={},v1={},v0=x",
        now().seconds() - seconds_ago,
        "a".repeat(64)
    )
}

async fn report(world: &World, address: &str, signature: &str, body: impl Into<Vec<u8>>) -> Answer {
    let request = world.request("EDGE_URL", "POST /hooks/stripe");
    let request = request.header("stripe-signature", signature);
    Answer::of(
        request
            .header("cf-connecting-ip", address)
            .body(body.into()),
    )
    .await
}

#[tokio::test]
async fn a_buyer_with_no_address_has_a_visit_only_at_the_checkout() {
    let origin = Origin::start(&[]).await;
    origin.answers("/orders/", 200, json!({"url": "https://pay.example"}));
    let world = edge_before(&[&origin], &[]).await;
    let order = format!("/orders/{}", OrderId::new(now(), [1; 10]));
    let checkout = format!("POST /api{order}/checkout");
    let shopper = world.shopper();
    world.edge(&checkout).await.refused(401, "unauthorized");
    let foreign = shopper
        .request(&checkout)
        .header("origin", "https://a.example");
    Answer::of(foreign).await.refused(403, "forbidden");

    let own = shopper.request(&checkout).header("accept-language", "ja");
    assert_eq!(Answer::of(own).await.is(200)["url"], "https://pay.example");
    shopper.call(&format!("GET /api{order}")).await.is(200);
    let language_in = |request: &String| {
        let buyer = forward::decode_buyer(header(request, BUYER_HEADER).as_bytes());
        buyer.unwrap().visit.map(|visit| visit.language)
    };
    let languages: Vec<_> = origin.heard(&order).iter().map(language_in).collect();
    assert_eq!(languages, [Some(Language::Japanese), None]);

    // Stripe sends the shopper back here, perhaps to a browser with no session.
    Answer::of(world.navigation(&format!("GET {order}?from=stripe")))
        .await
        .is(200);
}

#[tokio::test]
async fn a_report_goes_on_byte_for_byte_unless_it_cannot_be_stripes() {
    let origin = Origin::start(&[]).await;
    origin.answers("/hooks/stripe", 200, json!({}));
    let world = edge_before(&[&origin], &[]).await;
    let too_long = format!("{},{}", signature(0), "x".repeat(1_024));
    let unsigned = format!("t={},v1=", now().seconds());
    for bad in [
        "",
        &unsigned,
        &signature(3_600),
        &signature(-3_600),
        &too_long,
    ] {
        report(&world, "192.0.2.1", bad, "{}")
            .await
            .invalid("Stripe-Signature");
    }
    let good = signature(5);
    report(&world, "192.0.2.1", &good, [0xff])
        .await
        .invalid("UTF-8");
    assert_eq!(origin.heard(""), [""; 0]);

    let text = format!(
        "\u{feff}{{ \"b\": 1.0,\r\n  \"a\": \"{}\" }}\n",
        "é😀".repeat(2_000)
    );
    report(&world, "192.0.2.1", &good, &*text).await.is(200);
    let heard = &origin.heard("POST /hooks/stripe")[0];
    assert_eq!(
        [header(heard, "stripe-signature"), body(heard)],
        [good, text]
    );
}

#[tokio::test]
async fn only_reports_that_the_origin_refuses_are_throttled() {
    let origin = Origin::start(&[]).await;
    let world = edge_before(&[&origin], &[("ADDRESS_LIMIT", "5")]).await;
    let status_from = async |address| report(&world, address, &signature(0), "{}").await.status;
    origin.answers("/hooks/stripe", 400, problem(400, "invalid_request"));
    let mut false_reports = 0;
    while status_from("192.0.2.2").await == 400 {
        false_reports += 1;
        assert!(false_reports < 1_000);
    }
    assert_eq!(origin.heard("").len(), false_reports);

    origin.answers("/hooks/stripe", 200, json!({}));
    for _ in 0..120 {
        assert_eq!(status_from("192.0.2.1").await, 200);
    }
}
