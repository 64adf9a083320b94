//! Which of the edge's routes a request is for.

use doorbuster_shared::ids::{OrderId, SaleId};
use doorbuster_shared::problem::{Code, Problem};

#[derive(Debug, PartialEq, Eq)]
pub enum Route {
    Page,
    /// A page whose address may hold a secret from a mail.
    PrivatePage,
    Preflight,
    LogIn,
    LogOut,
    Me,
    Time,
    Shop,
    Check,
    Sales,
    Summaries,
    Sale(SaleId),
    Winners(SaleId),
    Link(SaleId),
    Buy,
    Room(SaleId),
    RoomStatus(SaleId),
    Orders,
    Order(OrderId),
    Cancel(OrderId),
    Join(SaleId),
    Leave(SaleId),
    Entry(SaleId),
    Entries,
    Proof(SaleId),
    Standing(SaleId),
    AskForCode,
    AnswerCode,
    LeaveForProvider,
    BackFromProvider,
    Reminder(SaleId),
    Unsubscribe,
    Checkout(OrderId),
    StripeReport,
}

/// A request's address in its parts.
#[derive(Debug, PartialEq, Eq)]
pub struct Target<'a> {
    /// Scheme and host, as an `Origin` header would name them.
    pub site: &'a str,
    pub path: &'a str,
    pub query: &'a str,
}

impl<'a> Target<'a> {
    /// The runtime has already made `url` absolute and dropped its fragment.
    pub fn split(url: &'a str) -> Self {
        let (url, query) = url.split_once('?').unwrap_or((url, ""));
        // The first two slashes follow the scheme.
        let third_slash = url.match_indices('/').nth(2);
        let path_start = third_slash.map_or(url.len(), |(at, _)| at);
        let (site, path) = url.split_at(path_start);
        Self { site, path, query }
    }

    /// The first of this name in the query, for a route that lets a browser add others.
    pub fn parameter(&self, wanted: &str) -> Option<String> {
        let mut parameters = form_urlencoded::parse(self.query.as_bytes());
        parameters.find_map(|(name, value)| (name == wanted).then(|| value.into_owned()))
    }
}

