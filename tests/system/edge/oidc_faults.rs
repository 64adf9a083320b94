//! Signing in at a provider that errs, lies or hangs: `provider.js`.

use futures_util::future::join_all;
use harness::{Answer, World, eventually, merged, now};
use reqwest::Url;
use serde_json::{Value, json};
use xtask::server::{Probe, Server};
use xtask::{ports, root, servers};

use super::browser::{Browser, parameter};
use super::scripted::{Origin, deploy, with_edge};

const START: &str = "/login/oidc?next=/orders";
const UNAVAILABLE: &str = "/login?next=%2Forders&failed=unavailable";
const DISCOVERY: &str = "/.well-known/openid-configuration";

struct Stage(World);

impl Stage {
    async fn start() -> Self {
        let port = ports::free().unwrap();
        let mut world = World::empty().set(&[
            ("OIDC_ISSUER", &servers::loopback(port)),
            ("OIDC_CLIENT_ID", "shop"),
            ("OIDC_CLIENT_SECRET", "a+b"),
        ]);
        let script = root().join("tests/system/edge/provider.js");
        let provider = Server::new("oidc", &world.folder, "node", port, Probe::Http("/script"));
        world
            .add(provider.arguments([script]).arguments([port.to_string()]))
            .await;
        Self(with_edge(world, &[&Origin::start(&[]).await]).await)
    }

    async fn script(&self, changes: Value) -> Value {
        let request = self.0.request("OIDC_ISSUER", "PUT /script");
        Answer::of(request.json(&changes)).await.is(200)
    }

    /// Changes the script, and a setting, so that the edge forgets what it knew of the provider.
    async fn begin_anew(&self, changes: Value) {
        let sound = json!({"discovery": {}, "failing": {}, "heard": []});
        self.script(merged(sound, changes)).await;
        let name = format!("Provider {}", fastrand::u64(..));
        deploy(&self.0, json!({"DOORBUSTER_OIDC_NAME": name})).await;
    }

    async fn heard(&self, path: &str) -> Vec<Value> {
        let script = self.script(json!({})).await;
        let heard = script["heard"].as_array().unwrap().iter();
        heard.filter(|it| it["path"] == path).cloned().collect()
    }

    /// Signs in with a good token, after `code` has changed it. It gives who that makes, or `None`
    /// if the shopper is told that the provider is unavailable.
    async fn sign_in(&self, code: Value) -> Option<Value> {
        let mut browser = Browser::new(&self.0);
        let provider = browser.step(START).await;
        if provider == UNAVAILABLE {
            return None;
        }
        let claims = json!({
            "iss": self.0.env.get("OIDC_ISSUER"), "aud": "shop", "sub": "ada",
            "exp": now().seconds() + 600, "nonce": parameter(&provider, "nonce"),
        });
        let claims = merged(claims, code.get("claims").cloned().unwrap_or(json!({})));
        let mut callback = Url::parse(&parameter(&provider, "redirect_uri").unwrap()).unwrap();
        callback
            .query_pairs_mut()
            .append_pair("state", &parameter(&provider, "state").unwrap())
            .extend_pairs(code["sent_back_by"].as_str().map(|issuer| ("iss", issuer)))
            .append_pair(
                "code",
                &merged(code.clone(), json!({"claims": claims})).to_string(),
            );

        let landing = browser.step(callback.as_str()).await;
        let me = browser.me().await;
        assert_eq!(landing, if me.is_some() { "/orders" } else { UNAVAILABLE });
        me
    }
}

#[tokio::test]
async fn every_public_key_algorithm_works_and_a_crowd_costs_one_discovery() {
    let stage = Stage::start().await;
    let rsa = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512"].map(|alg| (alg, "rsa"));
    let curves = [
        ("ES256", "P-256"),
        ("ES384", "P-384"),
        ("ES512", "P-521"),
        ("EdDSA", "Ed25519"),
    ];
    let codes = rsa.iter().chain(&curves).flat_map(|(alg, key)| {
        [
            json!({"alg": alg, "key": key}),
            json!({"alg": alg, "key": key, "kid": null}),
        ]
    });
    let signs_in =
        async |code: Value| assert!(stage.sign_in(code.clone()).await.is_some(), "{code}");
    join_all(codes.map(signs_in)).await;
    assert_eq!(stage.heard(DISCOVERY).await.len(), 1);
    assert_eq!(stage.heard("/keys").await.len(), 1);
}

