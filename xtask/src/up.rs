//! `./dev up` and `./dev down`: the stack in `.dev/`.

use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Result, ensure};
use doorbuster_shared::{sale_input::NewSale, timestamp::Timestamp};
use serde_json::json;
use xtask::builds::{self, Origin};
use xtask::server::{http, wait_until};
use xtask::stack::{Part, Stack};
use xtask::{env::Env, process::Process, root, servers, step};

const MONTH: u32 = 30 * 86_400;
/// Where the files in `examples/sales` expect the example shop.
const SHOP_IN_EXAMPLES: &str = "http://127.0.0.1:8790";

fn folder() -> PathBuf {
    root().join(".dev")
}

/// The settings in `.dev/env`, under any that the caller has exported. Where the servers are is the
/// file's alone.
pub fn stack() -> Result<Stack> {
    let mut stack = Stack::open(&folder())?;
    let places = [
        "_PORT",
        "_EDGE_URL",
        "_ADMIN_URL",
        "_ORIGIN_URL",
        "_SHOP_URL",
        "_MAILBOX_URL",
        "_REDIS_URL",
        "_DATABASE_URL",
    ];
    stack.env.0.extend(
        Env::inherited()
            .0
            .into_iter()
            .filter(|(key, _)| !places.iter().any(|place| key.ends_with(place))),
    );
    Ok(stack)
}

pub fn up(is_release: bool) -> Result<()> {
    let inherited = Env::inherited();
    let wanted = Stack::set_up(&folder(), |key| {
        Ok(Some(inherited.get(key).to_owned()).filter(|port| !port.is_empty()))
    })?
    .with_services()?;
    if Stack::open(&folder()).is_ok_and(|running| running.env != wanted.env) {
        down()?;
    }
    // Before the build, which can take minutes.
    wanted.check_ports(Part::all())?;
    wanted.save()?;
    let stack = stack()?;
    // This is what a plain `npx wrangler dev` reads.
    servers::edge_env(&stack.env).save(&root().join(".dev.vars"))?;

    if builds::all(is_release, &stack.origin_binary())? == Origin::Replaced {
        stack.process(Part::Origin).stop()?;
    }
    for &part in Part::all() {
        if part == Part::Stripe && stack.env.get("STRIPE_KEY").is_empty() {
            continue;
        }
        step(&format!("Starting {}", part.name()));
        stack.server(part)?.start()?;
    }
    load_demo_sales(&stack)?;

    let env = &stack.env;
    println!("\nDoorbuster is up.\n");
    println!("  Sales         {}", env.get("EDGE_URL"));
    println!(
        "  Example shop  {}  (phone 5550000001, password doorbuster)",
        env.get("SHOP_URL")
    );
    println!(
        "  Console       {}/console/  (its key is DOORBUSTER_ADMIN_KEY in .dev/env)",
        env.get("ADMIN_URL")
    );
    println!(
        "  Mailbox       {}  (every mail lands here)",
        env.get("MAILBOX_URL")
    );
    println!(
        "  Payments      {}  (a stand-in for Stripe: no real money)",
        servers::loopback(env.port("STRIPE")?)
    );
    println!("\nTry `./dev doorbuster rush`. Logs are in .dev/logs. `./dev down` stops it all.");
    Ok(())
}

pub fn down() -> Result<()> {
    Part::all()
        .iter()
        .rev()
        .try_for_each(|part| Process::new(&folder(), part.name()).stop())
}

