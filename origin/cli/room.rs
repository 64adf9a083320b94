//! `doorbuster sale room`, and what else the commands say of a waiting room.

use doorbuster::spreadsheet::printed_id;
use doorbuster_shared::room::wire::ItemStatus;
use doorbuster_shared::{sale::Terms, values::AdmitPerMinute};

use super::output::{self, time};
use super::sale_text::{Field, units};
use super::views::Room;

const LEGEND: &str = "\
People, CALLED and WAITING are estimates of tickets, and include those who have left.
Each item calls along the whole line, so its figures count tickets whichever item they want.";

pub fn describe(room: Room) -> String {
    let fields = output::fields([
        ("Status", Some(room.status.to_string())),
        ("Room opens", Some(time(room.opens_at))),
        ("Shuffle", Some(time(room.shuffled_at))),
        ("Public's shuffle", room.public_shuffled_at.map(time)),
        ("Pace", Some(pace(room.admit_per_minute))),
        ("People", Some(room.people.to_string())),
    ]);
    let row = |item: ItemStatus| {
        [
            printed_id(item.sku.as_str()),
            units(item.available),
            item.called.to_string(),
            item.waiting.to_string(),
        ]
    };
    let header = ["SKU", ">AVAILABLE", ">CALLED", ">WAITING"];
    let items = output::table(header, room.items.into_iter().map(row));
    [fields, items, LEGEND.into()].join("\n\n")
}

/// A waiting room's part of a sale's description. Defaults are shown too, since they decide how
/// the sale runs.
pub fn fields(terms: &Terms) -> [Field; 3] {
    [
        ("Room opens", Some(time(terms.room_opening()))),
        ("Pace", Some(pace(terms.admit_per_minute))),
        ("Waitlist", (!terms.waitlist).then(|| "no".into())),
    ]
}

fn pace(admit_per_minute: Option<AdmitPerMinute>) -> String {
    match admit_per_minute {
        Some(rate) => format!("about {rate} a minute"),
        None => "as fast as the stock allows".into(),
    }
}

/// What the server accepts of a waiting room, but the operator may not mean.
pub fn notes(terms: &Terms) -> Vec<String> {
    let mut notes = Vec::new();
    if !terms.waitlist {
        notes.push(
            "This waiting room has no waitlist. Returned units will go to whoever is still on the \
             page, and scripts stay longer than people. Set waitlist = true, or use `sale edit \
             --waitlist true`."
                .into(),
        );
    }
    if terms.expected_buyers.is_some() {
        notes.push("expected_buyers has no effect in a waiting room.".into());
    }
    notes
}