#[tokio::test]
async fn a_token_that_is_wrong_in_any_way_signs_nobody_in_and_the_log_says_how() {
    let stage = Stage::start().await;
    for (code, words) in [
        (json!({"claims": {"nonce": "other"}}), "wrong nonce"),
        (json!({"claims": {"nonce": null}}), "wrong nonce"),
        (json!({"claims": {"aud": "other"}}), "wrong aud"),
        (
            json!({"claims": {"aud": ["shop", "other"], "azp": "other"}}),
            "wrong azp",
        ),
        (
            json!({"claims": {"iss": "https://id.example"}}),
            "wrong iss",
        ),
        (
            json!({"claims": {"exp": now().seconds() - 120}}),
            "wrong exp",
        ),
        (json!({"claims": {"sub": ""}}), "wrong sub"),
        (json!({"key": "later", "kid": "rsa"}), "not signed by a key"),
        (json!({"key": "later"}), "not signed by a key"),
        (json!({"alg": "none"}), "the alg \"none\""),
        (json!({"alg": "HS256"}), "the alg \"HS256\""),
        (json!({"userinfo": {"sub": "bob"}}), "another person"),
        (
            json!({"sent_back_by": "https://id.example"}),
            "without its `iss`",
        ),
    ] {
        assert_eq!(stage.sign_in(code.clone()).await, None, "{code}");
        let is_logged = async || stage.0.server("edge").log().contains(words).then_some(());
        eventually(words, is_logged).await;
    }
    let shared = json!({"claims": {"aud": ["other", "shop"], "azp": "shop"}});
    assert!(stage.sign_in(shared).await.is_some());
}

#[tokio::test]
async fn a_new_key_is_fetched_and_a_withdrawn_one_goes_with_that() {
    let stage = Stage::start().await;
    assert!(stage.sign_in(json!({})).await.is_some());
    stage.script(json!({"published": ["later"]})).await;
    eventually("the new key works", async || {
        stage.sign_in(json!({"key": "later"})).await
    })
    .await;
    assert_eq!(stage.heard("/keys").await.len(), 2);
    assert_eq!(stage.sign_in(json!({})).await, None);
}

#[tokio::test]
async fn a_provider_that_fails_or_hangs_at_any_step_leads_to_the_sign_in_page() {
    let stage = Stage::start().await;
    for path in [DISCOVERY, "/keys", "/token", "/userinfo"] {
        for status in [503, 0] {
            stage.begin_anew(json!({"failing": {path: status}})).await;
            assert_eq!(stage.sign_in(json!({})).await, None, "{path} {status}");
        }
    }
    stage.begin_anew(json!({"failing": {DISCOVERY: 503}})).await;
    assert_eq!(stage.sign_in(json!({})).await, None);
    stage.script(json!({"failing": {}})).await;
    eventually("it is back", async || stage.sign_in(json!({})).await).await;

    // With the address in the token, userinfo had only a name to add.
    stage.script(json!({"failing": {"/userinfo": 503}})).await;
    let claims = json!({"email": "Ada@example.com", "email_verified": true});
    let me = stage.sign_in(json!({"claims": claims})).await.unwrap();
    assert_eq!(me["email"], "ada@example.com");
}

#[tokio::test]
async fn the_discovery_document_is_checked_and_obeyed() {
    let stage = Stage::start().await;
    assert!(stage.sign_in(json!({})).await.is_some());
    // `shop:a%2Bb`
    assert_eq!(
        stage.heard("/token").await[0]["authorization"],
        "Basic c2hvcDphJTJCYg=="
    );

    let only_post = json!({"token_endpoint_auth_methods_supported": ["client_secret_post"]});
    stage.begin_anew(json!({"discovery": only_post})).await;
    assert!(stage.sign_in(json!({})).await.is_some());
    let request = &stage.heard("/token").await[0];
    assert_eq!(request["authorization"], Value::Null);
    assert!(
        request["body"]
            .as_str()
            .unwrap()
            .ends_with("&client_id=shop&client_secret=a%2Bb")
    );

    let with_slash = format!("{}/", stage.0.env.get("OIDC_ISSUER"));
    stage
        .begin_anew(json!({"discovery": {"issuer": with_slash}}))
        .await;
    assert!(
        stage
            .sign_in(json!({"claims": {"iss": with_slash}}))
            .await
            .is_some()
    );
    assert_eq!(stage.sign_in(json!({})).await, None);

    for discovery in [
        json!({"issuer": "https://id.example"}),
        json!({"authorization_response_iss_parameter_supported": true}),
    ] {
        stage.begin_anew(json!({"discovery": discovery})).await;
        assert_eq!(stage.sign_in(json!({})).await, None, "{discovery}");
        assert_eq!(stage.heard("/token").await.len(), 0);
    }
}

#[tokio::test]
async fn groups_carry_over_as_far_as_a_cookie_holds_them() {
    let stage = Stage::start().await;
    let userinfo = json!({"sub": "ada", "groups": ["members"]});
    let me = stage.sign_in(json!({"userinfo": userinfo})).await.unwrap();
    assert_eq!(me["groups"], json!(["members"]));

    let groups: Vec<_> = (0..120).map(|number| format!("{number:036}")).collect();
    let claims = json!({"name": "😀".repeat(300), "groups": groups});
    let me = stage.sign_in(json!({"claims": claims})).await.unwrap();
    let kept = me["groups"].as_array().unwrap();
    assert!((30..120).contains(&kept.len()));
    assert_eq!(kept[..], groups[..kept.len()]);
}

#[tokio::test]
async fn one_address_cannot_flood_the_provider() {
    let stage = Stage::start().await;
    deploy(&stage.0, json!({"ADDRESS_LIMITER": 3})).await;
    let outcomes = join_all((0..10).map(|_| stage.sign_in(json!({})))).await;
    assert_eq!(outcomes.iter().flatten().count(), 3);
    assert_eq!(stage.heard("/token").await.len(), 3);
}