impl Route {
    /// The refusal is `not_found` for an unknown path, then `method_not_allowed`, and then
    /// `not_found` for an id that cannot exist.
    pub fn find(method: &str, path: &str) -> Result<Self, Problem> {
        let sale = |id: &str| id.parse().map_err(|_| Problem::not_found("sale"));
        let order = |id: &str| id.parse().map_err(|_| Problem::not_found("order"));
        let segments: Vec<&str> = path.split('/').skip(1).take(6).collect();
        let (route, wanted) = match segments[..] {
            [""] | ["orders" | "logout"] | ["sales" | "orders", _] => (Ok(Self::Page), "GET"),
            ["login"] => (Ok(Self::PrivatePage), "GET"),
            ["login", "oidc"] => (Ok(Self::LeaveForProvider), "GET"),
            ["login", "oidc", "callback"] => (Ok(Self::BackFromProvider), "GET"),
            ["unsubscribe", _] if method == "POST" => (Ok(Self::Unsubscribe), "POST"),
            ["unsubscribe", _] => (Ok(Self::PrivatePage), "GET"),
            ["api", "login", "email"] => (Ok(Self::AskForCode), "POST"),
            ["api", "login", "code"] => (Ok(Self::AnswerCode), "POST"),
            ["session"] if method == "DELETE" => (Ok(Self::LogOut), "DELETE"),
            ["session"] => (Ok(Self::LogIn), "POST"),
            ["api", "me"] => (Ok(Self::Me), "GET"),
            ["api", "time"] => (Ok(Self::Time), "GET"),
            ["api", "shop"] => (Ok(Self::Shop), "GET"),
            ["api", "check"] => (Ok(Self::Check), "GET"),
            ["api", "sales"] => (Ok(Self::Sales), "GET"),
            ["api", "sale-summaries"] => (Ok(Self::Summaries), "GET"),
            ["api", "sales", id] => (sale(id).map(Self::Sale), "GET"),
            ["api", "sales", id, "winners"] => (sale(id).map(Self::Winners), "GET"),
            ["api", "sales", id, "links"] => (sale(id).map(Self::Link), "POST"),
            ["api", "sales", id, "room"] if method == "POST" => (sale(id).map(Self::Room), "POST"),
            ["api", "sales", id, "room"] => (sale(id).map(Self::RoomStatus), "GET"),
            ["api", "sales", id, "waitlist"] => (sale(id).map(Self::Join), "POST"),
            ["api", "sales", id, "waitlist", "leave"] => (sale(id).map(Self::Leave), "POST"),
            ["api", "sales", id, "entry"] => (sale(id).map(Self::Entry), "GET"),
            ["api", "sales", id, "proof"] => (sale(id).map(Self::Proof), "GET"),
            ["api", "sales", id, "mine"] => (sale(id).map(Self::Standing), "GET"),
            ["api", "sales", id, "reminder"] if matches!(method, "POST" | "DELETE") => {
                (sale(id).map(Self::Reminder), method)
            }
            ["api", "sales", id, "reminder"] => (sale(id).map(Self::Reminder), "GET"),
            ["api", "entries"] => (Ok(Self::Entries), "GET"),
            ["buy", ..] => (Ok(Self::Buy), "POST"),
            ["api", "orders"] => (Ok(Self::Orders), "GET"),
            ["api", "orders", id] => (order(id).map(Self::Order), "GET"),
            ["api", "orders", id, "cancel"] => (order(id).map(Self::Cancel), "POST"),
            ["api", "orders", id, "checkout"] => (order(id).map(Self::Checkout), "POST"),
            ["hooks", "stripe"] => (Ok(Self::StripeReport), "POST"),
            _ => return Err(Problem::not_found("route")),
        };
        match method {
            "OPTIONS" => Ok(Self::Preflight),
            "HEAD" if wanted == "GET" => route,
            _ if method == wanted => route,
            _ => Err(Problem::new(
                Code::MethodNotAllowed,
                format!("this route takes {wanted}, not {method}"),
            )),
        }
    }

    /// Whether it takes a POST from any site, as from a webmail's. Such a request carries its own
    /// proof, and no cookie counts for it.
    pub const fn is_for_any_site(&self) -> bool {
        matches!(self, Self::Unsubscribe | Self::StripeReport)
    }
}

/// The `Allow` header for a path.
pub fn allowed_methods(path: &str) -> String {
    let is_allowed = |method: &&str| {
        !Route::find(method, path).is_err_and(|problem| problem.code == Code::MethodNotAllowed)
    };
    ["GET", "HEAD", "POST", "DELETE", "OPTIONS"]
        .into_iter()
        .filter(is_allowed)
        .collect::<Vec<_>>()
        .join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_splits_into_site_path_and_query() {
        let expected = Target {
            site: "https://a.example:8443",
            path: "/api/sales",
            query: "cursor=a/b?",
        };
        assert_eq!(
            Target::split("https://a.example:8443/api/sales?cursor=a/b?"),
            expected
        );
    }

    #[test]
    fn a_link_is_never_spent_by_a_get() {
        assert_eq!(
            Route::find("GET", "/buy/abc").unwrap_err().code,
            Code::MethodNotAllowed
        );
        assert_eq!(allowed_methods("/buy/abc"), "POST, OPTIONS");
    }

    #[test]
    fn an_id_that_cannot_exist_is_not_found() {
        for path in [
            "/api/sales/UPPER",
            "/api/sales/",
            "/api/orders/7",
            "/api/sales/a/links/x",
            "/admin/sales",
        ] {
            assert_eq!(
                Route::find("GET", path).unwrap_err().code,
                Code::NotFound,
                "{path}"
            );
        }
    }
}
