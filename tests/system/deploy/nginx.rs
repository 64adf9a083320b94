//! The edge in workerd behind nginx, from the shipped files. Only ports and paths are changed.

use std::collections::BTreeSet;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};

use futures_util::future::join_all;
use harness::api::insist;
use harness::{Answer, Api, PATIENCE, World, blocking, eventually, sale, shopper::lines, until};
use reqwest::{Certificate, Client, redirect::Policy};
use serde_json::json;
use xtask::server::{Probe, Server};
use xtask::{debian, env::Env, ports, root, servers};

use super::shipped;
use crate::cli::Cli;
use crate::edge::scripted::Origin;
use crate::stock::count;

const WORKERS: [&str; 4] = ["8801", "8802", "8803", "8804"];

/// The systemd unit's own command.
pub fn workerd(world: &World, name: &str, port: u16, env: &Env) -> Server {
    let unit = shipped("doorbuster-edge@.service");
    let line = unit
        .lines()
        .find_map(|line| line.strip_prefix("ExecStart="))
        .unwrap();
    let fill = |word: &str| {
        word.replace("%i", &port.to_string())
            .replace("/opt/doorbuster", root().to_str().unwrap())
    };
    let mut words = line.split(' ').map(fill);
    let mut server = Server::new(
        name,
        &world.folder,
        words.next().unwrap(),
        port,
        Probe::Accepts,
    )
    .arguments(words);
    server.env = servers::edge_env(env);
    server
}

struct Front {
    world: World,
    authority: Certificate,
    http_port: u16,
}

impl Front {
    async fn start(settings: &[(&str, &str)]) -> Self {
        let mut world = World::with_stores().await.set(settings);
        let certificates = world.certificates();
        world.add(world.origin_server("origin-0", &world.env)).await;
        let [http_port, https_port] = [(); 2].map(|()| ports::free().unwrap());
        world
            .env
            .set("EDGE_URL", format!("https://127.0.0.1:{https_port}"));
        let folder = world.folder.display().to_string();
        let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|kind| format!("{kind}_temp_path temp;"));
        let mut changes: Vec<(String, String)> = [
            // As root, nginx would run its workers as a user who cannot read the checkout.
            (
                "user www-data;",
                if xtask::is_root() { "user root;" } else { "" }.into(),
            ),
            (
                "worker_processes auto;",
                "worker_processes 2; daemon off;".into(),
            ),
            ("\nhttp {", format!("\nhttp {{ {}", temporary.concat())),
            ("/run/nginx.pid", format!("{folder}/nginx-master")),
            ("/var/log/nginx", folder.clone()),
            (
                "/etc/doorbuster/fullchain.pem",
                certificates.certificate.display().to_string(),
            ),
            (
                "/etc/doorbuster/privkey.pem",
                certificates.key.display().to_string(),
            ),
            ("/opt/doorbuster/", format!("{}/", root().display())),
            ("listen 80;", format!("listen 127.0.0.1:{http_port};")),
            ("listen [::]:80;", format!("listen 127.0.0.2:{http_port};")),
            ("listen 443 ", format!("listen 127.0.0.1:{https_port} ")),
            (
                "listen [::]:443 ",
                format!("listen 127.0.0.2:{https_port} "),
            ),
        ]
        .map(|(old, new)| (old.into(), new))
        .into();
        for name in WORKERS {
            let port = ports::free().unwrap();
            world
                .add(workerd(&world, name, port, &world.origin(0).env))
                .await;
            changes.push((
                format!("server 127.0.0.1:{name} "),
                format!("server 127.0.0.1:{port} "),
            ));
        }
        let config = changes
            .iter()
            .fold(shipped("nginx.conf"), |text, (old, new)| {
                assert!(text.contains(old), "nginx.conf has no {old}");
                text.replace(old, new)
            });
        assert_eq!(
            config.matches(" listen ").count(),
            config.matches(" listen 127.").count()
        );
        std::fs::write(world.folder.join("nginx.conf"), config).unwrap();

