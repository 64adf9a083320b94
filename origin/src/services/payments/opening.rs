//! Giving a winner Stripe's page.
//!
//! A page's address is given out only once the ledger has it. So a crash, or a second origin, can
//! leave a page behind at Stripe, but not one that anybody can pay on.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use doorbuster_shared::checkout::{CheckoutKind, CheckoutPage};
use doorbuster_shared::ids::OrderId;
use doorbuster_shared::jwt::Buyer;
use doorbuster_shared::problem::Problem;
use doorbuster_shared::sale::Terms;
use doorbuster_shared::visit::Visit;
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

use super::Payments;
use crate::error::{Error, Result};
use crate::model::{ChargeNews, OrderRow, Stage, StoredSale};
use crate::providers::stripe::{Page, StripeError, StripeSettings, Units, check_countries};
use crate::rules::charge::{check_payable, pay_by_in_outage};
use crate::{clock, ledger};

/// After this the shopper hears `busy`, and the opening goes on without them. It is less than any
/// call may take, so that they hear of Stripe, and not of the ledger.
const WAIT: Duration = Duration::from_millis(900);
pub(super) const MAX_OPENINGS: usize = 256;

type Outcome = Option<Result<CheckoutPage, Problem>>;

/// Those that are under way here. A second tap joins the first.
#[derive(Default)]
pub struct Openings(Mutex<HashMap<OrderId, watch::Receiver<Outcome>>>);

/// Refuses terms under which this origin could never take a payment rightly. A sale may be made
/// before there is any key.
pub fn check_sale(settings: Option<&StripeSettings>, terms: &Terms) -> Result<(), Problem> {
    if terms.checkout != CheckoutKind::Stripe {
        return Ok(());
    }
    Units::of(&terms.currency)?;
    terms.shipping.as_ref().map_or(Ok(()), check_countries)?;
    if terms.test && settings.is_some_and(|it| it.test_key.is_none()) {
        return Err(Problem::invalid(format!("test: {NO_TEST_KEY}")));
    }
    Ok(())
}

const NO_TEST_KEY: &str =
    "a test sale never uses a live key, and the origin has no DOORBUSTER_STRIPE_TEST_KEY";

impl Payments {
    /// The order's page, which stays the same until it can take no money.
    pub async fn open(self: &Arc<Self>, id: OrderId, buyer: Buyer) -> Result<CheckoutPage> {
        let deadline = Instant::now() + WAIT;
        let (row, billing) =
            ledger::orders::by_id(&self.stores.ledger, id, Some(&buyer.id)).await?;
        let stored = self.stores.catalog.find(&billing.sale).await?.stored();
        check_payable(&stored.sale.terms, &row)?;
        if let Some(page) = page_of(&row) {
            return Ok(page);
        }
        let visit = buyer
            .visit
            .ok_or_else(|| Problem::invalid("the edge named no site"))?;

        let needs_time = pay_by_in_outage(&stored.sale.terms, &row, clock::now()).is_some();
        let answer = match self.join_or_begin(stored, row, visit) {
            Some(mut outcome) => {
                match timeout_at(deadline, outcome.wait_for(Option::is_some)).await {
                    Ok(Ok(outcome)) => outcome.clone(),
                    _ => None,
                }
            }
            None => None,
        };
        let answer = answer.unwrap_or_else(|| Err(unavailable()));
        if needs_time
            && answer
                .as_ref()
                .is_err_and(|it| it.extra.payment_unavailable.is_some())
        {
            let orders = self.orders.clone();
            // If this fails, the shopper's next try does it.
            tokio::spawn(async move { orders.tell(id, ChargeNews::Unavailable).await });
        }
        Ok(answer?)
    }

    /// `None` if there is no room for another, or the order's last authorisation has yet to go.
    fn join_or_begin(
        self: &Arc<Self>,
        stored: Arc<StoredSale>,
        row: OrderRow,
        visit: Visit,
    ) -> Option<watch::Receiver<Outcome>> {
        let id = row.id;
        let mut openings = self.openings.0.lock();
        if let Some(outcome) = openings.get(&id) {
            return Some(outcome.clone());
        }
        if openings.len() >= MAX_OPENINGS || row.stage() == Some(Stage::Releasing) {
            return None;
        }
        let (tell, outcome) = watch::channel(None);
        openings.insert(id, outcome.clone());
        let payments = self.clone();
        tokio::spawn(async move {
            let opened = payments.open_at_stripe(&stored, &row, &visit).await;
            payments.openings.0.lock().remove(&id);
            tell.send_replace(Some(opened.map_err(Error::into_problem)));
        });
        Some(outcome)
    }

    async fn open_at_stripe(
        &self,
        stored: &StoredSale,
        row: &OrderRow,
        visit: &Visit,
    ) -> Result<CheckoutPage> {
        let sale = &stored.sale;
        let Some(settings) = &self.settings else {
            let detail = "payments are not set up: the origin has no DOORBUSTER_STRIPE_KEY";
            return Err(Problem::wrong_state(detail).into());
        };
        let stripe = self.account(settings.is_live_for(sale.terms.test));
        let stripe = stripe.ok_or_else(|| Problem::wrong_state(NO_TEST_KEY))?;
        let page = Page {
            sale,
            row,
            visit,
            number: row
                .charge
                .as_ref()
                .map_or(1, |last| last.session.number + 1),
        };
        let opened = stripe.open(&page, Units::of(&sale.terms.currency)?).await;
        let session = self.counted(opened).map_err(|error| {
            tracing::warn!(order = %row.id, sale = %sale.id, %error, "Stripe gave no page");
            match error {
                StripeError::Refused(cause) => {
                    Problem::wrong_state(format!("Stripe refuses this order: {cause}"))
                }
                _ => unavailable(),
            }
        })?;
        let row = self
            .orders
            .tell(row.id, ChargeNews::Opened(session))
            .await?;
        Ok(page_of(&row).ok_or_else(unavailable)?)
    }
}

fn page_of(row: &OrderRow) -> Option<CheckoutPage> {
    let charge = row.charge.as_ref()?;
    let url = charge.session.url.clone();
    matches!(charge.stage, Stage::Open | Stage::Authorised).then_some(CheckoutPage { url })
}

fn unavailable() -> Problem {
    let mut problem = Problem::busy("Stripe has not given a page yet, and the order is still held");
    problem.extra.payment_unavailable = Some(true);
    problem
}
