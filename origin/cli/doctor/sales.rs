//! What the sales need, as the admin listener lists them.

use doorbuster::doctor::{Check, Needs};
use doorbuster_shared::checkout::CheckoutKind;
use doorbuster_shared::draw::{Beacon, Phase};
use doorbuster_shared::sale::Status;

use crate::{admin::Admin, views};

/// Reads the sales, which also tries the admin key.
pub async fn needs(admin: &Admin) -> (Check, Option<Needs>) {
    let awaits_drand = |draw: &views::Draw| {
        draw.phase != Phase::Decided
            && matches!(draw.beacon, views::Beacon::Known(Beacon::Drand { .. }))
    };
    let read = async {
        let mut pages = admin.get(&["sales"]).pages();
        let mut needs = Needs::default();
        while let Some(page) = pages.next().await? {
            for answer in page {
                let sale: views::Sale = answer.read()?;
                if sale.terms.turnstile && sale.status != Status::Ended {
                    needs.turnstile.push(sale.id.clone());
                }
                if sale.terms.checkout == CheckoutKind::Stripe && sale.settled_at.is_none() {
                    let sales = &mut needs.stripe;
                    let of_kind = if sale.terms.test {
                        &mut sales.test
                    } else {
                        &mut sales.real
                    };
                    of_kind.push(sale.id.clone());
                }
                if sale.draw.as_ref().is_some_and(awaits_drand) {
                    needs.drand.push(sale.id);
                }
            }
        }
        anyhow::Ok(needs)
    };
    match read.await {
        Ok(needs) => (
            Check::passed("admin", "the admin listener accepts the key"),
            Some(needs),
        ),
        Err(error) => {
            let remedy = "Check DOORBUSTER_ADMIN_URL, and that the origin runs with this \
                          DOORBUSTER_ADMIN_KEY.";
            (Check::failed("admin", format!("{error:#}"), remedy), None)
        }
    }
}