        let unpacked = blocking(|| debian::unpack(&["nginx-light", "nginx"])).await;
        let nginx = Server::new(
            "nginx",
            &world.folder,
            unpacked.join("usr/sbin/nginx"),
            https_port,
            Probe::Accepts,
        );
        let mut nginx = nginx.arguments(["-e", "stderr", "-c", "nginx.conf", "-p", &folder]);
        nginx
            .env
            .0
            .insert("LD_LIBRARY_PATH".into(), debian::libraries(&unpacked));
        world.add(nginx).await;
        world.api = world.origin(0);
        let authority =
            Certificate::from_pem(&std::fs::read(certificates.authority).unwrap()).unwrap();
        Self {
            world,
            authority,
            http_port,
        }
    }

    /// Calls over TLS from the loopback address `127.0.1.host`.
    fn at(&self, host: u8) -> Api {
        let client = Client::builder()
            .no_proxy()
            .redirect(Policy::none())
            .timeout(PATIENCE);
        let client = client
            .tls_certs_only([self.authority.clone()])
            .local_address(Some(Ipv4Addr::new(127, 0, 1, host).into()));
        Api {
            env: self.world.api.env.clone(),
            client: client.build().unwrap(),
        }
    }

    /// The access log, once it has these words this many times.
    async fn log_with(&self, words: &str, times: usize) -> String {
        let read = || std::fs::read_to_string(self.world.folder.join("access.log")).ok();
        eventually("nginx has written its log", async || {
            read().filter(|log| log.matches(words).count() >= times)
        })
        .await
    }
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    entries
        .flat_map(|path| {
            if path.is_dir() {
                files_under(&path)
            } else {
                vec![path]
            }
        })
        .collect()
}

#[tokio::test]
async fn buyers_are_spread_over_the_processes_and_go_on_buying_when_one_stops() {
    let front = Front::start(&[]).await;
    let world = &front.world;
    let api = front.at(1);
    let id = api.create(sale(100, json!({}))).await;
    let shoppers: Vec<_> = (1..=24).map(|host| front.at(host).shopper()).collect();
    // Each process learns of the sale by itself.
    let link = async |shopper: &harness::Shopper| {
        eventually("there is a link", async || {
            insist(|| shopper.ask(&id, "a:1")).await.body["url"]
                .as_str()
                .map(String::from)
        })
        .await
    };
    let links = join_all(shoppers.iter().map(link)).await;
    let log = front.log_with("/links 201", shoppers.len()).await;
    let served = |name: &&str| {
        log.matches(&format!("\"127.0.0.1:{}\"", world.server(name).port()))
            .count()
    };
    let used: BTreeSet<_> = WORKERS
        .into_iter()
        .filter(|name| served(name) > 0)
        .collect();
    assert!(used.len() > 1, "{log}");

    world.kill(used.first().unwrap()).await;
    for (shopper, link) in shoppers.iter().zip(&links) {
        let first = shopper.send(link).await;
        assert!(
            !first
                .body
                .to_string()
                .contains("the edge cannot be reached"),
            "{}",
            first.body
        );
        assert_eq!(insist(|| shopper.send(link)).await.outcome(), "held");
    }
    assert_eq!(world.counts(&id).await, [100, 24, 0, 76]);
    let log = front.log_with("POST /buy/", 2 * links.len()).await;
    assert!(links.iter().all(|link| !log.contains(link)));

    for name in WORKERS {
        world.kill(name).await;
    }
    let away = api.edge("GET /api/time").await;
    assert_eq!(away.header("retry-after"), "1");
    away.refused(503, "busy");
    let page = Answer::of(api.navigation("GET /")).await;
    assert_eq!(page.header("content-type"), "text/html; charset=utf-8");
    assert!(page.is(503).to_string().contains("tries again by itself"));
    world.revive(WORKERS[0]).await;
    until("nginx uses it again", async || {
        api.edge("GET /api/time").await.status == 200
    })
    .await;
}

#[tokio::test]
async fn a_client_cannot_choose_its_address_and_the_doctor_is_content() {
    let front = Front::start(&[("ADDRESS_LIMIT", "5")]).await;
    let claim = |api: &Api, address: String| {
        let request = api
            .request("EDGE_URL", "GET /api/orders")
            .header("x-forwarded-for", &address);
        Answer::of(request.header("cf-connecting-ip", address))
    };
    let liar = front.at(1);
    let answers = join_all((0..30).map(|host| claim(&liar, format!("192.0.2.{host}")))).await;
    // The window slides, so a slow machine lets a few more through.
    assert!(count(&answers, "rate_limited") >= 20, "{answers:?}");
    for host in 2..=9 {
        claim(&front.at(host), "127.0.1.1".into())
            .await
            .refused(401, "unauthorized");
    }
    Cli::of(&front.world).until_healthy().await;
}

