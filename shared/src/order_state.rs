//! An order's life: its states, and what each action does to each of them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{event::EventType, problem::Problem};

/// An enum whose variants have one spelling, on the wire and in the ledger. It is exported for the
/// origin's own enums alone.
#[doc(hidden)]
#[macro_export]
macro_rules! named_enum {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
        #[non_exhaustive]
        pub enum $name {
            $(#[serde(rename = $text)] $variant,)*
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub const fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::input::Invalid;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                match text {
                    $($text => Ok(Self::$variant),)*
                    _ => {
                        let names = [$($text),*].join(", ");
                        Err($crate::input::Invalid(format!("must be one of {names}")))
                    }
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }
    };
}
pub(crate) use named_enum;

named_enum!(OrderState {
    Pending = "pending",
    Rejected = "rejected",
    Held = "held",
    Paid = "paid",
    Shipped = "shipped",
    Expired = "expired",
    Cancelled = "cancelled",
    RefundDue = "refund_due",
    Refunded = "refunded",
});

named_enum!(
    /// Why an order is `rejected`, `cancelled`, `refund_due` or `refunded`.
    Reason {
        NotStarted = "not_started",
        Ended = "ended",
        Paused = "paused",
        SoldOut = "sold_out",
        LimitReached = "limit_reached",
        LinkExpired = "link_expired",
        InvalidRequest = "invalid_request",
        Forbidden = "forbidden",
        CancelledByBuyer = "cancelled_by_buyer",
        CancelledByOperator = "cancelled_by_operator",
        Settled = "settled",
        Restocked = "restocked",
        WrittenOff = "written_off",
    }
);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    /// A payment with a new id. `obstacle` is what would stop a lapsed order from taking its units
    /// again.
    Pay {
        obstacle: Option<Reason>,
    },
    Expire,
    CancelByBuyer,
    CancelByOperator,
    Ship,
    Refund {
        restock: bool,
    },
}

/// What an action makes of an order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub state: OrderState,
    pub reason: Option<Reason>,
    pub event: EventType,
}

impl OrderState {
    /// Whether the order has its units, and so counts toward its buyer's limits.
    pub const fn is_live(self) -> bool {
        matches!(self, Self::Held | Self::Paid | Self::Shipped)
    }

    pub const fn is_sold(self) -> bool {
        matches!(self, Self::Paid | Self::Shipped)
    }

    /// The step that `action` takes from this state, or `None` if it has happened already.
    /// An action that this state does not allow is `wrong_state`.
    pub fn after(self, reason: Option<Reason>, action: Action) -> Result<Option<Step>, Problem> {
        use {Action::*, EventType as E, OrderState::*};
        let step = |state, reason, event| {
            Ok(Some(Step {
                state,
                reason,
                event,
            }))
        };
        match (self, action) {
            (Held, Pay { .. }) => step(Paid, None, E::OrderPaid),
            (Cancelled, Pay { .. }) if reason == Some(Reason::CancelledByOperator) => {
                step(RefundDue, reason, E::OrderRefundDue)
            }
            (Expired | Cancelled, Pay { obstacle: None }) => step(Paid, None, E::OrderPaid),
            (Expired | Cancelled, Pay { obstacle }) => step(RefundDue, obstacle, E::OrderRefundDue),
            (Paid | Shipped | RefundDue | Refunded, Pay { .. }) => {
                step(self, reason, E::OrderDuplicatePayment)
            }
            (Held, Expire) => step(Expired, None, E::OrderExpired),
            (Held, CancelByBuyer) => {
                step(Cancelled, Some(Reason::CancelledByBuyer), E::OrderCancelled)
            }
            (Held, CancelByOperator) => step(
                Cancelled,
                Some(Reason::CancelledByOperator),
                E::OrderCancelled,
            ),
            (Paid, Ship) => step(Shipped, None, E::OrderShipped),
            (Paid | Shipped, Refund { restock: true }) => {
                step(Refunded, Some(Reason::Restocked), E::OrderRefunded)
            }
            (Paid | Shipped, Refund { restock: false }) => {
                step(Refunded, Some(Reason::WrittenOff), E::OrderRefunded)
            }
            (RefundDue, Refund { .. }) => {
                // After a refund that failed, the reason still says what became of the units.
                let of_units = |it: &Reason| matches!(it, Reason::Restocked | Reason::WrittenOff);
                step(Refunded, reason.filter(of_units), E::OrderRefunded)
            }
            (Expired, Expire)
            | (Cancelled, CancelByBuyer | CancelByOperator)
            | (Shipped, Ship)
            | (Refunded, Refund { .. }) => Ok(None),
            _ => Err(Problem::wrong_state(format!(
                "an order that is {self} cannot be {}",
                action.participle()
            ))),
        }
    }
}

impl Action {
    const fn participle(self) -> &'static str {
        match self {
            Self::Pay { .. } => "paid",
            Self::Expire => "expired",
            Self::CancelByBuyer | Self::CancelByOperator => "cancelled",
            Self::Ship => "shipped",
            Self::Refund { .. } => "refunded",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Action::*, OrderState::*, *};

    #[test]
    fn every_state_meets_every_action() {
        let actions = [
            Pay { obstacle: None },
            Pay {
                obstacle: Some(Reason::SoldOut),
            },
            Expire,
            CancelByBuyer,
            Ship,
            Refund { restock: true },
        ];
        // `=` is a repeat that changes nothing, and `!` is `wrong_state`.
        for (state, expected) in [
            (Pending, "! ! ! ! ! !"),
            (Rejected, "! ! ! ! ! !"),
            (Held, "paid paid expired cancelled ! !"),
            (Paid, "paid paid ! ! shipped refunded"),
            (Shipped, "shipped shipped ! ! = refunded"),
            (Expired, "paid refund_due = ! ! !"),
            (Cancelled, "paid refund_due ! = ! !"),
            (RefundDue, "refund_due refund_due ! ! ! refunded"),
            (Refunded, "refunded refunded ! ! ! ="),
        ] {
            let outcome = |action| {
                state
                    .after(None, action)
                    .map_or("!", |s| s.map_or("=", |s| s.state.as_str()))
            };
            assert_eq!(actions.map(outcome).join(" "), expected, "from {state}");
        }
    }

    #[test]
    fn a_payment_never_revives_what_an_operator_cancelled() {
        let step = Cancelled
            .after(Some(Reason::CancelledByOperator), Pay { obstacle: None })
            .unwrap()
            .unwrap();
        assert_eq!(
            (step.state, step.event),
            (RefundDue, EventType::OrderRefundDue)
        );
    }
}
