//! The public items of the `shared` crate, as released. The tests do not compile if one goes away.
//!
//! Only names are checked. Add a release's new ones, and never take one out.

use doorbuster_shared::*;

/// What is in a module, or an enum's variants.
macro_rules! names {
    ($($parent:ident)::+: $($name:ident)+) => {
        #[allow(unused_imports, reason = "that they can be imported is the check")]
        use doorbuster_shared::$($parent)::+::{$($name as _),+};
    };
}

macro_rules! fields {
    ($type:ty: $($field:tt)+) => {
        const _: fn(&$type) = |value| {
            $(let _ = &value.$field;)+
        };
    };
}

/// A type's functions and constants.
macro_rules! associated {
    ($type:ty: $($name:ident)+) => {
        const _: fn() = || {
            $(let _ = <$type>::$name;)+
        };
    };
}

// A generic function cannot be named without being called.
const _: fn(&mut admission::Estimate, &sale::Sale, timestamp::Timestamp) = |estimate, sale, now| {
    estimate.end_slot(sale, now, |_| 0);
    let _ = secret::BadSetting::new("", "");
    let _ = secret::Keyring::from_settings("", &|_| None);
    let _ = problem::Problem::new(problem::Code::Busy, "");
    let _ = problem::Problem::invalid("");
    let _ = problem::Problem::wrong_state("");
    let _ = problem::Problem::rate_limited("", 0);
};

names!(admission: SLOT_MS chance roll Estimate);
associated!(admission::Estimate: guess crowd);

names!(blocked: BlockRequest BlockedCount BlockList refusal);
fields!(blocked::BlockRequest: buyers);
associated!(blocked::BlockRequest: checked);
fields!(blocked::BlockedCount: count);
fields!(blocked::BlockList: as_of keys);
associated!(blocked::BlockList: has);

names!(check: PATH EdgeCheck OriginCheck);
fields!(check::EdgeCheck: now_ms link_key_ids buyer_key_ids origins turnstile rate_limit_bindings
    sees_address);
fields!(check::OriginCheck: url error);

names!(draw: Beacon Draw Receipt Prizes Prize Proof ProofEntry ProofQuery Mode Phase);
names!(draw::Beacon: Drand Seed);
fields!(draw::Draw: phase beacon draws_at public_key list_hash frozen_at frozen_late reveal ranked
    winners decided_at
    waitlist_closed);
associated!(draw::Draw: is_under_way);
fields!(draw::Receipt: sale pseudonym lines entered_at closes_at beacon);
fields!(draw::Prizes: sale closes_at limit_per_buyer items);
fields!(draw::Prize: sku stock limit_per_buyer);
fields!(draw::Proof: prizes draw entry_count signature entries next_cursor);
fields!(draw::ProofEntry: pseudonym lines excluded rank won);
fields!(draw::ProofQuery: cursor limit);
names!(draw::Mode: FirstCome Draw);
associated!(draw::Mode: ALL as_str);
names!(draw::Phase: Open Closed Frozen Drawing Decided);
associated!(draw::Phase: ALL as_str);

names!(entry: Entry EntryState);
fields!(entry::Entry: id sale buyer state lines metadata created_at receipt pseudonym rank place
    order_id test);
names!(entry::EntryState: Entered Waiting Won Left Lost Excluded);
associated!(entry::EntryState: ALL as_str);

names!(event: Event EventData Webhook Redelivered EventType DeliveryState);
fields!(event::Event: id kind timestamp data);
names!(event::EventData: Order Sale Entry);
fields!(event::Webhook: id state attempts next_attempt_at last_error event);
fields!(event::Redelivered: count);
names!(event::EventType: OrderHeld OrderPaid OrderExpired OrderCancelled OrderExtended
    OrderRefundDue
    OrderDuplicatePayment OrderRefunded OrderShipped SaleSettled DrawFrozen DrawWon DrawDecided
    WaitlistJoined
    WaitlistLeft WaitlistOffered);
associated!(event::EventType: ALL as_str);
names!(event::DeliveryState: Pending Delivered Dead);
associated!(event::DeliveryState: ALL as_str);

names!(forward: BUYER_HEADER ORIGIN_HEADER REQUEST_ID_HEADER REFUSALS_HEADER JOIN_PREFIX INDEX_PATH
    LISTING_PATH
    SNAPSHOT_PREFIX WINNERS_PREFIX BLOCKED_PREFIX encode_buyer decode_buyer);

names!(ids: OrderId SaleId Sku BuyerId PaymentId IdempotencyKey);
associated!(ids::OrderId: new from_bytes as_bytes);
associated!(ids::SaleId: as_str);
associated!(ids::Sku: as_str);
associated!(ids::BuyerId: as_str);
associated!(ids::PaymentId: as_str);
associated!(ids::IdempotencyKey: as_str);

