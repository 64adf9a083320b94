//! Whether shoppers can sign in.

use super::{Facts, Verdict};
use crate::model::checklist::Check;

/// The doctor's checks that are judged here and nowhere else.
pub const CHECKS: [&str; 2] = ["oidc", "codes"];

/// One that the edge offers.
struct Way<'a> {
    name: String,
    failure: Option<&'a Check>,
}

pub fn ways(facts: &Facts<'_>) -> Verdict {
    let Some(offered) = &facts.diagnosis.sign_in else {
        return facts.edge_did_not_say("The ways to sign in");
    };
    let mut ways = Vec::new();
    if offered.login_url.is_some() {
        ways.push(Way {
            name: "at the shop's own login".into(),
            failure: facts.failure(&["buyer_secret"]),
        });
    }
    if let Some(provider) = &offered.provider {
        ways.push(Way {
            name: format!("with {provider}"),
            failure: facts.failure(&["oidc"]),
        });
    }
    if offered.email {
        let challenge = facts.failure(&["turnstile"]).filter(|_| offered.turnstile);
        ways.push(Way {
            name: "with a code by e-mail".into(),
            failure: facts.failure(&["smtp", "codes"]).or(challenge),
        });
    }
    if ways.is_empty() {
        return Verdict::problem(
            "The sale's page offers no way to sign in, so only a shopper who arrives with the \
             shop's token can buy.",
            "Give the edge DOORBUSTER_LOGIN_URL or an OpenID Connect provider, or give the origins \
             DOORBUSTER_SMTP_URL for codes by e-mail.",
        );
    }
    judge(facts, &ways)
}

fn judge(facts: &Facts<'_>, ways: &[Way<'_>]) -> Verdict {
    let mut broken = ways
        .iter()
        .filter_map(|way| Some((&way.name, way.failure?)));
    if let Some((name, failure)) = broken.next() {
        let mut verdict = Verdict::of(failure);
        verdict.detail = format!("Shoppers cannot sign in {name}. {}", verdict.detail);
        if ways.iter().any(|way| way.failure.is_none()) {
            return verdict.at_most_a_warning();
        }
        return verdict;
    }
    // The edge tries its ways only for a caller whose secret it accepts.
    if facts.failure(&["edge", "edge_secret"]).is_some() {
        return facts.edge_did_not_say("Whether signing in works");
    }
    if let Some(warned) = facts
        .checks(&CHECKS)
        .into_iter()
        .find(|it| it.remedy.is_some())
    {
        return Verdict::of(warned).at_most_a_warning();
    }
    let names: Vec<_> = ways.iter().map(|way| way.name.as_str()).collect();
    Verdict::ok(format!("Shoppers sign in {}.", names.join(", or ")))
}

/// Only the shop's own token, or a provider's, can say that a buyer is in a group.
pub fn invited(facts: &Facts<'_>) -> Option<Verdict> {
    let terms = &facts.sale.terms;
    let group = terms.invited_group.as_ref()?;
    let offered = facts.diagnosis.sign_in.as_ref()?;
    let is_public = terms.public_from.is_some_and(|from| from <= facts.now);
    if is_public || offered.login_url.is_some() || offered.provider.is_some() {
        return None;
    }
    Some(Verdict::warning(
        format!(
            "The sale is for the group {group}, and no way to sign in on its page puts a shopper \
             in a group."
        ),
        "Unless the shop sends its members here with a token, give the edge DOORBUSTER_LOGIN_URL \
         or open the sale to all.",
    ))
}
