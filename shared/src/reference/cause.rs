//! What a refused shopper was trying to do, and why they could not.
//!
//! The numbers are in references that shoppers hold, so none may change or be used again. One that
//! only a newer edge knows is read as `Unknown`.

use crate::checkout::LimitBy;
use crate::problem::{Code, Problem};
use crate::sign_in::CodeLimit;

macro_rules! numbered {
    ($name:ident, $label:ident: $type:ty; $($number:literal $variant:ident = $value:expr, $words:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum $name {
            $($variant = $number,)*
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub const fn $label(self) -> $type {
                match self { $(Self::$variant => $value,)* }
            }

            /// A part of a sentence, for support.
            pub const fn words(self) -> &'static str {
                match self { $(Self::$variant => $words,)* }
            }

            pub(super) const fn number(self) -> u32 {
                self as u32
            }

            pub(super) const fn numbered(number: u32) -> Self {
                match number {
                    $($number => Self::$variant,)*
                    _ => Self::Unknown,
                }
            }
        }
    };
}

numbered! {
    Action, as_str: &'static str;
    0 Unknown = "unknown", "do something that this origin is too old to name";
    1 Link = "link", "begin a purchase or an entry";
    2 Buy = "buy", "complete a purchase or an entry";
    3 Room = "room", "take or keep a place in the waiting room";
    4 JoinWaitlist = "join_waitlist", "join the waitlist";
    5 LeaveWaitlist = "leave_waitlist", "leave the waitlist";
    6 Reminder = "reminder", "set or end a reminder";
    7 ShowOrder = "show_order", "see an order";
    8 CancelOrder = "cancel_order", "cancel an order";
    9 Checkout = "checkout", "pay for an order";
    10 ShopSignIn = "shop_sign_in", "sign in by way of the shop";
    11 AskForCode = "ask_for_code", "have a sign-in code sent by e-mail";
    12 AnswerCode = "answer_code", "sign in with a code";
    13 ProviderSignIn = "provider_sign_in", "sign in at the identity provider";
}

impl Action {
    pub const fn is_about_an_order(self) -> bool {
        matches!(self, Self::ShowOrder | Self::CancelOrder | Self::Checkout)
    }
}

numbered! {
    Cause, code: Code;
    0 Unknown = Code::Internal, "it was refused for a cause that a newer version knows";

    // Each code, where no more is known.
    1 InvalidRequest = Code::InvalidRequest, "the request was malformed, or named an item that the sale does not have";
    2 Unauthorized = Code::Unauthorized, "their login was not valid: it was badly signed, or lacked what it needs";
    3 InvalidLink = Code::InvalidLink, "their link had been altered, or was made for another account";
    4 InvalidTicket = Code::InvalidTicket, "their waiting-room ticket was missing, altered or another account's";
    5 ChallengeFailed = Code::ChallengeFailed, "they did not pass the check for bots";
    6 Forbidden = Code::Forbidden, "the request came from a site that is not allowed to make it";
    7 NotInvited = Code::NotInvited, "the sale was for invited buyers, and their login did not name the invited group";
    8 NotFound = Code::NotFound, "there was no such thing for them: it was mistyped, deleted, a draft, not set up or another account's";
    9 NotStarted = Code::NotStarted, "the sale had not yet opened to them";
    10 Ended = Code::Ended, "the sale had ended";
    11 Paused = Code::Paused, "the sale was paused";
    12 NotYourTurn = Code::NotYourTurn, "their turn in the waiting room had not come";
    13 SoldOut = Code::SoldOut, "too few units were left of what they chose";
    14 LimitReached = Code::LimitReached, "it would have taken them past the sale's limit for each buyer";
    15 WrongState = Code::WrongState, "that was not possible as things stood";
    16 WaitlistFull = Code::WaitlistFull, "the waitlist was full";
    17 LinkExpired = Code::LinkExpired, "their link had expired, and bought nothing";
    18 TooLarge = Code::TooLarge, "the request was too large";
    19 RateLimited = Code::RateLimited, "they had sent too many requests";
    20 Internal = Code::Internal, "something failed on the shop's side, which the logs of that time should show";
    21 Busy = Code::Busy, "the shop was too busy to answer, so it may have gone through all the same";

    // What support must tell apart.
    22 Blocked = Code::Forbidden, "their account was blocked from the sale";
    23 NoLogin = Code::Unauthorized, "they were not logged in";
    24 LoginExpired = Code::Unauthorized, "their login had expired";
    25 WrongCode = Code::Unauthorized, "the code was wrong, used or too old";
    26 SoldOutForNow = Code::SoldOut, "too few units were left of what they chose, though unpaid holds could still have freed some";
    27 ItemLimit = Code::LimitReached, "it would have taken them past an item's limit for each buyer";
    28 ProductLimit = Code::LimitReached, "it would have taken them past a product's limit for each buyer";
    29 SharedEmail = Code::LimitReached, "the limit was used up by another account with the same e-mail address";
    30 SharedCard = Code::LimitReached, "the limit was used up by another account with the same card";
    31 SharedAddress = Code::LimitReached, "the limit was used up by another account with the same shipping address";
    32 Cooldown = Code::RateLimited, "the sale's cooldown since their last try had not passed";
    33 AddressThrottled = Code::RateLimited, "too many requests had come from their network, which others may share";
    34 CodesToNetwork = Code::RateLimited, "too many codes had been asked for from their network";
    35 CodesToRecipient = Code::RateLimited, "too many codes had been sent to that e-mail address";
    36 CodesOfShop = Code::RateLimited, "the shop had sent all the codes that it may for a while";
    37 NotAdmitted = Code::Busy, "far more buyers were asking than there were units, and the lottery did not pick them that second";
    38 OriginUnreachable = Code::Busy, "the shop's servers did not answer in time, so it may have gone through all the same";
    39 PaymentUnavailable = Code::Busy, "Stripe was slow or down, and the order stayed held";
    40 ChallengeUnavailable = Code::Busy, "the service that checks for bots did not answer";
    41 ProviderDenied = Code::Unauthorized, "they cancelled there, or the provider turned them down";
    42 ProviderExpired = Code::Unauthorized, "they took too long, or came back in another browser";
    43 ProviderUnavailable = Code::Busy, "the provider failed or is not set up right, which the edge's log of that time should show";
}