/// Makes the demo sales, unless they are there from an earlier run.
fn load_demo_sales(stack: &Stack) -> Result<()> {
    let env = &stack.env;
    let now =
        Timestamp::from_ms(SystemTime::now().duration_since(UNIX_EPOCH)?.as_secs() as i64 * 1_000);
    let size = |size: u32| {
        json!({
            "sku": format!("runner-{size}"), "name": format!("Size {size}"),
            "price": 9900, "list_price": 14900, "stock": 20,
        })
    };
    let runner = json!({
        "id": "runner-drop", "title": "The Runner, limited edition",
        "starts_at": now.plus_seconds(90), "show_winners": true, "waitlist": true,
        "description": "One hundred pairs, one for each buyer.",
        "items": (40..45).map(size).collect::<Vec<_>>(),
    });
    let coffee = json!({
        "id": "coffee-week", "title": "Coffee week", "starts_at": now, "limit_per_buyer": 5,
        "description": "Up to five for each buyer, and only one grinder.",
        "items": [
            {
                "sku": "grinder", "name": "Hand grinder",
                "price": 3900, "list_price": 7900, "stock": 25, "limit_per_buyer": 1,
            },
            {
                "sku": "beans", "name": "Espresso beans, 500 g",
                "price": 890, "list_price": 1390, "stock": null,
            },
        ],
    });
    let lamp = json!({
        "id": "lamp-draw", "title": "The Arc lamp, by draw", "mode": "draw", "starts_at": now,
        "description":
            "Three lamps. Enter at any time before the close: everyone has the same chance.",
        "items": [
            {"sku": "lamp", "name": "Arc lamp", "price": 12900, "list_price": 24900, "stock": 3},
        ],
    });
    for (mut sale, picture, seconds) in [
        (runner, "runner", MONTH),
        (coffee, "coffee", MONTH),
        (lamp, "lamp", 600),
    ] {
        sale["currency"] = json!("EUR");
        sale["ends_at"] = json!(now.plus_seconds(seconds));
        sale["image_url"] = json!(format!("{}/{picture}.svg", env.get("SHOP_URL")));
        sale["checkout_url"] = json!(format!("{}/checkout", env.get("SHOP_URL")));
        create_sale(env, &sale.to_string())?;
    }
    let clothing = "low-tide.toml --items low-tide.csv --limit-per-product 1";
    create_sale(env, &example_sale(stack, clothing, now)?)?;
    // There is time to log in and wait before this one starts.
    let start = now.plus_seconds(180);
    create_sale(env, &example_sale(stack, "first-light.toml", start)?)?;
    // Whoever has turned Stripe off, or put in a live key, gets no sale that uses it.
    if env.get("STRIPE_KEY").contains("_test_") {
        create_sale(env, &example_sale(stack, "night-market.toml", now)?)?;
    }

    let lists_sales = || {
        http()
            .get(format!("{}/api/sales", env.get("EDGE_URL")))
            .call()
            .is_ok_and(|answer| answer.status() == 200)
    };
    ensure!(
        wait_until(Duration::from_secs(10), lists_sales),
        "the edge cannot reach the origin; see .dev/logs/edge.log"
    );
    Ok(())
}

/// A sale in `examples/sales` as JSON, moved to `start` and to this stack's shop. `arguments` are
/// for `doorbuster sale create`.
fn example_sale(stack: &Stack, arguments: &str, start: Timestamp) -> Result<String> {
    let mut command = Command::new(stack.origin_binary());
    command
        .current_dir(root().join("examples/sales"))
        .args(["sale", "create"])
        .args(arguments.split(' '))
        .args(["--dry-run", "--json"]);
    let output = stack.env.apply(&mut command).output()?;
    ensure!(
        output.status.success(),
        "cannot read the demo sale {arguments}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    let text = String::from_utf8(output.stdout)?;
    let text = text.replace(SHOP_IN_EXAMPLES, stack.env.get("SHOP_URL"));
    let mut sale: NewSale = serde_json::from_str(&text)?;
    sale.starts_at = start;
    sale.ends_at = start.plus_seconds(MONTH);
    Ok(serde_json::to_string(&sale)?)
}

/// A sale that exists already is left as it is.
fn create_sale(env: &Env, sale: &str) -> Result<()> {
    let request = http().post(format!("{}/admin/sales", env.get("ADMIN_URL")));
    let mut answer = request
        .header("authorization", format!("Bearer {}", env.get("ADMIN_KEY")))
        .send(sale)?;
    ensure!(
        matches!(answer.status().as_u16(), 201 | 409),
        "cannot load a demo sale: {}",
        answer.body_mut().read_to_string()?
    );
    Ok(())
}
