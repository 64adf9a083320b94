//! Bringing one order in line with Stripe.

use doorbuster_shared::ids::OrderId;

use super::Payments;
use crate::error::Error;
use crate::model::{Call, ChargeNews, ChargeRow, OrderRow};
use crate::providers::stripe::{StripeError, Units};
use crate::rules::charge::{is_news, owed_call};
use crate::{clock, ledger};

/// The longest way has four calls: expire, capture, a second look after its refusal, and release.
const MAX_CALLS: usize = 5;

#[derive(Debug, thiserror::Error)]
pub enum Setback {
    #[error(transparent)]
    Ledger(#[from] Error),
    #[error(transparent)]
    Stripe(#[from] StripeError),
    #[error("this origin has no Stripe key of the kind, live or test, that opened the page")]
    NoKey,
    #[error("Stripe took the call to {0:?}, and does not show its effect yet")]
    NoEffect(Call),
}

impl Payments {
    /// Asks Stripe, tells the ledger, and makes the call that is then owed, until none is. Every call
    /// follows the commit that calls for it. After a setback it is safe to begin again.
    pub(super) async fn attend(&self, id: OrderId) -> Result<Option<ChargeRow>, Setback> {
        let (mut row, billing) = ledger::orders::by_id(&self.stores.ledger, id, None).await?;
        let units = Units::of(&billing.terms.currency).map_err(Error::from)?;
        let mut last: Option<(Call, Result<(), String>)> = None;
        for _ in 0..MAX_CALLS {
            row = self.look(row, units).await?;
            let (Some(charge), Some(call)) = (&row.charge, owed_call(&row, clock::now())) else {
                break;
            };
            // Stripe also refuses what has been done already. So a refusal counts only if the call
            // is still owed after a new look.
            match last.take().filter(|(made, _)| *made == call) {
                None => {}
                Some((_, Ok(()))) => return Err(Setback::NoEffect(call)),
                Some((Call::Capture | Call::Refund | Call::RefundPart(_), Err(cause))) => {
                    tracing::warn!(order = %id, ?call, cause, "Stripe refused a call");
                    let session_id = charge.session.id.clone();
                    let news = ChargeNews::Refused {
                        session_id,
                        call,
                        cause,
                    };
                    row = self.orders.tell(id, news).await?;
                    continue;
                }
                Some((_, Err(cause))) => return Err(StripeError::Refused(cause).into()),
            }
            let stripe = self.account(charge.session.is_live).ok_or(Setback::NoKey)?;
            last = match self.counted(stripe.make(call, &row, charge, units).await) {
                Ok(()) => Some((call, Ok(()))),
                Err(StripeError::Refused(cause)) => Some((call, Err(cause))),
                Err(error) => return Err(error.into()),
            };
        }
        Ok(row.charge.map(|charge| *charge))
    }

    /// Gives the order as Stripe's word leaves it. It takes the sale's lock only for news.
    async fn look(&self, row: OrderRow, units: Units) -> Result<OrderRow, Setback> {
        let Some(charge) = &row.charge else {
            return Ok(row);
        };
        let stripe = self.account(charge.session.is_live).ok_or(Setback::NoKey)?;
        let seen = self.counted(stripe.look(charge, units).await)?;
        if !is_news(charge, &seen) {
            return Ok(row);
        }
        let session_id = charge.session.id.clone();
        let news = ChargeNews::Seen { session_id, seen };
        Ok(self.orders.tell(row.id, news).await?)
    }
}
