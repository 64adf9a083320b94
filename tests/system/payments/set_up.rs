//! Keys, terms that could never be paid, and what the doctor says of both.

use harness::api::insist;
use harness::{World, item, merged, sale};
use serde_json::{Value, json};

use super::{id, page, press_pay, stripe_sale, world};
use crate::cli::{Cli, assert_has_row};

/// The doctor's lines about Stripe, each as its status and its words.
async fn findings(cli: &Cli) -> String {
    let report: Value = serde_json::from_str(&cli.run("doctor --json").await.stdout).unwrap();
    let checks = report["checks"].as_array().unwrap().iter();
    let about_stripe = checks.filter(|it| it["name"].as_str().unwrap().starts_with("stripe"));
    let line = |it: &Value| format!("{}: {}\n", it["status"], it["detail"]).replace('"', "");
    about_stripe.map(line).collect()
}

#[track_caller]
fn assert_says(findings: &str, words: &str) {
    assert!(findings.contains(words), "no {words} in\n{findings}");
}

#[tokio::test]
async fn a_test_sale_never_uses_a_live_key() {
    let live = [("STRIPE_KEY", "sk_live_only_the_stand_in_knows_it")];
    let world = World::with_stores()
        .await
        .set(&live)
        .with_stripe()
        .await
        .serving(1)
        .await;
    let rehearsal = stripe_sale(1, json!({"test": true}));
    world
        .admin_with("POST /admin/sales", rehearsal)
        .await
        .invalid("never uses a live key");
    let by_shop = world.create(sale(1, json!({"test": true}))).await;
    let patch = format!("PATCH /admin/sales/{by_shop}");
    world
        .admin_with(&patch, json!({"checkout": "stripe"}))
        .await
        .invalid("never uses a live key");

    // One that was made while the key was a test key.
    world
        .sql("UPDATE sales SET terms = JSON_SET(terms, '$.checkout', 'stripe'), version = version + 1")
        .await;
    let shopper = world.shopper();
    let order = shopper.win(&by_shop).await;
    let problem = insist(|| press_pay(&shopper, &order))
        .await
        .refused(409, "wrong_state");
    assert_says(&problem.to_string(), "DOORBUSTER_STRIPE_TEST_KEY");
    assert_eq!(world.stripe().requests().await, [] as [Value; 0]);
    assert_says(
        &findings(&Cli::of(&world)).await,
        "failed: there is no test key",
    );
}

#[tokio::test]
async fn beside_a_live_key_a_test_sale_uses_the_test_key() {
    let world = World::with_stores().await.with_stripe().await;
    // The stand-in knows only the test key.
    let test_key = world.env.get("STRIPE_KEY").to_owned();
    let keys = [
        ("STRIPE_KEY", "sk_live_unknown"),
        ("STRIPE_TEST_KEY", &test_key),
    ];
    let world = world.set(&keys).serving(1).await;
    let shopper = world.shopper();
    let rehearsal = world.create(stripe_sale(1, json!({"test": true}))).await;
    page(&shopper, &shopper.win(&rehearsal).await).await;

    let real = world.create(stripe_sale(1, json!({}))).await;
    let order = shopper.win(&real).await;
    press_pay(&shopper, &order).await.refused(503, "busy");
    assert!(world.stripe().sessions_of(id(&order)).await.is_empty());
    let findings = findings(&Cli::of(&world)).await;
    assert_says(&findings, "failed: the live key cannot be used");
    assert_says(&findings, "ok: Stripe accepts the test key");
}

#[tokio::test]
async fn the_doctor_tries_the_key_the_endpoint_and_the_way_in() {
    let world = world(1).await;
    let cli = Cli::of(&world);
    let healthy = findings(&cli).await;
    assert_eq!(healthy.matches("ok: ").count(), 3, "{healthy}");
    assert_eq!(healthy.lines().count(), 3, "{healthy}");

    let other_secret = cli.with("STRIPE_WEBHOOK_SECRET", "whsec_not_the_origins");
    assert_says(
        &findings(&other_secret).await,
        "failed: a report under the webhook secret is not taken",
    );
    world
        .stripe()
        .report_to("http://127.0.0.1:1/elsewhere")
        .await;
    assert_says(
        &findings(&cli).await,
        "warning: Stripe sends no test reports",
    );
    world.create(stripe_sale(1, json!({}))).await;
    assert_says(&findings(&cli).await, "warning: there is only a test key");
    assert_says(
        &findings(&cli.with("STRIPE_KEY", "")).await,
        "failed: no key is set",
    );

    for (name, value, words) in [
        ("STRIPE_KEY", "pk_test_1", "not the publishable one"),
        ("STRIPE_TEST_KEY", "sk_live_1", "must not be a live key"),
        (
            "STRIPE_WEBHOOK_SECRET",
            "",
            "DOORBUSTER_STRIPE_WEBHOOK_SECRET is not set",
        ),
    ] {
        assert_says(&cli.with(name, value).run("doctor").await.stdout, words);
    }
}