names!(input: Invalid NoFields from_json from_query read to_json);
fields!(input::Invalid: 0);

names!(jwt: Buyer Session checkout_token);
fields!(jwt::Buyer: id name);
fields!(jwt::Session: buyer expires_at groups);
associated!(jwt::Session: sign verify);

names!(limits: SHOPPER_BODY_BYTES ADMIN_BODY_BYTES TOKEN_BYTES SALE_ID_BYTES SKU_BYTES
    BUYER_ID_BYTES PAYMENT_ID_BYTES
    IDEMPOTENCY_KEY_BYTES URL_BYTES NAME_CHARS DESCRIPTION_CHARS METADATA_BYTES METADATA_DEPTH
    UNSETTLED_SALES ITEMS
    LINES QUANTITY PRICE STOCK HOLD_SECONDS COOLDOWN_SECONDS SHARDS PAYMENTS GROUP_BYTES
    TURNSTILE_TOKEN_BYTES BLOCKED
    BUYERS_IN_CALL WAITLIST JOINS ENTRIES PAGE TOTAL);

names!(link: PATH_PREFIX LIFETIME_MS LinkRequest IssuedLink Link);
fields!(link::LinkRequest: lines metadata turnstile_token);
fields!(link::IssuedLink: url order_id expires_at);
fields!(link::Link: order_id expires_at sale lines metadata);
associated!(link::Link: is_expired sign verify);

names!(order: Line Lines OrderLine total Payment Order PayRequest ExtendRequest RefundRequest
    EraseRequest);
fields!(order::Line: sku quantity);
fields!(order::OrderLine: sku quantity price);
associated!(order::OrderLine: unpriced);
fields!(order::Payment: payment_id amount received_at);
fields!(order::Order: id version sale buyer state reason lines total currency currency_exponent
    created_at pay_by
    checkout_url payments metadata test);
fields!(order::PayRequest: payment_id amount);
fields!(order::ExtendRequest: pay_by);
fields!(order::RefundRequest: restock);
fields!(order::EraseRequest: buyer);

names!(order_state: Action Step OrderState Reason);
names!(order_state::Action: Pay Expire CancelByBuyer CancelByOperator Ship Refund);
fields!(order_state::Step: state reason event);
names!(order_state::OrderState: Pending Rejected Held Paid Shipped Expired Cancelled RefundDue
    Refunded);
associated!(order_state::OrderState: ALL as_str is_live is_sold after);
names!(order_state::Reason: NotStarted Ended Paused SoldOut LimitReached LinkExpired InvalidRequest
    Forbidden
    CancelledByBuyer CancelledByOperator Settled Restocked WrittenOff);
associated!(order_state::Reason: ALL as_str);

names!(page: PageQuery parse_cursor cut EventPage OrderPage EntryPage BuyerPage SalePage
    PublicSalePage WebhookPage);
fields!(page::PageQuery: cursor limit);
fields!(page::EventPage: events next_cursor);
fields!(page::OrderPage: orders next_cursor);
fields!(page::EntryPage: entries next_cursor);
fields!(page::BuyerPage: buyers next_cursor);
fields!(page::SalePage: sales next_cursor);
fields!(page::PublicSalePage: sales next_cursor);
fields!(page::WebhookPage: webhooks next_cursor);

names!(problem: CONTENT_TYPE Problem Extra Code);
fields!(problem::Problem: title status code detail extra);
associated!(problem::Problem: not_found too_large busy not_started sold_out with_waitlist
    no_proof_yet link_expired
    retry_after);
fields!(problem::Extra: now_ms starts_at skus may_return waitlist challenge_spent login_url
    retry_after_seconds);
names!(problem::Code: InvalidRequest Unauthorized InvalidLink ChallengeFailed Forbidden NotInvited
    NotFound
    MethodNotAllowed NotStarted Ended Paused SoldOut LimitReached WrongState AlreadyExists
    NotEnoughStock WaitlistFull
    LinkExpired TooLarge IdempotencyMismatch AmountMismatch RateLimited Internal Busy);
associated!(problem::Code: ALL as_str status);

names!(ranking: Pseudonym pseudonym EntryList Want Ranked);
associated!(ranking::EntryList: new push hash wants rank);
fields!(ranking::Want: item quantity);
fields!(ranking::Ranked: index has_won);

