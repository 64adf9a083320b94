//! Errors as callers see them: `application/problem+json` (RFC 9457) with a stable `code`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::checkout::LimitBy;
use crate::ids::{ProductId, Sku};
use crate::product::Product;
use crate::sign_in::CodeLimit;
use crate::timestamp::Timestamp;
use crate::values::Limit;

pub const CONTENT_TYPE: &str = "application/problem+json";

/// Longer details are cut, since some quote the caller's own input.
const DETAIL_CHARS: usize = 600;

macro_rules! codes {
    ($($variant:ident = $name:literal, $status:literal, $title:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
        #[non_exhaustive]
        pub enum Code {
            $(#[serde(rename = $name)] $variant,)*
        }

        impl Code {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub const fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            pub const fn status(self) -> u16 {
                match self { $(Self::$variant => $status,)* }
            }

            const fn title(self) -> &'static str {
                match self { $(Self::$variant => $title,)* }
            }
        }
    };
}

codes! {
    InvalidRequest = "invalid_request", 400, "Invalid request";
    Unauthorized = "unauthorized", 401, "Unauthorized";
    InvalidLink = "invalid_link", 403, "Invalid link";
    InvalidTicket = "invalid_ticket", 403, "Invalid ticket";
    ChallengeFailed = "challenge_failed", 403, "Challenge failed";
    Forbidden = "forbidden", 403, "Forbidden";
    NotInvited = "not_invited", 403, "Not invited";
    NotFound = "not_found", 404, "Not found";
    MethodNotAllowed = "method_not_allowed", 405, "Method not allowed";
    NotStarted = "not_started", 409, "Not started";
    Ended = "ended", 409, "Ended";
    Paused = "paused", 409, "Paused";
    NotYourTurn = "not_your_turn", 409, "Not your turn";
    SoldOut = "sold_out", 409, "Sold out";
    LimitReached = "limit_reached", 409, "Limit reached";
    WrongState = "wrong_state", 409, "Wrong state";
    AlreadyExists = "already_exists", 409, "Already exists";
    NotEnoughStock = "not_enough_stock", 409, "Not enough stock";
    WaitlistFull = "waitlist_full", 409, "Waitlist full";
    LinkExpired = "link_expired", 410, "Link expired";
    TooLarge = "too_large", 413, "Too large";
    IdempotencyMismatch = "idempotency_mismatch", 422, "Idempotency mismatch";
    AmountMismatch = "amount_mismatch", 422, "Amount mismatch";
    RateLimited = "rate_limited", 429, "Rate limited";
    Internal = "internal", 500, "Internal error";
    Busy = "busy", 503, "Busy";
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, thiserror::Error)]
#[error("{detail} ({})", code.as_str())]
pub struct Problem {
    pub title: String,
    pub status: u16,
    pub code: Code,
    /// The cause, in words.
    pub detail: String,
    #[serde(flatten)]
    pub extra: Box<Extra>,
}

/// The fields that only some codes have.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Extra {
    /// With `not_started`: the server's clock.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub now_ms: Option<i64>,
    /// With `not_started`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub starts_at: Option<Timestamp>,
    /// With `sold_out`: the items that fall short.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skus: Option<Vec<Sku>>,
    /// With `sold_out`: whether unpaid holds could still free what was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub may_return: Option<bool>,
    /// With `sold_out`: true if the buyer can join a waitlist.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waitlist: Option<bool>,
    /// With `limit_reached`: the limit, in units. It is the sale's, unless `product` or `sku` says
    /// whose it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<u32>,
    /// With `limit_reached`: the product whose limit it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub product: Option<ProductId>,
    /// With `limit_reached`: the item whose limit it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sku: Option<Sku>,
    /// With `limit_reached`: what the buyer shares with another account, whose orders or entry
    /// count too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit_by: Option<LimitBy>,
    /// With `busy`: true if the cause is that Stripe is slow or down, not the crowd.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub payment_unavailable: Option<bool>,
    /// With `rate_limited`: true if the cause is the sale's `cooldown_seconds`, not a throttle.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cooldown: Option<bool>,
    /// With `rate_limited`, for a code by e-mail, unless the cause is the edge's throttle.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code_limit: Option<CodeLimit>,
    /// With `busy`: true if the cause is that Turnstile could not check the token, not the crowd.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub challenge_unavailable: Option<bool>,
    /// With `busy`: true if the Turnstile token may have been used up, so that the next request
    /// needs a new one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub challenge_spent: Option<bool>,
    /// With `unauthorized`, at the edge: where a shopper logs in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub login_url: Option<String>,
    /// With `busy` and `rate_limited`: the same as the `Retry-After` header.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_after_seconds: Option<u32>,
    /// At the edge, for what a shopper tried to do: a short code that tells support when and why it
    /// was refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
}

