//! Signing in at a real provider, `oidc-provider`.

use doorbuster_shared::reference::{Action, Cause, Verified};
use doorbuster_shared::secret::Keyring;
use harness::{Shopper, World, now, sale, time};
use serde_json::{Value, json};

use super::browser::{Browser, parameter};
use super::scripted::{Origin, deploy, with_edge};
use crate::{cli::Cli, deploy::nginx};

const START: &str = "/login/oidc?next=/sales/a%3Fsize%3D41";
const NEXT: &str = "/sales/a?size=41";
const EXPIRED: &str = "/login?next=%2Fsales%2Fa%3Fsize%3D41&failed=expired";

/// The provider, and an edge whose origin has nothing to say.
async fn world_with(settings: &[(&str, &str)]) -> (World, Origin) {
    let origin = Origin::start(&[]).await;
    let world = World::empty().set(settings).with_oidc().await;
    (with_edge(world, &[&origin]).await, origin)
}

/// Goes through the provider's pages, as `login` if it asks, and gives the way back to the edge.
async fn at_provider(browser: &mut Browser, address: &str, login: &str) -> String {
    let mut url = reqwest::Url::parse(address).unwrap();
    while url.path() != "/login/oidc/callback" {
        let mut answer = browser.get(url.as_str()).await;
        if let (200, Some(page)) = (answer.status, answer.body.as_str()) {
            let (action, mut fields) = form_in(page);
            if page.contains("name=\"login\"") {
                fields.extend([("login", login), ("password", "any")]);
            }
            answer = browser
                .submit(url.join(action).unwrap().as_str(), &fields)
                .await;
        }
        assert!(matches!(answer.status, 302 | 303), "{url}: {answer:?}");
        url = url.join(answer.header("location")).unwrap();
    }
    url.into()
}

/// The action of a page's one form, and its hidden fields.
fn form_in(page: &str) -> (&str, Vec<(&str, &str)>) {
    fn attribute<'a>(html: &'a str, name: &str) -> &'a str {
        let (_, rest) = html.split_once(&format!(" {name}=\"")).unwrap();
        rest.split('"').next().unwrap()
    }
    let hidden = page.split("<input type=\"hidden\"").skip(1);
    let fields = hidden.map(|input| (attribute(input, "name"), attribute(input, "value")));
    (attribute(page, "action"), fields.collect())
}

async fn sign_in(browser: &mut Browser, login: &str) -> Value {
    let provider = browser.step(START).await;
    let callback = at_provider(browser, &provider, login).await;
    assert_eq!(browser.step(&callback).await, NEXT);
    browser.me().await.unwrap()
}

#[tokio::test]
async fn a_shopper_signs_in_while_the_origin_is_stopped_and_buys_once_it_is_back() {
    let world = World::with_stores().await.with_oidc().await;
    let world = world.serving(1).await;
    let id = world.create(sale(1, json!({}))).await;
    world.kill("origin-0").await;

    let shop = world.edge("GET /api/shop").await.is(200);
    let issuer = world.env.get("OIDC_ISSUER");
    assert_eq!(shop["sign_in"]["provider"], issuer.replace("http://", ""));
    world.edge("GET /login").await.is(200);
    let mut browser = Browser::new(&world);
    let me = sign_in(&mut browser, "alice").await;
    assert_eq!([&me["name"], &me["email"]], ["Alice", "alice@example.com"]);

    world.revive("origin-0").await;
    let alice = Shopper {
        token: browser.cookies[&("/".into(), "doorbuster_session".into())].clone(),
        ..world.shopper()
    };
    let order = alice.win(&id).await;
    assert_eq!(world.order(&order).await["buyer"], me["buyer"]);
}