names!(sale: Terms Sale Item Window Offer unknown_sku check_units check_joining Audit Status);
fields!(sale::Terms: title description image_url checkout_url currency currency_exponent starts_at
    ends_at
    limit_per_buyer pay_within_seconds cooldown_seconds expected_buyers shards show_winners listed
    test mode waitlist
    waitlist_size turnstile invited_group public_from);
fields!(sale::Sale: id terms status paused version created_at settled_at order_count blocked_count
    entries waiting draw
    items);
associated!(sale::Sale: new window status_at can_settle has_queue is_queue_closed draw_due_at
    has_offers_due
    waitlist_room item position check_units);
fields!(sale::Item: sku name price list_price limit_per_buyer metadata total held sold available
    for_waitlist);
associated!(sale::Item: offer recount);
fields!(sale::Window: starts_at ends_at paused settled);
associated!(sale::Window: status check);
fields!(sale::Offer: limit_per_buyer available may_return);
fields!(sale::Audit: ok problems warnings);
names!(sale::Status: Upcoming Open Paused SoldOut Ended);
associated!(sale::Status: ALL as_str);

names!(sale_input: NewSale NewItem ItemPut StockChange SalePatch);
fields!(sale_input::NewSale: id title description image_url checkout_url currency starts_at ends_at
    limit_per_buyer
    pay_within_seconds cooldown_seconds expected_buyers shards show_winners listed test mode
    waitlist waitlist_size
    turnstile invited_group public_from items);
associated!(sale_input::NewSale: into_parts);
fields!(sale_input::NewItem: sku name price stock list_price limit_per_buyer metadata);
fields!(sale_input::ItemPut: sku name price stock list_price limit_per_buyer metadata);
associated!(sale_input::ItemPut: into_item);
fields!(sale_input::StockChange: sku delta);
fields!(sale_input::SalePatch: title description image_url checkout_url starts_at ends_at
    limit_per_buyer
    pay_within_seconds cooldown_seconds expected_buyers show_winners listed waitlist waitlist_size
    turnstile
    invited_group public_from);
associated!(sale_input::SalePatch: apply);

names!(secret: MIN_BYTES BadSetting Key Keyring required optional);
fields!(secret::BadSetting: variable fault);
associated!(secret::Key: new id sign verifies);
associated!(secret::Keyring: new current all ids is_secret);

names!(shopper: LoginForm Me Clock Shop TurnstileWidget Winners Winner);
fields!(shopper::LoginForm: token next);
fields!(shopper::Me: buyer name expires_at groups login_url);
fields!(shopper::Clock: now_ms);
fields!(shopper::Shop: name logo_url color turnstile);
fields!(shopper::TurnstileWidget: site_key script_url);
fields!(shopper::Winners: winners);
fields!(shopper::Winner: rank name item);
associated!(shopper::Winner: masked);

names!(snapshot: PublicSale PublicItem Snapshot Listing Index);
fields!(snapshot::PublicSale: id title description image_url currency currency_exponent starts_at
    ends_at
    limit_per_buyer pay_within_seconds cooldown_seconds show_winners test turnstile invited_group
    public_from mode
    waitlist waitlist_size waitlist_open entries waiting draw status items);
fields!(snapshot::PublicItem: sku name price list_price limit_per_buyer total available may_return);
fields!(snapshot::Snapshot: sale paused settled waitlist_room blocked_at crowd);
associated!(snapshot::Snapshot: new window sale_at check_window position check_units);
fields!(snapshot::Listing: sales);
fields!(snapshot::Index: sales);

names!(timestamp: Timestamp);
associated!(timestamp::Timestamp: from_ms ms seconds plus_ms plus_seconds ms_since);

names!(values: Metadata Name Group TurnstileToken Description WebUrl Currency Quantity Price Amount
    Stock Limit
    ExpectedBuyers HoldSeconds CooldownSeconds Shards WaitlistSize PageSize);
associated!(values::Metadata: to_json);
associated!(values::Name: as_str lenient);
associated!(values::Group: as_str);
associated!(values::TurnstileToken: as_str);
associated!(values::Description: as_str);
associated!(values::WebUrl: as_str with_parameter);
associated!(values::Currency: as_str);
associated!(values::Quantity: MIN MAX get);
associated!(values::Price: MIN MAX get);
associated!(values::Amount: MIN MAX get);
associated!(values::Stock: MIN MAX get);
associated!(values::Limit: MIN MAX get);
associated!(values::ExpectedBuyers: MIN MAX get);
associated!(values::HoldSeconds: MIN MAX get);
associated!(values::CooldownSeconds: MIN MAX get);
associated!(values::Shards: MIN MAX get);
associated!(values::WaitlistSize: MIN MAX get);
associated!(values::PageSize: MIN MAX get);
