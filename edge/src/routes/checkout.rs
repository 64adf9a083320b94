//! Paying at Stripe: the shopper's way there, and Stripe's reports.

use doorbuster_shared::checkout::{STRIPE_HOOK_PATH, STRIPE_SIGNATURE_HEADER};
use doorbuster_shared::input::{NoFields, from_json};
use doorbuster_shared::{ids::OrderId, problem::Problem};

use crate::platform::exchange::Request;
use crate::platform::host::{self, RequestHeader};
use crate::platform::{call::Call, throttling, upstream};
use crate::rules::{reply::Reply, stripe, throttle};

/// `POST /api/orders/{id}/checkout`. The origin hears of the visit even if the buyer has no e-mail
/// address, since Stripe must send them back.
pub async fn open(call: &Call<'_>, id: OrderId, body: &[u8]) -> Result<Reply, Problem> {
    let session = throttling::pass_buyer(call).await?;
    from_json::<NoFields>(body)?;
    let path = format!("/orders/{id}/checkout");
    let visitor = call.visitor(&session.buyer);
    let request = Request {
        buyer: Some(&visitor),
        ..Request::new("POST", &path)
    };
    Ok(upstream::pass_on(call, request).await)
}

/// `POST /hooks/stripe`. The body goes on byte for byte, since the signature covers it. Stripe sends
/// a report again after any answer but a 2xx.
pub async fn report(call: &Call<'_>, body: &[u8]) -> Result<Reply, Problem> {
    let signature = call.header(RequestHeader::StripeSignature);
    let signature = signature.unwrap_or_default();
    stripe::check_signature(&signature, host::now())?;
    let json = str::from_utf8(body).map_err(|_| Problem::invalid("the body is not UTF-8"))?;
    let address = throttle::address_key(call.address().as_deref());
    let false_reports = &call.isolate.false_reports;
    false_reports.borrow().check(&address, host::now())?;

    let request = Request {
        header: Some((STRIPE_SIGNATURE_HEADER, &signature)),
        json: Some(json),
        ..Request::new("POST", STRIPE_HOOK_PATH)
    };
    let reply = upstream::pass_on(call, request).await;
    if (400..500).contains(&reply.status) {
        false_reports.borrow_mut().count(&address, host::now());
    }
    Ok(reply)
}
