//! OpenAPI 3.1 for the shoppers' and the operators' routes. Every schema is generated from the type
//! that the route reads or writes.

mod builder;

use std::sync::LazyLock;

use axum::response::Response;
use doorbuster_shared::blocked::{BlockRequest, BlockedCount};
use doorbuster_shared::draw::{Proof, ProofQuery};
use doorbuster_shared::entry::Entry;
use doorbuster_shared::event::{Event, Redelivered};
use doorbuster_shared::ids::IdempotencyKey;
use doorbuster_shared::link::{IssuedLink, LinkRequest};
use doorbuster_shared::order::{EraseRequest, ExtendRequest, Order, PayRequest, RefundRequest};
use doorbuster_shared::page::{
    BuyerPage, EntryPage, EventPage, OrderPage, PageQuery, PublicSalePage, SalePage, WebhookPage,
};
use doorbuster_shared::problem::Code::{self, *};
use doorbuster_shared::sale::{Audit, Sale};
use doorbuster_shared::sale_input::{ItemPut, NewSale, SalePatch, StockChange};
use doorbuster_shared::shopper::{Clock, LoginForm, Me, Shop as ShopLook, Winners};
use doorbuster_shared::snapshot::PublicSale;
use serde_json::Value;

use super::admin::orders::{EntryQuery, EventQuery, OrderQuery, WebhookQuery};
use super::{answer::ok, health::Health};
use crate::error::Result;
use builder::{Access::*, Document};

const WINDOW_AND_STOCK: &[Code] = &[NotStarted, Ended, Paused, SoldOut, LimitReached];
const BOT_CHECKS: &[Code] = &[ChallengeFailed, NotInvited];

/// Any object. A `Value` would have the schema `true`, which is valid, but which client generators
/// cannot read.
type JsonObject = serde_json::Map<String, Value>;

/// A first-come sale answers with an order, and a draw with an entry.
#[derive(schemars::JsonSchema)]
#[schemars(untagged)]
#[expect(dead_code, reason = "only its schema is used")]
enum OrderOrEntry {
    Order(Box<Order>),
    Entry(Box<Entry>),
}

pub async fn document() -> Result<Response> {
    static DOCUMENT: LazyLock<Value> = LazyLock::new(|| {
        let mut api = Document::new();
        shopper_routes(&mut api);
        sale_routes(&mut api);
        order_routes(&mut api);
        entry_routes(&mut api);
        api.webhook::<Event>();
        api.finish()
    });
    ok(&*DOCUMENT)
}

#[rustfmt::skip]
fn shopper_routes(api: &mut Document) {
    api.route("POST /session", "log_in", Public, "Sets the session cookie from a buyer token").form::<LoginForm>().empty(303).refuses(&[Unauthorized]);
    api.route("DELETE /session", "log_out", Public, "Clears the session cookie").empty(204);
    api.route("GET /api/me", "me", Buyer, "Who is logged in").answers::<Me>(200);
    api.route("GET /api/time", "time", Public, "The clock that sales open by").answers::<Clock>(200);
    api.route("GET /api/shop", "shop", Public, "The shop's look, and its Turnstile widget").answers::<ShopLook>(200);
    api.route("GET /api/sales", "list_public_sales", Public, "Listed sales, by id").query::<PageQuery>().answers::<PublicSalePage>(200);
    api.route("GET /api/sales/{sale}", "get_public_sale", Public, "A sale, at most 2 s old").answers::<PublicSale>(200);
    api.route("GET /api/sales/{sale}/winners", "list_winners", Public, "The first 100 winners, masked, if the sale shows them").answers::<Winners>(200);
    api.route("POST /api/sales/{sale}/links", "get_link", Buyer, "A one-time link, good for 60 s").body::<LinkRequest>().answers::<IssuedLink>(201).refuses(WINDOW_AND_STOCK).refuses(BOT_CHECKS);
    api.route("POST /buy/{link}", "buy", Buyer, "Buys, or enters a draw: 201 when won, 200 when used again, 202 while pending")
        .answers::<OrderOrEntry>(201).answers::<OrderOrEntry>(200).answers::<Order>(202).refuses(WINDOW_AND_STOCK).refuses(&[InvalidLink, LinkExpired]);
    api.route("GET /api/orders", "list_own_orders", Buyer, "The buyer's orders, newest first").query::<PageQuery>().answers::<OrderPage>(200);
    api.route("GET /api/orders/{order}", "get_own_order", Buyer, "One of the buyer's orders").answers::<Order>(200);
    api.route("POST /api/orders/{order}/cancel", "cancel_own_order", Buyer, "Gives up a hold").answers::<Order>(200).refuses(&[WrongState]);
}