#[tokio::test]
async fn the_site_is_whole_over_https() {
    let front = Front::start(&[]).await;
    let api = front.at(1);
    let public = root().join("edge/public");
    let page = api.edge("GET /sales/any").await;
    assert!(
        page.header("content-security-policy")
            .contains("default-src 'none'")
    );
    assert_eq!(
        page.is(200),
        std::fs::read_to_string(public.join("index.html")).unwrap()
    );
    for file in files_under(&public.join("static")) {
        let answer = api
            .edge(&format!(
                "GET /{}",
                file.strip_prefix(&public).unwrap().display()
            ))
            .await;
        let kind = file
            .extension()
            .unwrap()
            .to_str()
            .unwrap()
            .replace("jpg", "jpeg")
            .replace("map", "json");
        let kind = if kind == "js" { "javascript" } else { &kind };
        assert!(
            answer.header("content-type").contains(&format!("/{kind}")),
            "{file:?}: {:?}",
            answer.headers
        );
        assert_eq!(answer.status, 200);
        crate::edge::assert_static_headers(&answer);
    }
    assert_eq!(api.edge("GET /static/none.js").await.status, 404);
    let plain = Answer::of(
        api.client
            .get(format!("http://127.0.0.1:{}/orders?a=1", front.http_port)),
    )
    .await;
    assert_eq!(
        (plain.status, plain.header("location")),
        (308, "https://127.0.0.1/orders?a=1")
    );

    let id = api.create(sale(1, json!({}))).await;
    let shopper = api.shopper();
    let log_in = api
        .request("EDGE_URL", "POST /session")
        .header("x-forwarded-proto", "http");
    let session = Answer::of(log_in.form(&[("token", &shopper.token)])).await;
    let (cookie, attributes) = session.header("set-cookie").split_once(';').unwrap();
    assert!(attributes.contains("Secure"), "{attributes}");
    let ask_from = async |site: &str| {
        let request = api
            .request("EDGE_URL", &format!("POST /api/sales/{id}/links"))
            .header("cookie", cookie);
        Answer::of(
            request
                .header("origin", site)
                .json(&json!({"lines": lines("a:1")})),
        )
        .await
    };
    let site = api.env.get("EDGE_URL");
    insist(|| ask_from(site)).await.is(201);
    ask_from(&site.replace("https:", "http:"))
        .await
        .refused(403, "forbidden");

    shopper
        .send(&format!("/buy/{}", "a".repeat(11_995)))
        .await
        .refused(403, "invalid_link");
    let large = api
        .request("EDGE_URL", "POST /session")
        .body(vec![b'a'; 64 * 1024 + 1]);
    let large = Answer::of(large).await;
    assert_eq!(large.header("cache-control"), "no-store");
    large.refused(413, "too_large");
}

#[tokio::test]
async fn the_log_has_no_secret_from_a_mail_and_a_client_cannot_choose_a_mails_site() {
    let origin = Origin::start(&[]).await;
    origin.has_mail(&[]);
    origin.answers("/login/email", 202, json!({}));
    origin.answers("/unsubscribe/", 200, json!({}));
    let mut front = Front::start(&[]).await;
    let api = front.at(1);
    let restart = async |world: &mut World, edge_url: &str| {
        for name in WORKERS {
            let mut server = world.server(name).clone();
            server.env.set("ORIGIN_URL", &origin.url);
            server.env.set("EDGE_URL", edge_url);
            world.add(server).await;
        }
    };
    // nginx may rest a process that has just been restarted.
    let ask = async || {
        let request = api.request("EDGE_URL", "POST /api/login/email");
        let request = request.header("host", "other.example");
        let answer = Answer::of(request.json(&json!({"email": "ada@example.com"}))).await;
        (answer.status != 503).then_some(answer)
    };

    restart(&mut front.world, "").await;
    let refusal = eventually("the edge answers", ask).await;
    let problem = refusal.refused(500, "internal");
    assert!(problem.to_string().contains("DOORBUSTER_EDGE_URL"));
    restart(&mut front.world, "https://sale.shop.example").await;
    eventually("the edge answers", ask).await.is(202);
    let [order] = &origin.heard("POST /login/email")[..] else {
        panic!("only the second request is passed on");
    };
    assert!(order.contains(r#""site":"https://sale.shop.example""#));

    api.edge("GET /login?code=hidden").await.is(200);
    api.edge("GET /login/oidc/callback?code=hidden")
        .await
        .is(404);
    api.edge("GET /unsubscribe/hidden").await.is(200);
    api.edge("POST /unsubscribe/hidden").await.is(200);
    let log = front.log_with(" /unsubscribe/", 2).await;
    assert!(!log.contains("hidden"), "{log}");
}
