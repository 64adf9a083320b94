//! From rows to one parcel for each order, and what only several rows together show.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;

use doorbuster_shared::ids::OrderId;
use doorbuster_shared::order::{Carrier, ShipRequest, Shipment, TrackingNumber};
use doorbuster_shared::{timestamp::Timestamp, values::WebUrl};

use super::lines::{Line, Lines};
use super::number;
use crate::import::{numbers::quoted, row_list};
use crate::model::fulfilment::{Parcel, RefusedRow, TrackingFile};

/// `carrier` is for the orders whose rows name none.
pub fn gather(lines: Lines, carrier: Option<&Carrier>) -> TrackingFile {
    let mut refused = lines.refused;
    let spoilt_orders: HashSet<_> = refused.iter().filter_map(|row| row.order).collect();
    let numbers: HashSet<_> = lines.read.iter().flat_map(numbers_in).collect();
    let are_rounded = number::are_rounded(numbers.into_iter());

    let mut parcels = Vec::new();
    let mut blank_rows = Vec::new();
    for of_order in by_order(&lines.read) {
        let order = of_order[0].order;
        let filled_in = of_order.iter().filter(|line| line.is_filled_in());
        let rows: Vec<_> = filled_in.map(|line| line.row).collect();
        if rows.is_empty() {
            if !spoilt_orders.contains(&order) {
                blank_rows.extend(of_order.iter().map(|line| line.row));
            }
            continue;
        }
        match request_of(&of_order, carrier, are_rounded) {
            Ok(request) => parcels.push(Parcel {
                rows,
                order,
                request,
            }),
            Err(why) => refused.extend(rows.into_iter().map(|row| RefusedRow {
                row,
                order: Some(order),
                why: why.clone(),
            })),
        }
    }

    let warnings = [
        skipped(&blank_rows, "no tracking number yet"),
        skipped(&lines.remarks, "neither an order nor a number"),
        lacking_zeros(&lines.read),
        sharing_a_number(&parcels),
        lacking_a_link(&parcels),
    ];
    TrackingFile {
        parcels,
        refused,
        warnings: warnings.into_iter().flatten().collect(),
    }
}

fn numbers_in(line: &Line) -> impl Iterator<Item = &TrackingNumber> {
    line.numbers.iter().map(|number| &number.value)
}

/// In the order of each one's first row. Its rows need not be together.
fn by_order(lines: &[Line]) -> Vec<Vec<&Line>> {
    let mut groups: Vec<Vec<&Line>> = Vec::new();
    let mut places: HashMap<OrderId, usize> = HashMap::new();
    for line in lines {
        let place = *places.entry(line.order).or_insert(groups.len());
        match groups.get_mut(place) {
            Some(group) => group.push(line),
            None => groups.push(vec![line]),
        }
    }
    groups
}

fn request_of(
    lines: &[&Line],
    default_carrier: Option<&Carrier>,
    are_rounded: bool,
) -> Result<ShipRequest, String> {
    let tracking_number = only("tracking numbers", lines, numbers_in)?;
    if let Some(number) = tracking_number
        && are_rounded
        && number::surplus_digits(number).is_some()
    {
        return Err(number::spoilt(number.as_str()));
    }
    let carrier = only("carriers", lines, |line| line.carriers.iter())?;
    let tracking_url = only("tracking links", lines, |line| line.urls.iter())?;
    let carrier = carrier.or(default_carrier);
    // An export has the link for the number that it had, which may have been corrected since.
    let follows_from_number = |url: &&WebUrl| {
        tracking_number.is_some() && carrier.is_some_and(|carrier| is_page_of(carrier, url))
    };
    let tracking_url = tracking_url.filter(|url| !follows_from_number(url));
    Ok(ShipRequest {
        carrier: carrier.cloned(),
        tracking_number: tracking_number.cloned(),
        tracking_url: tracking_url.cloned(),
    })
}

/// Whether it is the link that the origin makes for this carrier, with whatever number.
fn is_page_of(carrier: &Carrier, url: &WebUrl) -> bool {
    let linked_number = url.as_str().rsplit(['=', '/']).next();
    let linked_number = linked_number.and_then(|number| number.parse().ok());
    carriers_page(Some(carrier.clone()), linked_number).as_ref() == Some(url)
}

fn carriers_page(
    carrier: Option<Carrier>,
    tracking_number: Option<TrackingNumber>,
) -> Option<WebUrl> {
    let shipment = Shipment {
        carrier,
        tracking_number,
        tracking_url: None,
        shipped_at: Timestamp::from_ms(0),
    };
    shipment.carriers_page()
}

/// The one value that an order's rows have, if any. Case makes no difference.
fn only<'a, T: Display + 'a, Values: Iterator<Item = &'a T>>(
    things: &str,
    lines: &[&'a Line],
    values_in: impl Fn(&'a Line) -> Values,
) -> Result<Option<&'a T>, String> {
    let with_rows = |line: &&'a Line| values_in(line).zip(std::iter::repeat(line.row));
    let mut all = lines.iter().flat_map(with_rows);
    let Some((first, first_row)) = all.next() else {
        return Ok(None);
    };
    let first_text = first.to_string();
    match all.find(|(value, _)| !value.to_string().eq_ignore_ascii_case(&first_text)) {
        None => Ok(Some(first)),
        Some((other, other_row)) => Err(format!(
            "the order has two {things}, {} in row {first_row} and {} in row {other_row}; keep one",
            quoted(&first_text),
            quoted(&other.to_string())
        )),
    }
}

fn skipped(rows: &[usize], what_they_have: &str) -> Option<String> {
    let subject = match rows.len() {
        0 => return None,
        1 => "1 row is".into(),
        count => format!("{count} rows are"),
    };
    let rows = row_list(rows);
    Some(format!("{subject} skipped, with {what_they_have}: {rows}."))
}

fn about(rows: Vec<usize>, warning: &str) -> Option<String> {
    (!rows.is_empty()).then(|| format!("{warning}: {}.", row_list(&rows)))
}

fn lacking_zeros(lines: &[Line]) -> Option<String> {
    let is_doubtful = |line: &&Line| line.numbers.iter().any(|number| number.may_lack_zeros);
    let rows = lines.iter().filter(is_doubtful).map(|line| line.row);
    about(
        rows.collect(),
        "A spreadsheet has kept these as numbers and not as text, so check that none began with 0",
    )
}

/// Two orders may go in one parcel, but more often a cell was dragged too far.
fn sharing_a_number(parcels: &[Parcel]) -> Option<String> {
    let mut by_number: HashMap<&TrackingNumber, Vec<usize>> = HashMap::new();
    for parcel in parcels {
        if let Some(number) = &parcel.request.tracking_number {
            by_number.entry(number).or_default().push(parcel.rows[0]);
        }
    }
    let shared = by_number.into_values().filter(|rows| rows.len() > 1);
    about(
        shared.flatten().collect(),
        "Different orders have the same tracking number",
    )
}

fn lacking_a_link(parcels: &[Parcel]) -> Option<String> {
    let has_none = |parcel: &&Parcel| {
        let request = parcel.request.clone();
        let page = carriers_page(request.carrier, request.tracking_number);
        request.tracking_url.is_none() && page.is_none()
    };
    let rows = parcels.iter().filter(has_none).map(|it| it.rows[0]);
    about(
        rows.collect(),
        "With no known carrier and no tracking_url, the shopper gets no link",
    )
}