#[rustfmt::skip]
fn sale_routes(api: &mut Document) {
    api.route("POST /admin/sales", "create_sale", Admin, "Creates a sale").body::<NewSale>().answers::<Sale>(201).refuses(&[AlreadyExists, WrongState]);
    api.route("GET /admin/sales", "list_sales", Admin, "All sales, oldest first").query::<PageQuery>().answers::<SalePage>(200);
    api.route("GET /admin/sales/{sale}", "get_sale", Admin, "A sale, from the ledger").answers::<Sale>(200);
    api.route("PATCH /admin/sales/{sale}", "edit_sale", Admin, "Changes texts, times and limits").body::<SalePatch>().answers::<Sale>(200).refuses(&[WrongState]);
    api.route("DELETE /admin/sales/{sale}", "delete_sale", Admin, "Deletes a test sale, or one with no orders").empty(204).refuses(&[WrongState]);
    api.route("PUT /admin/sales/{sale}/items/{sku}", "put_item", Admin, "Adds or corrects an item, before the start").body::<ItemPut>().answers::<Sale>(200).refuses(&[WrongState]);
    api.route("DELETE /admin/sales/{sale}/items/{sku}", "delete_item", Admin, "Removes an item, before the start").answers::<Sale>(200).refuses(&[WrongState]);
    api.route("POST /admin/sales/{sale}/stock", "change_stock", Admin, "Adds units, or takes free ones away")
        .header::<IdempotencyKey>("Idempotency-Key").body::<StockChange>().answers::<Sale>(200).refuses(&[WrongState, NotEnoughStock, IdempotencyMismatch]);
    api.route("POST /admin/sales/{sale}/pause", "pause_sale", Admin, "Stops purchases for now").answers::<Sale>(200).refuses(&[WrongState]);
    api.route("POST /admin/sales/{sale}/resume", "resume_sale", Admin, "Ends a pause").answers::<Sale>(200).refuses(&[WrongState]);
    api.route("POST /admin/sales/{sale}/close", "close_sale", Admin, "Ends the sale now, or a decided draw's queue").answers::<Sale>(200).refuses(&[WrongState]);
    api.route("GET /admin/sales/{sale}/audit", "audit_sale", Admin, "Recounts orders against counters, limits and the gate").answers::<Audit>(200);
    api.route("POST /admin/sales/{sale}/block", "block_buyers", Admin, "Turns buyers away from the sale").body::<BlockRequest>().answers::<BlockedCount>(200).refuses(&[WrongState]);
    api.route("POST /admin/sales/{sale}/unblock", "unblock_buyers", Admin, "Lets buyers take part again").body::<BlockRequest>().answers::<BlockedCount>(200);
    api.route("GET /admin/sales/{sale}/blocked", "list_blocked_buyers", Admin, "The buyers that the sale turns away").query::<PageQuery>().answers::<BuyerPage>(200);
    api.route("GET /metrics", "metrics", Admin, "Prometheus metrics").text();
    api.route("GET /openapi.json", "openapi", Admin, "This document").answers::<JsonObject>(200);
    api.route("GET /healthz", "health", Probe, "200 while the process runs").answers::<Health>(200);
    api.route("GET /readyz", "readiness", Probe, "200 while the ledger answers and commits").answers::<Health>(200);
}

