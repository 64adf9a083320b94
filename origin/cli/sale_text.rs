//! A sale as people read it: a row of the list, or all of it.

use doorbuster::{export::major_units, spreadsheet::printed_id};
use doorbuster_shared::checkout::{CheckoutKind, Country, ShippingRate};
use doorbuster_shared::draw::{Beacon, Mode, Phase};
use doorbuster_shared::ids::SaleId;
use doorbuster_shared::product::Product;
use doorbuster_shared::sale::{Item, Status, Terms};
use doorbuster_shared::values::{Description, Name, WebUrl};

use super::output::{self, or_blank, time};
use super::room;
use super::views::{self, Draw, Sale, Word};

pub type Field = (&'static str, Option<String>);

pub const HEADER: [&str; 11] = [
    "ID",
    "MODE",
    "STATUS",
    "STARTS",
    "ENDS",
    ">HELD",
    ">SOLD",
    ">AVAILABLE",
    ">ENTRIES",
    ">WAITING",
    "TITLE",
];

pub fn status(sale: &Sale) -> String {
    let is_undecided = sale
        .draw
        .as_ref()
        .is_some_and(|draw| draw.phase != Phase::Decided);
    let mut text = sale.status.to_string();
    if sale.terms.draft {
        text.push_str(", draft");
    }
    if sale.paused && sale.status == Status::Upcoming {
        text.push_str(", paused");
    }
    if is_undecided && sale.status == Status::Ended {
        text.push_str(", not yet drawn");
    }
    if sale.settled_at.is_some() {
        text.push_str(", settled");
    }
    text
}

pub fn units(count: Option<u64>) -> String {
    count.map_or("unlimited".into(), |count| count.to_string())
}

/// Blank for a sale that takes no entries.
fn of_entries(sale: &Sale, count: u64) -> Option<String> {
    (sale.mode == Mode::Draw || sale.terms.waitlist || sale.entries > 0).then(|| count.to_string())
}

pub fn row(sale: Sale) -> [String; 11] {
    let sum = |count: fn(&Item) -> Option<u64>| units(sale.items.iter().map(count).sum());
    [
        sale.id.to_string(),
        sale.mode.to_string(),
        status(&sale),
        time(sale.terms.starts_at),
        time(sale.terms.ends_at),
        sum(|item| Some(item.held)),
        sum(|item| Some(item.sold)),
        sum(|item| item.available),
        or_blank(of_entries(&sale, sale.entries)),
        or_blank(of_entries(&sale, sale.waiting)),
        format!(
            "{}{}",
            sale.terms.title,
            if sale.terms.test { " (test)" } else { "" }
        ),
    ]
}

pub fn describe(sale: Sale) -> String {
    let mut progress = vec![
        (
            "Blocked buyers",
            (sale.blocked_count > 0).then(|| sale.blocked_count.to_string()),
        ),
        ("Entries", of_entries(&sale, sale.entries)),
        ("Waiting", of_entries(&sale, sale.waiting)),
    ];
    progress.extend(sale.draw.iter().flat_map(draw_fields));
    describe_parts(
        &sale.id,
        status(&sale),
        &sale.mode,
        &sale.terms,
        &sale.items,
        progress,
    )
}

fn draw_fields(draw: &Draw) -> [Field; 7] {
    let chance = match &draw.beacon {
        views::Beacon::Known(Beacon::Drand { round, .. }) => format!("drand round {round}"),
        views::Beacon::Known(Beacon::Seed { commitment }) => {
            format!("the origin's seed, whose SHA-256 is {commitment}")
        }
        views::Beacon::Unknown { kind } => kind.clone(),
    };
    [
        ("Draw", Some(draw.phase.to_string())),
        ("Drawn from", Some(chance)),
        draw.decided_at
            .map_or(("Draws at", Some(time(draw.draws_at))), |at| {
                ("Decided at", Some(time(at)))
            }),
        ("List hash", draw.list_hash.clone()),
        (
            "Frozen late",
            draw.frozen_late
                .then(|| "yes: the result could be known before the list was fixed".into()),
        ),
        ("Winners", draw.decided_at.map(|_| draw.winners.to_string())),
        ("Waitlist", draw.waitlist_closed.then(|| "closed".into())),
    ]
}

/// `progress` is what only a sale that exists has.
pub fn describe_parts(
    id: &SaleId,
    status: String,
    mode: &Word<Mode>,
    terms: &Terms,
    items: &[Item],
    progress: Vec<Field>,
) -> String {
    let stated = [
        ("Sale", Some(id.to_string())),
        ("Title", Some(terms.title.to_string())),
        (
            "Description",
            terms.description.as_ref().map(Description::to_string),
        ),
        ("Status", Some(status)),
        ("Mode", (*mode != Mode::FirstCome).then(|| mode.to_string())),
        ("Test", terms.test.then(|| "yes".into())),
        ("Draft", terms.draft.then(|| "yes".into())),
        ("Listed", (!terms.listed).then(|| "no".into())),
        ("Starts", Some(time(terms.starts_at))),
        ("Ends", Some(time(terms.ends_at))),
        (
            "Invited group",
            terms.invited_group.as_ref().map(|group| group.to_string()),
        ),
        ("Public from", terms.public_from.map(time)),
        ("Turnstile", terms.turnstile.then(|| "yes".into())),
        (
            "Waitlist",
            terms
                .waitlist
                .then(|| format!("up to {}", terms.waitlist_size)),
        ),
        ("Currency", Some(terms.currency.to_string())),
        ("Price note", terms.price_note.as_ref().map(Name::to_string)),
        ("Limit per buyer", Some(terms.limit_per_buyer.to_string())),
        (
            "Pay within",
            Some(format!("{} s", terms.pay_within_seconds)),
        ),
        (
            "Cooldown",
            terms.cooldown_seconds.map(|seconds| format!("{seconds} s")),
        ),
        (
            "Expected buyers",
            terms.expected_buyers.map(|count| count.to_string()),
        ),
        ("Shows winners", terms.show_winners.then(|| "yes".into())),
        (
            "Shards",
            (terms.shards.get() > 1).then(|| terms.shards.to_string()),
        ),
        ("Image", terms.image_url.as_ref().map(WebUrl::to_string)),
    ];
    let of_room = (*mode == Mode::WaitingRoom).then(|| room::fields(terms));
    let links = terms.links.iter();
    let links = links.map(|link| ("Link", Some(format!("{}: {}", link.label, link.url))));
    let mut parts = vec![output::fields(
        stated
            .into_iter()
            .chain(of_room.into_iter().flatten())
            .chain(checkout_fields(terms))
            .chain(links)
            .chain(progress),
    )];
    if !terms.products.is_empty() {
        parts.push(product_table(&terms.products, items));
    }
    parts.push(item_table(items, terms));
    parts.join("\n\n")
}

fn checkout_fields(terms: &Terms) -> Vec<Field> {
    let checkout = match terms.checkout {
        CheckoutKind::Shop => terms.checkout_url.as_ref().map(WebUrl::to_string),
        other => Some(other.to_string()),
    };
    let limit_by: Vec<_> = terms.limit_by.iter().map(|by| by.as_str()).collect();
    let mut fields = vec![
        ("Checkout", checkout),
        (
            "Limit by",
            (!limit_by.is_empty()).then(|| limit_by.join(", ")),
        ),
        ("Automatic tax", terms.automatic_tax.then(|| "yes".into())),
    ];
    if let Some(shipping) = &terms.shipping {
        let countries: Vec<_> = shipping.countries.iter().map(Country::as_str).collect();
        fields.push(("Ships to", Some(countries.join(", "))));
        for ShippingRate { name, price } in &shipping.rates {
            let price = major_units(price.get(), terms.currency_exponent);
            fields.push(("Shipping rate", Some(format!("{name}: {price}"))));
        }
    }
    fields
}

fn product_table(products: &[Product], items: &[Item]) -> String {
    let row = |product: &Product| {
        let is_its_own = |item: &&Item| item.product.as_ref() == Some(&product.id);
        [
            printed_id(product.id.as_str()),
            product.name.to_string(),
            or_blank(product.limit_per_buyer),
            items.iter().filter(is_its_own).count().to_string(),
            product.images.len().to_string(),
        ]
    };
    let header = ["PRODUCT", "NAME", ">LIMIT", ">ITEMS", ">PICTURES"];
    output::table(header, products.iter().map(row))
}

fn item_table(items: &[Item], terms: &Terms) -> String {
    let row = |item: &Item| {
        [
            printed_id(item.sku.as_str()),
            item.name.to_string(),
            major_units(item.price.get(), terms.currency_exponent),
            or_blank(
                item.list_price
                    .map(|price| major_units(price.get(), terms.currency_exponent)),
            ),
            or_blank(item.limit_per_buyer),
            units(item.total),
            item.held.to_string(),
            item.sold.to_string(),
            units(item.available),
            or_blank(item.product.as_ref().map(|id| printed_id(id.as_str()))),
            item.options.to_string(),
        ]
    };
    let header = [
        "SKU",
        "NAME",
        ">PRICE",
        ">LIST PRICE",
        ">LIMIT",
        ">TOTAL",
        ">HELD",
        ">SOLD",
        ">AVAILABLE",
        "?PRODUCT",
        "?OPTIONS",
    ];
    output::table(header, items.iter().map(row))
}
