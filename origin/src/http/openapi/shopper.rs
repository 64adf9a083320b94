//! The shoppers' routes. The edge serves them, and the origin only describes them.

use axum::http::Method;
use doorbuster_shared::checkout::CheckoutPage;
use doorbuster_shared::draw::{Proof, ProofQuery};
use doorbuster_shared::entry::Entry;
use doorbuster_shared::link::{IssuedLink, LinkRequest};
use doorbuster_shared::order::Order;
use doorbuster_shared::page::{EntryPage, OrderPage, PageQuery, PublicSalePage, SaleSummaryPage};
use doorbuster_shared::problem::Code::{self, *};
use doorbuster_shared::room::wire::{RoomRequest, RoomStatus, Turn};
use doorbuster_shared::shopper::{Clock, LoginForm, Me, Shop, Winners};
use doorbuster_shared::sign_in::{CodeAnswer, CodeRequest, Reminder};
use doorbuster_shared::snapshot::PublicSale;
use doorbuster_shared::standing::{Standing, StandingQuery};

use super::operation::Access::{Buyer, Public};
use super::operation::Operation;

const WINDOW_AND_STOCK: &[Code] = &[NotStarted, Ended, Paused, SoldOut, LimitReached];
const BOT_CHECKS: &[Code] = &[ChallengeFailed, NotInvited];
const TURN: &[Code] = &[NotYourTurn, InvalidTicket];

/// A first-come sale answers with an order, and a draw with an entry.
#[derive(schemars::JsonSchema)]
#[schemars(untagged)]
#[expect(dead_code, reason = "only its schema is used")]
enum OrderOrEntry {
    Order(Box<Order>),
    Entry(Box<Entry>),
}

/// An object with no fields.
#[derive(schemars::JsonSchema)]
struct Accepted {}

/// OpenID Connect's two routes are for browsers alone, and `/hooks/stripe` for Stripe alone, so they
/// are left out, as the pages are.
pub fn operations() -> impl Iterator<Item = Operation> {
    let groups = [
        visiting(),
        signing_in(),
        buying(),
        waiting(),
        entering(),
        reminding(),
    ];
    groups.into_iter().flatten()
}

fn visiting() -> Vec<Operation> {
    vec![
        Operation::new(Method::POST, "/session", Public)
            .named("log_in", "Sets the session cookie from a buyer token")
            .form::<LoginForm>()
            .answers_nothing(303)
            .refuses(&[Unauthorized]),
        Operation::new(Method::DELETE, "/session", Public)
            .named("log_out", "Clears the session cookie")
            .answers_nothing(204),
        Operation::new(Method::GET, "/api/me", Buyer)
            .named("me", "Who is logged in")
            .answers::<Me>(200),
        Operation::new(Method::GET, "/api/time", Public)
            .named("time", "The clock that sales open by")
            .answers::<Clock>(200),
        Operation::new(Method::GET, "/api/shop", Public)
            .named(
                "shop",
                "The shop's look, its Turnstile widget, and its ways to sign in",
            )
            .answers::<Shop>(200),
    ]
}

fn signing_in() -> Vec<Operation> {
    vec![
        Operation::new(Method::POST, "/api/login/email", Public)
            .named(
                "ask_for_code",
                "Mails a code, whether or not the address is known",
            )
            .body::<CodeRequest>()
            .answers::<Accepted>(202)
            .refuses(&[NotFound, RateLimited, ChallengeFailed]),
        Operation::new(Method::POST, "/api/login/code", Public)
            .named("answer_code", "Spends a code, and sets the session cookie")
            .body::<CodeAnswer>()
            .answers::<Me>(200)
            .refuses(&[Unauthorized, NotFound, RateLimited]),
    ]
}