#[tokio::test]
async fn the_origin_hears_nothing_and_only_a_verified_address_is_kept() {
    for claims in ["token", "userinfo"] {
        let settings = [
            ("OIDC_CLAIMS", claims),
            ("LOGOUT_URL", "https://shop.example/out"),
        ];
        let (world, origin) = world_with(&settings).await;
        world.edge("GET /login").await.is(200);
        let alice = sign_in(&mut Browser::new(&world), "alice").await;
        assert_eq!(
            [&alice["name"], &alice["email"]],
            ["Alice", "alice@example.com"]
        );
        let days = time(&alice["expires_at"]).ms_since(now()) as f64 / 86_400_000.0;
        assert!((29.9..=30.0).contains(&days), "{days}");
        assert_eq!(alice["logout_url"], Value::Null);

        let other = sign_in(&mut Browser::new(&world), "unverified").await;
        assert_eq!(other["email"], Value::Null);
        assert_ne!(other["buyer"], alice["buyer"]);
        assert_eq!(origin.heard(""), [""; 0]);
    }
}

#[tokio::test]
async fn an_id_outlasts_new_secrets_and_is_no_other_sources() {
    let (world, _origin) = world_with(&[]).await;
    let id_at =
        async |world: &World| sign_in(&mut Browser::new(world), "alice").await["buyer"].take();
    let id = id_at(&world).await;
    let hash = id.as_str().unwrap().strip_prefix("oidc_").unwrap();
    assert_eq!(hash.len(), 32);
    let shops = Shopper::new(&world, "alice").call("GET /api/me").await;
    assert_ne!(shops.is(200)["buyer"], id);
    assert_ne!(id_at(&world_with(&[]).await.0).await, id);

    let changes = json!({
        "DOORBUSTER_BUYER_SECRET": "another secret, of 32 bytes or more",
        "DOORBUSTER_OIDC_ISSUER": format!("{}/", world.env.get("OIDC_ISSUER")),
    });
    deploy(&world, changes).await;
    assert_eq!(id_at(&world).await, id);
    deploy(
        &world,
        json!({"DOORBUSTER_ID_SALT": "a salt, which has 32 bytes or more"}),
    )
    .await;
    assert_ne!(id_at(&world).await, id);
}

#[tokio::test]
async fn a_callback_works_once_and_only_in_the_browser_that_left() {
    let (world, _origin) = world_with(&[]).await;
    let mut browser = Browser::new(&world);
    let provider = browser.step(START).await;
    let callback = at_provider(&mut browser, &provider, "alice").await;

    let mut victim = Browser::new(&world);
    victim.step(START).await;
    assert_eq!(victim.step(&callback).await, EXPIRED);
    assert_eq!(victim.me().await, None);
    let state = parameter(&callback, "state").unwrap();
    let altered = callback.replace(&state, &state.replace('.', "A."));
    assert_eq!(browser.step(&altered).await, EXPIRED);

    let mut copy = browser.clone();
    assert_eq!(browser.step(&callback).await, NEXT);
    assert!(
        browser
            .cookies
            .keys()
            .all(|(path, _)| path != "/login/oidc")
    );
    assert_eq!(copy.step(&callback).await, EXPIRED);
    assert_eq!(copy.me().await, None);

    // Back, or a reload.
    let me = browser.me().await.unwrap();
    assert_eq!(browser.step(&callback).await, NEXT);
    assert_eq!(browser.me().await.unwrap(), me);
}

#[tokio::test]
async fn two_tabs_both_sign_in_and_many_leave_few_cookies() {
    let (world, _origin) = world_with(&[]).await;
    let mut browser = Browser::new(&world);
    for _ in 0..20 {
        browser.step(START).await;
    }
    let first = browser.step("/login/oidc?next=/orders").await;
    let second = browser.step("/login/oidc").await;
    assert_eq!(browser.cookies.len(), 8);
    let first = at_provider(&mut browser, &first, "alice").await;
    let second = at_provider(&mut browser, &second, "alice").await;
    for (callback, next) in [(second, "/"), (first, "/orders")] {
        let answer = browser.get(&callback).await;
        assert_eq!(answer.header("location"), next);
        assert!(
            answer
                .header("set-cookie")
                .starts_with("doorbuster_session=e")
        );
    }
}