#[rustfmt::skip]
fn order_routes(api: &mut Document) {
    api.route("GET /admin/sales/{sale}/orders", "list_sale_orders", Shop, "A sale's orders, in commit order").query::<OrderQuery>().answers::<OrderPage>(200);
    api.route("GET /admin/orders", "list_orders", Shop, "Orders of all sales").query::<OrderQuery>().answers::<OrderPage>(200);
    api.route("GET /admin/orders/{order}", "get_order", Shop, "An order").answers::<Order>(200);
    api.route("POST /admin/orders/{order}/pay", "pay_order", Shop, "Records a payment").body::<PayRequest>().answers::<Order>(200).refuses(&[WrongState, AmountMismatch]);
    api.route("POST /admin/orders/{order}/cancel", "cancel_order", Shop, "Cancels a hold for good").answers::<Order>(200).refuses(&[WrongState]);
    api.route("POST /admin/orders/{order}/ship", "ship_order", Shop, "Marks a paid order as shipped").answers::<Order>(200).refuses(&[WrongState]);
    api.route("POST /admin/orders/{order}/extend", "extend_order", Shop, "Lengthens a hold").body::<ExtendRequest>().answers::<Order>(200).refuses(&[WrongState]);
    api.route("POST /admin/orders/{order}/refund", "refund_order", Shop, "Records a refund").body::<RefundRequest>().answers::<Order>(200).refuses(&[WrongState]);
    api.route("POST /admin/buyers/erase", "erase_buyer", Admin, "Removes a buyer's id and name").body::<EraseRequest>().empty(204).refuses(&[WrongState]);
    api.route("GET /admin/events", "list_events", Shop, "The event feed, oldest first").query::<EventQuery>().answers::<EventPage>(200);
    api.route("GET /admin/webhooks", "list_webhooks", Admin, "How each event's delivery stands").query::<WebhookQuery>().answers::<WebhookPage>(200);
    api.route("POST /admin/webhooks/redeliver", "redeliver_dead_webhooks", Admin, "Sends every dead webhook again").answers::<Redelivered>(200);
    api.route("POST /admin/webhooks/{event}/redeliver", "redeliver_webhook", Admin, "Sends one webhook again").answers::<Redelivered>(200);
}

#[rustfmt::skip]
fn entry_routes(api: &mut Document) {
    api.route("POST /api/sales/{sale}/waitlist", "join_waitlist", Buyer, "Joins the queue: 201, or 200 if already waiting for these lines").body::<LinkRequest>()
        .answers::<Entry>(201).answers::<Entry>(200).refuses(&[NotStarted, Ended, Paused, LimitReached, WrongState, AlreadyExists, WaitlistFull, LinkExpired]).refuses(BOT_CHECKS);
    api.route("POST /api/sales/{sale}/waitlist/leave", "leave_waitlist", Buyer, "Gives up a place in the queue").answers::<Entry>(200).refuses(&[WrongState]);
    api.route("GET /api/sales/{sale}/entry", "get_own_entry", Buyer, "The buyer's latest entry in the sale").answers::<Entry>(200);
    api.route("GET /api/entries", "list_own_entries", Buyer, "The buyer's entries, newest first").query::<PageQuery>().answers::<EntryPage>(200);
    api.route("GET /api/sales/{sale}/proof", "get_public_proof", Public, "A page of a draw's proof").query::<ProofQuery>().answers::<Proof>(200).refuses(&[WrongState, RateLimited]);
    api.route("GET /admin/sales/{sale}/entries", "list_entries", Admin, "A sale's entries, in commit order").query::<EntryQuery>().answers::<EntryPage>(200);
    api.route("GET /admin/sales/{sale}/waitlist", "list_waitlist", Admin, "Those who are waiting, the next in line first").query::<PageQuery>().answers::<EntryPage>(200);
    api.route("GET /admin/sales/{sale}/proof", "get_proof", Admin, "A page of a draw's proof").query::<ProofQuery>().answers::<Proof>(200).refuses(&[WrongState]);
}
