//! Holds the findings against what sales need: all of them for the command, or one for its
//! checklist. No check leaves here with a secret in it.

use doorbuster_shared::draw::{Beacon, Phase};
use doorbuster_shared::ids::SaleId;
use doorbuster_shared::sale::Sale;
use doorbuster_shared::sign_in::SignInWays;

use super::{Check, Doctor, Findings, clocks, services, stripe, without_secrets};
use crate::model::checklist::{Diagnosis, StripeKey};

/// The sales that cannot go on without an outside service.
#[derive(Default)]
pub struct Needs {
    pub turnstile: Vec<SaleId>,
    pub drand: Vec<SaleId>,
    pub stripe: stripe::Sales,
}

impl Doctor {
    /// Every check, in the order that they are printed. `admin` says how reading `needs` went.
    pub fn report(&self, findings: &Findings, admin: Check, needs: Option<&Needs>) -> Vec<Check> {
        let mut checks = vec![Check::passed(
            "settings",
            "the origin's settings are complete",
        )];
        checks.extend(findings.of_stores_and_origins());
        checks.push(admin);
        checks.extend(findings.of_edge_and_relays(needs));
        checks.extend_from_slice(&findings.live_key);
        checks.extend_from_slice(&findings.test_key);
        if let Some(needs) = needs {
            checks.extend(stripe::keys_against_sales(
                self.stripe.as_ref(),
                &needs.stripe,
            ));
        }
        checks.extend_from_slice(&findings.stripe_reports);
        checks.extend_from_slice(&findings.mail);
        hide_secrets(checks)
    }

    pub(crate) fn diagnose(
        &self,
        findings: &Findings,
        sign_in: Option<SignInWays>,
        sale: &Sale,
    ) -> Diagnosis {
        let stripe_key = self.stripe_key_for(sale);
        let mut checks = findings.of_stores_and_origins();
        checks.extend(findings.of_edge_and_relays(Some(&needs_of(sale))));
        match stripe_key {
            Some(StripeKey::Live) => checks.extend_from_slice(&findings.live_key),
            Some(StripeKey::Test) => checks.extend_from_slice(&findings.test_key),
            None => {}
        }
        checks.extend_from_slice(&findings.stripe_reports);
        checks.extend_from_slice(&findings.mail);
        Diagnosis {
            checked_at: findings.began_at,
            checks: hide_secrets(checks),
            has_edge_url: self.reach.edge_url.is_some(),
            sign_in,
            stripe_key,
        }
    }

    fn stripe_key_for(&self, sale: &Sale) -> Option<StripeKey> {
        let settings = self.stripe.as_ref()?;
        if settings.is_live_for(sale.terms.test) {
            return Some(StripeKey::Live);
        }
        settings.test_key.as_ref().map(|_| StripeKey::Test)
    }
}

impl Findings {
    fn of_stores_and_origins(&self) -> Vec<Check> {
        [&self.mysql[..], &self.redis, &self.origins].concat()
    }

    fn of_edge_and_relays(&self, needs: Option<&Needs>) -> Vec<Check> {
        let mut checks = self.edge.checks.clone();
        checks.push(clocks::edge_against_mysql(
            self.edge.clock,
            self.mysql_clock,
        ));
        let want_turnstile = needs.map(|needs| needs.turnstile.as_slice());
        checks.push(services::turnstile(
            self.edge.report.as_ref(),
            want_turnstile,
        ));
        checks.extend_from_slice(&self.relays);
        if self.relays.is_empty() {
            checks.push(services::no_relays(
                needs.map(|needs| needs.drand.as_slice()),
            ));
        }
        checks
    }
}

fn needs_of(sale: &Sale) -> Needs {
    let mut needs = Needs::default();
    if sale.terms.turnstile {
        needs.turnstile.push(sale.id.clone());
    }
    if let Some(draw) = &sale.draw
        && draw.phase != Phase::Decided
        && matches!(draw.beacon, Beacon::Drand { .. })
    {
        needs.drand.push(sale.id.clone());
    }
    needs
}

fn hide_secrets(mut checks: Vec<Check>) -> Vec<Check> {
    for check in &mut checks {
        check.detail = without_secrets(&check.detail);
    }
    checks
}
