//! The page that an address was meant for, when a person has typed it or a chat has mangled it.
//!
//! A guess only undoes such damage. It never completes or corrects an id, so an unlisted sale is
//! found only by someone who has all of its id.

use doorbuster_shared::ids::{OrderId, SaleId};
use percent_encoding::percent_decode_str;

/// Addresses that begin so are for programs.
const NOT_PAGES: [&str; 4] = ["api", "buy", "session", "static"];

#[derive(Debug, PartialEq, Eq)]
pub enum Guess {
    /// The path of a page that is always there.
    Page(String),
    /// The first of these sales that exists.
    Sale(Vec<SaleId>),
    /// The same for an address of one word, which may as well be meant for nothing.
    Word(Vec<SaleId>),
    Nothing,
}

/// The sale whose page has exactly this path, if there is such a sale.
pub fn sale_of(path: &str) -> Option<SaleId> {
    path.strip_prefix("/sales/")?.parse().ok()
}

/// A path that is right as it is gives itself.
pub fn guess(path: &str) -> Guess {
    let segments = path.split('/').map(readings);
    let mut segments = segments.filter(|readings| !readings.is_empty());
    let Some(first) = segments.next() else {
        return Guess::Page("/".into());
    };
    let is_any_of = |words: &[&str]| first.iter().any(|word| words.contains(&word.as_str()));
    let is_sales = is_any_of(&["sales", "sale"]);
    let is_orders = is_any_of(&["orders", "order"]);
    match segments.next() {
        None if is_sales => Guess::Page("/".into()),
        None if is_orders => Guess::Page("/orders".into()),
        None if is_any_of(&["logout"]) => Guess::Page("/logout".into()),
        None if is_any_of(&["login"]) => Guess::Page("/login".into()),
        None if !is_any_of(&NOT_PAGES) => Guess::Word(sale_ids(&first)),
        Some(second) if is_sales => Guess::Sale(sale_ids(&second)),
        Some(second) if is_orders => {
            let id = second.iter().find_map(|id| id.parse::<OrderId>().ok());
            id.map_or(Guess::Nothing, |id| Guess::Page(format!("/orders/{id}")))
        }
        _ => Guess::Nothing,
    }
}

fn sale_ids(readings: &[String]) -> Vec<SaleId> {
    readings.iter().filter_map(|id| id.parse().ok()).collect()
}

/// What a segment may have been, the likeliest first. It is none if the segment is only punctuation.
fn readings(segment: &str) -> Vec<String> {
    let is_in_id = |c: char| c.is_ascii_alphanumeric() || c == '-';
    let is_space = |c: char| c.is_whitespace() || c == '+';
    let text = percent_decode_str(segment).decode_utf8_lossy();
    let text = text.to_lowercase().replace('_', "-");
    let text = text.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '-');
    if text.is_empty() {
        return Vec::new();
    }

    // A space stands for a hyphen, or ends the id.
    let with_hyphens = text.trim_end().replace(is_space, "-");
    let mut readings = Vec::new();
    for text in [&with_hyphens, text] {
        let id = text.split(|c| !is_in_id(c)).next().unwrap_or_default();
        for reading in [id, id.trim_matches('-')] {
            if !readings.iter().any(|known| known == reading) {
                readings.push(reading.to_owned());
            }
        }
    }
    readings
}

#[cfg(test)]
mod tests {
    use super::*;

    const ORDER: &str = "01890a5d-ac96-774b-bcce-b302099a8057";

    /// Where the path leads, in a shop with these sales.
    fn destination(path: &str) -> Option<String> {
        let sales = ["api", "drop-", "spring", "spring-drop"];
        match guess(path) {
            Guess::Page(path) => Some(path),
            Guess::Sale(ids) | Guess::Word(ids) => {
                let id = ids.into_iter().find(|id| sales.contains(&id.as_str()))?;
                Some(format!("/sales/{id}"))
            }
            Guess::Nothing => None,
        }
    }

    #[test]
    fn an_address_that_nearly_names_a_sale_leads_to_it() {
        for path in [
            "/sales/spring-drop",
            "/Sales/SPRING-DROP",
            "/sales/spring-drop/",
            "//sales//spring-drop",
            "/sales/spring-drop).",
            "/sales/spring-drop%E3%80%82%E5%BF%AB%E6%9D%A5",
            "/sales/spring-drop%E2%80%8B",
            "/sales/spring-drop&utm_source=chat",
            "/sales/%20spring-drop%20",
            "/sales/spring-drop%20is%20live",
            "/sales/spring%20drop!",
            "/sales/spring_drop",
            "/sales/_spring-drop_",
            "/sales/spring-drop/hoodie/m",
            "/sale/spring-drop",
            "/spring-drop",
            "/Spring_Drop/.,",
        ] {
            let expected = Some("/sales/spring-drop");
            assert_eq!(destination(path).as_deref(), expected, "{path}");
        }
        assert_eq!(destination("/sales/Drop-").unwrap(), "/sales/drop-");
    }

    #[test]
    fn the_other_pages_are_found_too() {
        let order = format!("/orders/{ORDER}");
        for (path, expected) in [
            ("/", "/"),
            ("/sales", "/"),
            ("/sales/", "/"),
            ("/).", "/"),
            ("/orders/", "/orders"),
            ("/Order", "/orders"),
            (&order, &order),
            (&format!("/order/{ORDER}"), &order),
            (&format!("/ORDERS/{}./", ORDER.to_uppercase()), &order),
        ] {
            assert_eq!(destination(path).as_deref(), Some(expected), "{path}");
        }
    }

    #[test]
    fn a_part_of_an_id_and_an_address_for_programs_lead_nowhere() {
        for path in [
            "/sales/spring-dro",
            "/sales/spring-drops",
            "/sales/springdrop",
            "/sales/%E6%98%A5",
            "/sales/%FF%00spr",
            "/spr",
            "/api",
            "/api/spring-drop",
            "/admin/sales",
            "/orders/7",
        ] {
            assert_eq!(destination(path), None, "{path}");
        }
    }
}
