//! Lists, a page at a time.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::event::{Event, Webhook};
use crate::problem::Problem;
use crate::summary::SaleSummary;
use crate::{
    entry::Entry, ids::BuyerId, order::Order, sale::Sale, snapshot::PublicSale, values::PageSize,
};

/// The query of a list that has no filters.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PageQuery {
    /// The `next_cursor` of the page before.
    pub cursor: Option<String>,
    #[serde(default)]
    pub limit: PageSize,
}

/// Reads a cursor as the value that its list is ordered by. An empty one starts from the beginning.
pub fn parse_cursor<T: std::str::FromStr>(cursor: Option<&str>) -> Result<Option<T>, Problem> {
    let Some(cursor) = cursor.filter(|cursor| !cursor.is_empty()) else {
        return Ok(None);
    };
    match cursor.parse() {
        Ok(after) => Ok(Some(after)),
        Err(_) => Err(Problem::invalid(
            "cursor: must be a next_cursor that this list returned",
        )),
    }
}

/// Cuts `rows`, read with one more than `limit`, down to a page, and gives the cursor of the next.
pub fn cut<T>(
    rows: &mut Vec<T>,
    limit: PageSize,
    cursor_of: impl Fn(&T) -> String,
) -> Option<String> {
    let has_more = rows.len() > limit.get() as usize;
    rows.truncate(limit.get() as usize);
    if has_more {
        rows.last().map(cursor_of)
    } else {
        None
    }
}

macro_rules! page_of {
    ($name:ident { $field:ident: $row:ty }) => {
        #[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
        pub struct $name {
            pub $field: Vec<$row>,
            /// Null on the last page.
            pub next_cursor: Option<String>,
        }
    };
}

page_of!(OrderPage { orders: Order });
page_of!(EntryPage { entries: Entry });
page_of!(BuyerPage { buyers: BuyerId });
page_of!(SalePage { sales: Sale });
page_of!(PublicSalePage { sales: PublicSale });
page_of!(SaleSummaryPage { sales: SaleSummary });
page_of!(WebhookPage { webhooks: Webhook });

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct EventPage {
    pub events: Vec<Event>,
    /// Never null, so that a reader who has caught up can resume later.
    pub next_cursor: String,
}
