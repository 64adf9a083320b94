//! Products: what a catalogue may be, whose limit a basket meets, and what shoppers are shown.

use doorbuster_shared::draw::{Beacon, Prizes};
use doorbuster_shared::input::{from_json, to_json};
use doorbuster_shared::order::Line;
use doorbuster_shared::problem::Problem;
use doorbuster_shared::product::{Options, Product};
use doorbuster_shared::ranking::EntryList;
use doorbuster_shared::sale::Sale;
use doorbuster_shared::sale_input::NewSale;
use doorbuster_shared::snapshot::Snapshot;
use doorbuster_shared::summary::{LightSnapshot, SaleSummary};
use doorbuster_shared::timestamp::Timestamp;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

/// 4 for each buyer: 2 of the product `ab`, whose items are `a` and `b`, and 1 of `a`. There is one
/// `b`. `c` is in no product.
fn request() -> Value {
    json!({
        "id": "s", "title": "Drop", "currency": "EUR", "limit_per_buyer": 4,
        "starts_at": "2030-01-01T00:00:00Z", "ends_at": "2030-01-02T00:00:00Z",
        "products": [{"id": "ab", "name": "Hoodie", "limit_per_buyer": 2}],
        "items": [
            {
                "sku": "a", "name": "A", "price": 1, "stock": 9, "limit_per_buyer": 1,
                "product": "ab", "options": {"Size": "S"},
            },
            {
                "sku": "b", "name": "B", "price": 1, "stock": 1,
                "product": "ab", "options": {"Size": "M"},
            },
            {"sku": "c", "name": "C", "price": 1, "stock": 9},
        ],
    })
}

/// `request`, with a field set. `path` is a JSON pointer.
fn with(mut request: Value, path: &str, value: Value) -> Value {
    let (parent, field) = path.rsplit_once('/').unwrap();
    request.pointer_mut(parent).unwrap()[field] = value;
    request
}

fn create(request: &Value) -> Result<Sale, Problem> {
    let new: NewSale = from_json(to_json(request).as_bytes())?;
    let (id, terms, items) = new.into_parts(2)?;
    Ok(Sale::new(id, terms, items, Timestamp::default()))
}

/// From text such as `a2 b1`.
fn lines(text: &str) -> Vec<Line> {
    let line = |word: &str| Line {
        sku: word[..1].parse().unwrap(),
        quantity: word[1..].parse().unwrap(),
    };
    text.split_whitespace().map(line).collect()
}

#[test]
fn a_bad_catalogue_is_refused_by_its_field() {
    let url = "https://shop.example/a";
    let product = |id: &str| json!({"id": id, "name": "P"});
    let products = |count: usize, description: &str| -> Value {
        let one = |n: usize| json!({"id": n.to_string(), "name": "P", "description": description});
        let mut all: Vec<_> = (1..count).map(one).collect();
        all.push(product("ab"));
        all.into()
    };
    let options: serde_json::Map<_, _> = (0..11).map(|n| (n.to_string(), json!("x"))).collect();
    let link = json!({"label": "Terms", "url": url});
    for (path, value, begins) in [
        ("/products", json!([]), "items[0].product: "),
        ("/products", products(2, ""), "products[0]: no item"),
        ("/products", products(501, ""), "products: must hold"),
        (
            "/products",
            products(120, &"x".repeat(9_000)),
            "products: with the items'",
        ),
        (
            "/products",
            json!([product("ab"), product("ab")]),
            "products[1].id: ",
        ),
        ("/products/0/limit", json!(1), "products[0].limit: unknown"),
        (
            "/products/0/images",
            json!(vec![url; 21]),
            "products[0].images: ",
        ),
        (
            "/products/0/images",
            json!(["javascript:1"]),
            "products[0].images[0]: ",
        ),
        ("/items/1/options/Size", json!("S"), "items[1].options: "),
        ("/items/1/options/Size", json!(9), "items[1].options.Size: "),
        ("/items/1/options", json!(options), "items[1].options: must"),
        ("/links", json!(vec![link; 11]), "links: "),
        ("/links", json!([{"label": "Terms"}]), "links[0]: missing"),
        ("/price_note", json!(" "), "price_note: "),
    ] {
        let detail = create(&with(request(), path, value)).unwrap_err().detail;
        assert!(detail.starts_with(begins), "{path}: {detail}");
    }
}

