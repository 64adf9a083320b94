//! Gives a refused shopper a reference to quote to support. It costs one more check of their
//! token and three hashes, and no call.

use doorbuster_shared::ids::BuyerId;
use doorbuster_shared::link::Link;
use doorbuster_shared::problem::Problem;
use doorbuster_shared::reference::{Action, Cause, Mark, Refusal};

use crate::platform::{call::Call, host};
use crate::rules::{reply::Reply, route::Route};

/// `None` for a route that support is not asked about. Those are the reads that pages repeat by
/// themselves, and they include all whose answers anyone may cache.
pub fn issue(call: &Call<'_>, cause: Cause) -> Option<String> {
    let route = Route::find(call.method, call.target.path).ok()?;
    let is_buying = route == Route::Buy;
    let (action, mut mark) = attempt(call, route)?;
    let at = host::now();
    let buyer = call.session(at).ok().map(|session| session.buyer.id);
    if is_buying && let Some(buyer) = &buyer {
        mark = sale_of_link(call, buyer);
    }
    let refusal = Refusal {
        at,
        action,
        cause,
        mark,
    };
    Some(refusal.sign(buyer.as_ref(), &call.settings().link_keys))
}

/// For a reply that may be the origin's refusal. Its JSON is added to and not written anew, since a
/// newer origin may have sent fields, or a code, that this edge does not know.
pub fn add_to(call: &Call<'_>, mut reply: Reply) -> Reply {
    if reply.status < 400 {
        return reply;
    }
    let problem = serde_json::from_str::<Problem>(reply.text());
    let cause = problem.map_or(Cause::Unknown, |problem| Cause::of(&problem));
    if let Some(reference) = issue(call, cause) {
        reply.add_field("reference", &reference);
    }
    reply
}

fn attempt(call: &Call<'_>, route: Route) -> Option<(Action, Option<Mark>)> {
    let in_sale = |action, id| (action, Some(Mark::of_sale(&id)));
    let of_order = |action, id| (action, Some(Mark::of_order(id)));
    Some(match route {
        Route::Link(id) => in_sale(Action::Link, id),
        Route::Buy => (Action::Buy, None),
        Route::Room(id) => in_sale(Action::Room, id),
        Route::Join(id) => in_sale(Action::JoinWaitlist, id),
        Route::Leave(id) => in_sale(Action::LeaveWaitlist, id),
        Route::Reminder(id) if !call.is_read() => in_sale(Action::Reminder, id),
        Route::Order(id) => of_order(Action::ShowOrder, id),
        Route::Cancel(id) => of_order(Action::CancelOrder, id),
        Route::Checkout(id) => of_order(Action::Checkout, id),
        Route::LogIn => (Action::ShopSignIn, None),
        Route::AskForCode => (Action::AskForCode, None),
        Route::AnswerCode => (Action::AnswerCode, None),
        Route::LeaveForProvider | Route::BackFromProvider => (Action::ProviderSignIn, None),
        _ => return None,
    })
}

/// Nothing is believed of a link that is not this buyer's.
fn sale_of_link(call: &Call<'_>, buyer: &BuyerId) -> Option<Mark> {
    let keys = &call.settings().link_keys;
    let link = Link::verify(call.target.path, buyer, keys).ok()?;
    Some(Mark::of_sale(&link.sale))
}