#[tokio::test]
async fn terms_that_stripe_would_refuse_are_refused_before_the_sale() {
    let world = world(1).await;
    let rates = |count| vec![json!({"name": "Post", "price": 1}); count];
    for (terms, words) in [
        (
            json!({"shipping": {"countries": ["UK"]}}),
            "the United Kingdom is GB",
        ),
        (json!({"shipping": {"countries": []}}), "shipping.countries"),
        (
            json!({"shipping": {"countries": ["DE"], "rates": rates(6)}}),
            "at most 5",
        ),
        (
            json!({"shipping": {"countries": ["DE"], "rate": rates(1)}}),
            "rate",
        ),
        (json!({"currency": "MGA"}), "decimal places"),
        (
            json!({"checkout": "shop", "automatic_tax": true}),
            "needs the checkout",
        ),
        (json!({"checkout": "paypal"}), "checkout"),
        (json!({"limit_by": ["card", "card"]}), "twice"),
    ] {
        world
            .admin_with("POST /admin/sales", stripe_sale(1, terms))
            .await
            .invalid(words);
    }

    // Every country in the SDK's types is taken, and the stand-in holds the page against them.
    let types = xtask::root().join("node_modules/stripe/cjs/resources/Checkout/Sessions.d.ts");
    let types = std::fs::read_to_string(types).unwrap();
    let union = types
        .lines()
        .rfind(|line| line.contains("type AllowedCountry ="))
        .unwrap();
    let countries: Vec<_> = union.split('\'').skip(1).step_by(2).collect();
    assert!(countries.len() > 200);
    let shipping = json!({"shipping": {"countries": countries, "rates": rates(5)}});
    let sale = world.create(stripe_sale(1, shipping)).await;
    let shopper = world.shopper();
    page(&shopper, &shopper.win(&sale).await).await;
    let patch = format!("PATCH /admin/sales/{sale}");
    let by_shop = json!({"checkout": "shop", "shipping": null});
    world
        .admin_with(&patch, by_shop)
        .await
        .refused(409, "wrong_state");

    // What only Stripe can know is said to the shopper, who keeps the hold.
    let cheap = json!({"items": [merged(item("a", 1), json!({"price": 1}))]});
    let order = shopper
        .win(&world.create(stripe_sale(1, cheap)).await)
        .await;
    let problem = insist(|| press_pay(&shopper, &order))
        .await
        .refused(409, "wrong_state");
    assert_says(&problem.to_string(), "Stripe refuses this order");
}

#[tokio::test]
async fn a_sale_file_states_the_checkout_as_people_write_it() {
    let world = World::start().await;
    let cli = Cli::of(&world);
    let frame = r#"
        id = "drop"
        title = "Drop"
        currency = "EUR"
        starts_at = 2030-01-01T10:00:00Z
        ends_at = 2030-01-01T12:00:00Z
        checkout = "stripe"
        limit_by = ["email", "card"]
        [shipping]
        countries = ["de", "AT"]
        rates = [{ name = "Post", price = "4,90" }]
    "#;
    cli.write("drop.toml", frame);
    cli.write("items.csv", "sku,name,price,stock\na,A,10.00,1\n");
    let shown = cli.text("sale create drop.toml --items items.csv").await;
    for row in [
        "Checkout stripe",
        "Limit by email, card",
        "Ships to DE, AT",
        "Shipping rate Post: 4.90",
    ] {
        assert_has_row(&shown, row);
    }
    let copy = cli
        .json("sale copy drop copy --starts-at 2031-01-01T10:00:00Z")
        .await;
    assert_eq!(copy["shipping"]["rates"][0]["price"], 490);

    cli.json("sale edit drop --limit-by address,card --automatic-tax true")
        .await;
    assert_eq!(
        world.sale("drop").await["limit_by"],
        json!(["address", "card"])
    );
    cli.json(
        "sale edit drop --checkout none --automatic-tax false --clear shipping --clear limit_by",
    )
    .await;
    let edited = world.sale("drop").await;
    assert_eq!(
        json!([edited["checkout"], edited["shipping"], edited["limit_by"]]),
        json!(["none", null, []])
    );
}