impl Cause {
    /// A few causes differ only in the refusal's `detail`. If that is reworded, they fall back to
    /// their code's.
    pub fn of(problem: &Problem) -> Self {
        let Problem { code, extra, .. } = problem;
        let says = |words| problem.detail.contains(words);
        match code {
            Code::Forbidden if *problem == crate::blocked::refusal() => Self::Blocked,
            Code::Unauthorized if says("no buyer token") => Self::NoLogin,
            Code::Unauthorized if says("token has expired") => Self::LoginExpired,
            Code::Unauthorized if says("code is wrong") => Self::WrongCode,
            Code::SoldOut if extra.may_return == Some(true) => Self::SoldOutForNow,
            Code::LimitReached => match extra.limit_by {
                Some(LimitBy::Email) => Self::SharedEmail,
                Some(LimitBy::Card) => Self::SharedCard,
                Some(LimitBy::Address) => Self::SharedAddress,
                None if extra.sku.is_some() => Self::ItemLimit,
                None if extra.product.is_some() => Self::ProductLimit,
                None => Self::LimitReached,
            },
            Code::RateLimited => match extra.code_limit {
                Some(CodeLimit::Network) => Self::CodesToNetwork,
                Some(CodeLimit::Recipient) => Self::CodesToRecipient,
                Some(CodeLimit::Shop) => Self::CodesOfShop,
                None if extra.cooldown == Some(true) => Self::Cooldown,
                None if says("this address") => Self::AddressThrottled,
                None => Self::RateLimited,
            },
            Code::Busy if extra.payment_unavailable == Some(true) => Self::PaymentUnavailable,
            Code::Busy if extra.challenge_unavailable == Some(true) => Self::ChallengeUnavailable,
            Code::Busy if says("more buyers are asking") => Self::NotAdmitted,
            Code::Busy if says("origin cannot be reached") => Self::OriginUnreachable,
            _ => Self::first_with(*code),
        }
    }

    /// `Unknown` for the codes that only an operator hears.
    fn first_with(code: Code) -> Self {
        let mut known = Self::ALL.iter().filter(|&&cause| cause != Self::Unknown);
        *known.find(|it| it.code() == code).unwrap_or(&Self::Unknown)
    }
}