fn buying() -> Vec<Operation> {
    vec![
        Operation::new(Method::GET, "/api/sales", Public)
            .named("list_public_sales", "Listed sales, by id")
            .query::<PageQuery>()
            .answers::<PublicSalePage>(200),
        Operation::new(Method::GET, "/api/sale-summaries", Public)
            .named(
                "list_sale_summaries",
                "Listed sales, by id, without their items",
            )
            .query::<PageQuery>()
            .answers::<SaleSummaryPage>(200),
        Operation::new(Method::GET, "/api/sales/{sale}", Public)
            .named("get_public_sale", "A sale, at most 2 s old")
            .answers::<PublicSale>(200),
        Operation::new(Method::GET, "/api/sales/{sale}/winners", Public)
            .named(
                "list_winners",
                "The first 100 winners, masked, if the sale shows them",
            )
            .answers::<Winners>(200),
        Operation::new(Method::POST, "/api/sales/{sale}/links", Buyer)
            .named("get_link", "A one-time link, good for 60 s")
            .body::<LinkRequest>()
            .answers::<IssuedLink>(201)
            .refuses(WINDOW_AND_STOCK)
            .refuses(TURN)
            .refuses(BOT_CHECKS),
        Operation::new(Method::POST, "/buy/{link}", Buyer)
            .named(
                "buy",
                "Buys, or enters a draw: 201 when won, 200 when used again, 202 while pending",
            )
            .answers::<OrderOrEntry>(201)
            .answers::<OrderOrEntry>(200)
            .answers::<Order>(202)
            .refuses(WINDOW_AND_STOCK)
            .refuses(&[InvalidLink, LinkExpired]),
        Operation::new(Method::GET, "/api/sales/{sale}/mine", Buyer)
            .named(
                "get_own_standing",
                "The buyer's orders and entry in the sale",
            )
            .query::<StandingQuery>()
            .answers::<Standing>(200),
        Operation::new(Method::GET, "/api/orders", Buyer)
            .named("list_own_orders", "The buyer's orders, newest first")
            .query::<PageQuery>()
            .answers::<OrderPage>(200),
        Operation::new(Method::GET, "/api/orders/{order}", Buyer)
            .named("get_own_order", "One of the buyer's orders")
            .answers::<Order>(200),
        Operation::new(Method::POST, "/api/orders/{order}/cancel", Buyer)
            .named("cancel_own_order", "Gives up a hold")
            .answers::<Order>(200)
            .refuses(&[WrongState]),
        Operation::new(Method::POST, "/api/orders/{order}/checkout", Buyer)
            .named(
                "open_checkout",
                "Stripe's page for a held order, the same one on a repeat",
            )
            .answers::<CheckoutPage>(200)
            .refuses(&[WrongState]),
    ]
}

fn waiting() -> Vec<Operation> {
    vec![
        Operation::new(Method::POST, "/api/sales/{sale}/room", Buyer)
            .named(
                "ask_room",
                "Joins a waiting room, or says how a ticket stands. Ask again after Retry-After",
            )
            .body::<RoomRequest>()
            .answers::<Turn>(200)
            .refuses(&[NotStarted, Ended, InvalidTicket])
            .refuses(BOT_CHECKS),
        Operation::new(Method::GET, "/api/sales/{sale}/room", Public)
            .named("get_public_room", "How a waiting room's line stands")
            .answers::<RoomStatus>(200),
    ]
}

fn entering() -> Vec<Operation> {
    vec![
        Operation::new(Method::POST, "/api/sales/{sale}/waitlist", Buyer)
            .named(
                "join_waitlist",
                "Joins the queue: 201, or 200 if already waiting for these lines",
            )
            .body::<LinkRequest>()
            .answers::<Entry>(201)
            .answers::<Entry>(200)
            .refuses(&[NotStarted, Ended, Paused, LimitReached])
            .refuses(&[WrongState, AlreadyExists, WaitlistFull, LinkExpired])
            .refuses(TURN)
            .refuses(BOT_CHECKS),
        Operation::new(Method::POST, "/api/sales/{sale}/waitlist/leave", Buyer)
            .named("leave_waitlist", "Gives up a place in the queue")
            .answers::<Entry>(200)
            .refuses(&[WrongState]),
        Operation::new(Method::GET, "/api/sales/{sale}/entry", Buyer)
            .named("get_own_entry", "The buyer's latest entry in the sale")
            .answers::<Entry>(200),
        Operation::new(Method::GET, "/api/entries", Buyer)
            .named("list_own_entries", "The buyer's entries, newest first")
            .query::<PageQuery>()
            .answers::<EntryPage>(200),
        Operation::new(Method::GET, "/api/sales/{sale}/proof", Public)
            .named("get_public_proof", "A page of a draw's proof")
            .query::<ProofQuery>()
            .answers::<Proof>(200)
            .refuses(&[WrongState, RateLimited]),
    ]
}

fn reminding() -> Vec<Operation> {
    let reminder = |method| {
        let operation = Operation::new(method, "/api/sales/{sale}/reminder", Buyer);
        operation.refuses(&[InvalidRequest, NotInvited, WrongState])
    };
    vec![
        reminder(Method::GET)
            .named(
                "get_reminder",
                "Whether the buyer will be mailed before the sale starts",
            )
            .answers::<Reminder>(200),
        reminder(Method::POST)
            .named("set_reminder", "Asks for that mail")
            .answers::<Reminder>(201),
        reminder(Method::DELETE)
            .named("clear_reminder", "Calls that mail off")
            .answers_nothing(204),
        Operation::new(Method::POST, "/unsubscribe/{token}", Public)
            .named(
                "unsubscribe",
                "Ends all of an address's reminders, as in RFC 8058",
            )
            .answers::<Accepted>(200)
            .refuses(&[RateLimited]),
    ]
}
