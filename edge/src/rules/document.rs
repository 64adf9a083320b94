//! The pages' one document: who gets it in place of JSON, and what the edge writes into its head.

use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::snapshot::PublicSale;
use html_escape::{encode_double_quoted_attribute, encode_text};

use super::reply::Reply;

const DEFAULT_TITLE: &str = "Doorbuster";
/// What `index.html` has where the head's own part goes.
const PLACEHOLDER: &str = "<title>Doorbuster</title>";
/// About as much as a preview shows.
const DESCRIPTION_CHARS: usize = 200;

/// Who has sent a request, as far as its headers tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reader {
    /// A browser that will show the answer.
    Person,
    /// It has asked for JSON.
    Program,
    /// Such as a chat's crawler, or an API client that takes anything.
    Unknown,
}

impl Reader {
    /// Browsers send `Sec-Fetch-Mode` only to secure sites, so `Accept` counts too.
    pub fn of(fetch_mode: Option<&str>, accept: Option<&str>) -> Self {
        let accept = accept.unwrap_or_default().to_ascii_lowercase();
        let ranges = accept.split(',').filter_map(|it| it.split(';').next());
        let types: Vec<&str> = ranges.map(str::trim).collect();
        if fetch_mode == Some("navigate") {
            Self::Person
        } else if types.iter().any(|it| it.ends_with("json")) {
            Self::Program
        // Java's HTTP client asks for HTML unless told otherwise, and with a bare `*`.
        } else if types.contains(&"text/html") && !types.contains(&"*") {
            Self::Person
        } else {
            Self::Unknown
        }
    }
}

/// A title and `meta` elements. Whatever is given stays text.
pub struct Head(String);

impl Head {
    /// For any page but a sale's.
    pub fn of_shop(shop_name: Option<&str>) -> Self {
        Self::titled(shop_name.unwrap_or(DEFAULT_TITLE))
    }

    /// With what a chat or a search engine needs for a preview.
    pub fn of_sale(sale: &PublicSale, shop_name: Option<&str>, site: &str) -> Self {
        let title = Some(sale.title.as_str());
        let description = sale.description.as_ref().map(|it| excerpt(it.as_str()));
        let description = description.as_deref().filter(|text| !text.is_empty());
        let picture = sale.picture().map(|url| url.as_str());
        let url = format!("{site}/sales/{}", sale.id);
        let card = picture.map_or("summary", |_| "summary_large_image");

        let mut head = Self::titled(sale.title.as_str());
        head.meta("name", "description", description);
        head.meta("property", "og:type", Some("website"));
        head.meta("property", "og:title", title);
        head.meta("property", "og:description", description);
        head.meta("property", "og:image", picture);
        head.meta("property", "og:url", Some(&url));
        head.meta("property", "og:site_name", shop_name);
        head.meta("name", "twitter:card", Some(card));
        head.meta("name", "twitter:title", title);
        head.meta("name", "twitter:description", description);
        head.meta("name", "twitter:image", picture);
        head
    }

    /// The page's script words the refusal. `next` is where a login that failed was to lead.
    pub fn of_refusal(refusal: &Reply, shop_name: Option<&str>, next: Option<&str>) -> Self {
        let problem = serde_json::from_str::<Problem>(refusal.text());
        let problem = problem.unwrap_or_else(|_| Problem::new(Code::Internal, ""));
        let mut head = Self::of_shop(shop_name);
        head.meta("name", "problem", Some(problem.code.as_str()));
        head.meta("name", "reference", problem.extra.reference.as_deref());
        head.meta("name", "next", next);
        head
    }

    pub fn put_in(&self, html: &str) -> String {
        html.replacen(PLACEHOLDER, &self.0, 1)
    }

    fn titled(title: &str) -> Self {
        Self(format!("<title>{}</title>", encode_text(title)))
    }

    fn meta(&mut self, attribute: &str, name: &str, content: Option<&str>) {
        if let Some(content) = content.map(encode_double_quoted_attribute) {
            self.0 += &format!("\n    <meta {attribute}=\"{name}\" content=\"{content}\">");
        }
    }
}

/// The beginning of a text, on one line.
fn excerpt(text: &str) -> String {
    let words: Vec<&str> = text.split_whitespace().take(DESCRIPTION_CHARS).collect();
    let line = words.join(" ");
    if line.chars().count() <= DESCRIPTION_CHARS {
        return line;
    }
    let beginning: String = line.chars().take(DESCRIPTION_CHARS - 1).collect();
    format!("{}…", beginning.trim_end())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::rules::copies::tests::snapshot_json;

    #[test]
    fn only_a_browser_that_navigates_is_a_person() {
        let browser = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8";
        let java = "text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2";
        for (mode, accept, expected) in [
            (Some("navigate"), None, Reader::Person),
            (None, Some(browser), Reader::Person),
            (None, Some("Text/HTML; q=1"), Reader::Person),
            (Some("cors"), Some("*/*"), Reader::Unknown),
            (None, None, Reader::Unknown),
            (None, Some(java), Reader::Unknown),
            (None, Some("application/problem+json"), Reader::Program),
            (None, Some("application/json, text/html"), Reader::Program),
        ] {
            assert_eq!(Reader::of(mode, accept), expected, "{accept:?}");
        }
    }

    #[test]
    fn what_a_merchant_wrote_stays_text() {
        let markup = "</title>\"><b>&amp;";
        let mut sale = snapshot_json("s", 5, 1, 0)["sale"].take();
        sale["title"] = json!(markup);
        sale["description"] = json!(markup);
        sale["image_url"] = json!("https://a.example/p?a=1&b=2");
        let sale = serde_json::from_value(sale).unwrap();

        let html = Head::of_sale(&sale, Some(markup), "https://s.example").put_in(PLACEHOLDER);
        assert!(html.starts_with("<title>&lt;/title&gt;\"&gt;&lt;b&gt;&amp;amp;</title>"));
        let as_attribute = "content=\"&lt;/title&gt;&quot;&gt;&lt;b&gt;&amp;amp;\">";
        assert_eq!(html.matches(as_attribute).count(), 6);
        assert!(html.contains("\"og:image\" content=\"https://a.example/p?a=1&amp;b=2\""));
        assert!(!html.contains("<b>"));
    }

    #[test]
    fn a_description_is_cut_short_between_characters() {
        assert_eq!(excerpt(" Two\n\nlines "), "Two lines");
        assert_eq!(excerpt(&"春".repeat(200)), "春".repeat(200));
        assert_eq!(excerpt(&"春".repeat(201)), "春".repeat(199) + "…");
    }

    #[test]
    fn the_document_has_the_placeholder() {
        assert!(include_str!("../../public/index.html").contains(PLACEHOLDER));
    }
}