#[test]
fn options_keep_their_order_and_name_each_once() {
    let text = r#"{"Size":"M","Colour":"Black"}"#;
    assert_eq!(
        to_json(&from_json::<Options>(text.as_bytes()).unwrap()),
        text
    );
    let twice = from_json::<Options>(br#"{"Size":"M","Size":"L"}"#);
    assert!(twice.unwrap_err().detail.contains("appears twice"));
}

#[test]
fn a_product_from_a_newer_origin_may_have_more_fields() {
    let product: Product = from_json(br#"{"id": "a", "name": "A", "video": 1}"#).unwrap();
    assert_eq!(product.name.as_str(), "A");
}

#[test]
fn a_refusal_names_the_narrowest_limit_and_comes_before_a_shortage() {
    let said = |checked: Result<(), Problem>| {
        let Err(Problem { code, extra, .. }) = checked else {
            return "yes".to_owned();
        };
        match (extra.limit, extra.product, extra.sku) {
            (Some(limit), None, None) => format!("{limit} in the sale"),
            (Some(limit), Some(product), None) => format!("{limit} of product {product}"),
            (Some(limit), None, Some(sku)) => format!("{limit} of item {sku}"),
            _ => code.as_str().into(),
        }
    };
    let sale = create(&request()).unwrap();
    let snapshot = Snapshot::new(&sale, Vec::new());
    for (asked, owned, expected) in [
        ("a1 b1 c2", "", "yes"),
        ("c1", "b3", "yes"),
        ("a2 b1", "", "1 of item a"),
        ("a1", "b2", "2 of product ab"),
        ("a1 b2", "", "2 of product ab"),
        ("a1", "b2 c2", "2 of product ab"),
        ("a1 c4", "", "4 in the sale"),
        ("b2", "", "sold_out"),
        ("b3 z1", "", "invalid_request"),
    ] {
        let found = sale.check_units(&lines(asked), &lines(owned));
        assert_eq!(said(found), expected, "{asked} with {owned}");
        if owned.is_empty() {
            assert_eq!(said(snapshot.check_units(&lines(asked))), expected);
        }
    }
}

#[test]
fn a_summary_has_the_sales_picture_or_else_a_products_or_else_an_items() {
    let mut request = request();
    let pictures = |request: &Value| {
        let sale = create(request).unwrap();
        let snapshot = Snapshot::new(&sale, Vec::new());
        let now = Timestamp::default();
        let summaries = [
            SaleSummary::of(&snapshot, now),
            LightSnapshot::new(&sale).summary_at(now),
            LightSnapshot::from(snapshot).summary_at(now),
        ];
        json!(summaries.map(|summary| summary.image_url))
    };
    assert_eq!(pictures(&request), json!([null, null, null]));
    for (path, value, shown) in [
        ("/items/2/image_url", json!("http://item"), "http://item"),
        ("/products/0/images", json!(["http://one"]), "http://one"),
        ("/image_url", json!("http://sale"), "http://sale"),
    ] {
        request = with(request, path, value);
        assert_eq!(pictures(&request), json!([shown, shown, shown]));
    }
}

#[test]
fn a_draw_hashes_its_products_limits_and_no_entry_wins_past_one() {
    let prizes: Prizes = serde_json::from_value(json!({
        "sale": "s", "closes_at": "1970-01-01T00:00:01Z", "limit_per_buyer": 9,
        "items": [{"sku": "a"}, {"sku": "b"}, {"sku": "c"}],
        "products": [{"id": "ab", "limit_per_buyer": 2, "skus": ["a", "b"]}],
    }))
    .unwrap();
    let commitment = "00".into();
    let mut list = EntryList::new(prizes, "ff", &Beacon::Seed { commitment });
    let head = "doorbuster-draw-1\nsale\ts\nkey\tff\ncloses\t1000\nbeacon\tseed\t00\nlimit\t9\n\
                item\ta\t-\t-\nitem\tb\t-\t-\nitem\tc\t-\t-\nproduct\tab\t2\ta\tb\n";
    assert_eq!(list.hash(), const_hex::encode(Sha256::digest(head)));

    let entries = [("a1 b1 c3", true), ("a2 b1", false), ("b3", false)];
    for (number, (wanted, _)) in (0..).zip(entries) {
        list.push([number; 16], &lines(wanted), false).unwrap();
    }
    let mut ranking = list.rank(&[0; 32]);
    ranking.sort_by_key(|ranked| ranked.index);
    let wins: Vec<_> = ranking.iter().map(|ranked| ranked.has_won).collect();
    assert_eq!(wins, entries.map(|(_, wins)| wins));
}