impl Problem {
    pub fn new(code: Code, detail: impl Into<String>) -> Self {
        let mut detail = detail.into();
        if let Some((cut, _)) = detail.char_indices().nth(DETAIL_CHARS) {
            detail.replace_range(cut.., "…");
        }
        Self {
            title: code.title().into(),
            status: code.status(),
            code,
            detail,
            extra: Box::default(),
        }
    }

    pub fn invalid(detail: impl Into<String>) -> Self {
        Self::new(Code::InvalidRequest, detail)
    }

    pub fn not_found(what: &str) -> Self {
        Self::new(Code::NotFound, format!("there is no such {what}"))
    }

    pub fn wrong_state(detail: impl Into<String>) -> Self {
        Self::new(Code::WrongState, detail)
    }

    pub fn too_large(limit_bytes: usize) -> Self {
        Self::new(
            Code::TooLarge,
            format!("the body must be at most {limit_bytes} bytes"),
        )
    }

    pub fn busy(cause: &str) -> Self {
        Self::new(Code::Busy, format!("{cause}; send the same request again")).retry_after(1)
    }

    pub fn rate_limited(detail: impl Into<String>, wait_ms: u32) -> Self {
        Self::new(Code::RateLimited, detail).retry_after(wait_ms.div_ceil(1_000).max(1))
    }

    pub fn not_started(now: Timestamp, starts_at: Timestamp) -> Self {
        let mut problem = Self::new(Code::NotStarted, format!("the sale starts at {starts_at}"));
        problem.extra.now_ms = Some(now.ms());
        problem.extra.starts_at = Some(starts_at);
        problem
    }

    pub fn sold_out(skus: Vec<Sku>, may_return: bool) -> Self {
        let names: Vec<_> = skus.iter().map(Sku::as_str).collect();
        let mut problem = Self::new(
            Code::SoldOut,
            format!("not enough units are left of {}", names.join(", ")),
        );
        problem.extra.skus = Some(skus);
        problem.extra.may_return = Some(may_return);
        problem
    }

    /// The sale's own limit.
    pub fn limit_reached(limit: Limit) -> Self {
        Self::past_limit(limit, format_args!("in this sale"))
    }

    pub fn item_limit_reached(limit: Limit, sku: &Sku) -> Self {
        let mut problem = Self::past_limit(limit, format_args!("of {sku}"));
        problem.extra.sku = Some(sku.clone());
        problem
    }

    pub fn product_limit_reached(limit: Limit, product: &Product) -> Self {
        let mut problem = Self::past_limit(limit, format_args!("of {}", product.name));
        problem.extra.product = Some(product.id.clone());
        problem
    }

    fn past_limit(limit: Limit, whose: std::fmt::Arguments<'_>) -> Self {
        let detail = format!("a buyer may have at most {limit} {whose}");
        let mut problem = Self::new(Code::LimitReached, detail);
        problem.extra.limit = Some(limit.get());
        problem
    }

    /// Adds to a `sold_out` that there is a waitlist to join.
    pub fn with_waitlist(mut self, has_room: bool) -> Self {
        let can_join = has_room && self.code == Code::SoldOut;
        self.extra.waitlist = can_join.then_some(true);
        self
    }

    pub fn no_proof_yet() -> Self {
        Self::wrong_state("the proof is published once the draw has closed and its list is frozen")
    }

    pub fn link_expired() -> Self {
        Self::new(
            Code::LinkExpired,
            "the link has expired and bought nothing; ask for a new one",
        )
    }

    pub fn retry_after(mut self, seconds: u32) -> Self {
        self.extra.retry_after_seconds = Some(seconds);
        self
    }
}