#[tokio::test]
async fn after_log_out_the_provider_asks_who_is_there() {
    let (world, _origin) = world_with(&[]).await;
    let mut browser = Browser::new(&world);
    let forgotten_tab = browser.step(START).await;
    assert_eq!(sign_in(&mut browser, "alice").await["name"], "Alice");
    // The provider remembers her, and asks nothing.
    assert_eq!(sign_in(&mut browser, "bob").await["name"], "Alice");

    browser.log_out().await;
    let callback = at_provider(&mut browser, &forgotten_tab, "bob").await;
    assert_eq!(browser.step(&callback).await, EXPIRED);
    assert_eq!(browser.me().await, None);
    assert_eq!(sign_in(&mut browser, "bob").await["name"], "Bob");
    assert_eq!(parameter(&browser.step(START).await, "prompt"), None);
}

#[tokio::test]
async fn next_stays_on_the_site_and_a_shopper_may_decline() {
    let (world, _origin) = world_with(&[]).await;
    for next in [
        "https://a.example",
        "//a.example",
        "/%5Ca.example",
        "/%09/a.example",
    ] {
        let answer = world.edge(&format!("GET /login/oidc?next={next}")).await;
        answer.invalid("next");
    }
    let mut browser = Browser::new(&world);
    // The second part is `//a.example`.
    let made_up = "/login/oidc/callback?code=x&state=x.Ly9hLmV4YW1wbGU";
    assert_eq!(
        browser.step(made_up).await,
        "/login?next=%2F&failed=expired"
    );

    let provider = browser.step(START).await;
    let page = browser.step(&provider).await;
    let issuer = world.env.get("OIDC_ISSUER");
    let declined = browser.step(&format!("{issuer}{page}/abort")).await;
    let callback = browser.step(&declined).await;
    assert_eq!(
        browser.step(&callback).await,
        EXPIRED.replace("expired", "denied")
    );
    let reference = browser.reference.as_ref().unwrap();
    let keys = Keyring::new(world.env.get("LINK_SECRET"), None);
    let refusal = Verified::read(reference, &keys).unwrap().refusal;
    assert_eq!(refusal.action, Action::ProviderSignIn);
    assert_eq!(refusal.cause, Cause::ProviderDenied);
}

#[tokio::test]
async fn the_doctor_tries_the_provider_and_the_clients_secret() {
    let world = World::with_stores().await.with_oidc().await;
    let mut world = world.serving(1).await;
    let check_with = async |world: &mut World, changes: &[(&str, &str)]| {
        let mut env = world.api.env.as_ref().clone();
        changes
            .iter()
            .for_each(|(name, value)| env.set(name, value));
        let mut edge = nginx::workerd(world, "edge", world.server("edge").port(), &env);
        edge.env = env;
        world.add(edge).await;
        let ran = Cli::of(world).run("doctor --json").await;
        let report: Value = serde_json::from_str(&ran.stdout).unwrap();
        let mut checks = report["checks"].as_array().unwrap().iter();
        checks.find(|check| check["name"] == "oidc").cloned()
    };
    let redirect_uri = format!("{}/login/oidc/callback", world.env.get("EDGE_URL"));
    let wrong_issuer = format!("{}/other", world.env.get("OIDC_ISSUER"));
    for (change, status, words) in [
        (
            ("ID_SALT", "a salt, which has 32 bytes or more"),
            "ok",
            "accepts the edge",
        ),
        (("ID_SALT", ""), "warning", "DOORBUSTER_ID_SALT"),
        (("OIDC_CLIENT_SECRET", "wrong"), "failed", "invalid_client"),
        (("OIDC_CLIENT_ID", "wrong"), "failed", "invalid_client"),
        (("OIDC_ISSUER", &wrong_issuer), "failed", "answered 404"),
    ] {
        let check = check_with(&mut world, &[change]).await.unwrap();
        assert_eq!(check["status"], status, "{check}");
        let text = check.to_string();
        assert!(
            text.contains(words) && text.contains(&redirect_uri),
            "{check}"
        );
    }

    world.kill("oidc").await;
    let check = check_with(&mut world, &[]).await.unwrap();
    assert!(check.to_string().contains("cannot be reached"), "{check}");
    let unset = ["OIDC_ISSUER", "OIDC_CLIENT_ID", "OIDC_CLIENT_SECRET"].map(|name| (name, ""));
    assert_eq!(check_with(&mut world, &unset).await, None);
    world
        .edge("GET /login/oidc")
        .await
        .refused(404, "not_found");
}
