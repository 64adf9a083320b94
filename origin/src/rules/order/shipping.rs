//! Shipping an order, and correcting its tracking.

use doorbuster_shared::event::EventType;
use doorbuster_shared::limits;
use doorbuster_shared::order::{Carrier, ShipRequest, Shipment};
use doorbuster_shared::order_state::{Action, Step};
use doorbuster_shared::problem::Problem;
use doorbuster_shared::timestamp::Timestamp;

use super::{act, since_next_step, staying};
use crate::model::OrderRow;

/// A request that says nothing new of a shipped order changes nothing. That holds after a refund
/// too, so that a file can be uploaded again.
pub(super) fn ship(
    row: &mut OrderRow,
    request: &ShipRequest,
    now: Timestamp,
) -> Result<Option<Step>, Problem> {
    let request = &without_made_link(request, row);
    let earlier = row.aftercare.as_ref().and_then(|it| it.shipment());
    let is_news = is_news(request, earlier.as_ref());
    if earlier.is_some() && !is_news {
        return Ok(None);
    }
    let step = act(row, Action::Ship)?;
    if !is_news {
        return Ok(step);
    }
    let since = since_next_step(row, corrected(earlier, request, now));
    let shipments = &mut row.aftercare.get_or_insert_default().shipments;
    if shipments.len() >= limits::SHIPMENT_CHANGES {
        let most = limits::SHIPMENT_CHANGES;
        let detail = format!("the order's tracking has been given {most} times already");
        return Err(Problem::wrong_state(detail));
    }
    shipments.push(since);
    Ok(step.or(Some(staying(row, EventType::OrderShipmentChanged))))
}

/// A form or an export sends back the link that was made from a number. Stored as if it had been
/// given, it would lead to the wrong parcel once that number is corrected.
fn without_made_link(request: &ShipRequest, row: &OrderRow) -> ShipRequest {
    let shipments = row.aftercare.iter().flat_map(|it| &it.shipments);
    let mut made = shipments.filter_map(|since| since.value.carriers_page());
    let mut request = request.clone();
    request
        .tracking_url
        .take_if(|url| made.any(|it| it == *url));
    request
}

fn is_news(request: &ShipRequest, earlier: Option<&Shipment>) -> bool {
    fn differs<T: PartialEq>(given: &Option<T>, known: &Option<T>) -> bool {
        given.is_some() && given != known
    }
    let Some(earlier) = earlier else {
        return *request != ShipRequest::default();
    };
    let folded = |name: &Option<Carrier>| name.as_ref().map(|it| it.as_str().to_lowercase());
    differs(&folded(&request.carrier), &folded(&earlier.carrier))
        || differs(&request.tracking_number, &earlier.tracking_number)
        || differs(&request.tracking_url, &earlier.tracking_url)
}

/// A carrier or a number that the request leaves out stays. The earlier link does not, since it
/// leads to the earlier parcel.
fn corrected(earlier: Option<Shipment>, request: &ShipRequest, now: Timestamp) -> Shipment {
    let ShipRequest {
        carrier,
        tracking_number,
        tracking_url,
    } = request.clone();
    let mut shipment = earlier.unwrap_or(Shipment {
        carrier: None,
        tracking_number: None,
        tracking_url: None,
        shipped_at: now,
    });
    shipment.carrier = carrier.or(shipment.carrier);
    shipment.tracking_number = tracking_number.or(shipment.tracking_number);
    shipment.tracking_url = tracking_url;
    shipment
}
