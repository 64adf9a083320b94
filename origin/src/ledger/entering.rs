//! Entering a draw or joining a waitlist, a batch at a time, under the sale's lock.

use std::collections::HashMap;

use doorbuster_shared::entry::{Entry, EntryState};
use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::{
    draw::Phase, event::EventType, limits, ranking::Want, sale::check_joining,
};

use super::buyers::NewBuyers;
use super::entries::EntryRow;
use super::history::History;
use super::lock::{self, Changed, Locked};
use super::orders::OrderRow;
use super::outbox::Note;
use super::queue::NewPlace;
use super::sql::{Json, Sql, sql};
use super::turns::Side;
use super::{BuyerKey, Ledger};
use crate::error::Result;
use crate::purchase::Purchase;

pub struct Entered {
    pub entry: Entry,
    /// False if the buyer had made this entry before.
    pub is_new: bool,
}

/// The earlier entry that the request repeats, or `None` if it may make a new one. `own` is the
/// buyer's entries.
fn judge<'a>(
    locked: &Locked,
    history: &History,
    own: &'a [EntryRow],
    purchase: &Purchase,
) -> Result<Option<&'a EntryRow>, Problem> {
    let link = &purchase.link;
    let sale = &locked.stored.sale;
    let sale_no = locked.stored.sale_no;
    if let Some(row) = own.iter().find(|row| row.id == link.order_id) {
        return Ok(Some(row));
    }
    if link.is_expired(locked.now) {
        return Err(Problem::link_expired());
    }
    sale.window().check(locked.now)?;
    history.check_not_blocked(sale_no, purchase.buyer_key)?;
    let buying = sale.check_units(
        &link.lines,
        &OrderRow::live_lines(history.orders(sale_no, purchase.buyer_key)),
    );
    let over = |detail: String| Err(Problem::new(Code::LimitReached, detail));
    match (
        &sale.draw,
        own.iter().find(|row| row.state == EntryState::Waiting),
    ) {
        // The ledger's clock could step back.
        (Some(draw), _) if draw.phase != Phase::Open => {
            Err(Problem::new(Code::Ended, "the draw has closed"))
        }
        (Some(_), _) if !own.is_empty() => over("a buyer may enter a draw once".into()),
        (Some(_), _) if sale.entries >= limits::ENTRIES => {
            over(format!("a draw takes {} entries", limits::ENTRIES))
        }
        (Some(_), _) => buying.map(|()| None),
        (None, Some(waiting)) if waiting.lines == link.lines => Ok(Some(waiting)),
        (None, Some(_)) => Err(Problem::new(
            Code::AlreadyExists,
            "the buyer is waiting for other lines; leave first",
        )),
        (None, None) if own.len() >= limits::JOINS => {
            over(format!("a buyer may join {} times", limits::JOINS))
        }
        (None, None) => {
            check_joining(sale.terms.waitlist, sale.waitlist_room(), buying).map(|()| None)
        }
    }
}

/// What a transaction has accepted so far.
#[derive(Default)]
struct Draft {
    buyers: NewBuyers,
    entries: Vec<Sql>,
    places: Vec<NewPlace>,
}

impl Draft {
    fn add(&mut self, locked: &mut Locked, request: &Purchase) -> EntryRow {
        let Purchase {
            link,
            buyer,
            buyer_key,
        } = request;
        let sale_no = locked.stored.sale_no;
        let sale = &mut locked.stored.sale;
        sale.entries += 1;
        let entry_no = sale.entries;
        let is_draw = sale.draw.is_some();
        let row = EntryRow {
            sale_no,
            entry_no,
            id: link.order_id,
            buyer_key: Some(*buyer_key),
            buyer: Some(buyer.id.clone()),
            created_at: locked.now,
            lines: link.lines.clone(),
            metadata: link.metadata.clone(),
            rank: Some(entry_no).filter(|_| !is_draw),
            state: if is_draw {
                EntryState::Entered
            } else {
                EntryState::Waiting
            },
        };
        self.buyers.add_one_of(request);
        let lines = Json(&row.lines);
        self.entries.push(sql!(
            "({},{},{},{},{},{},{})",
            sale_no,
            entry_no,
            row.id,
            buyer_key,
            row.created_at,
            lines,
            row.metadata
        ));
        if !is_draw {
            let line = &link.lines[0];
            let item = sale.position(&line.sku).unwrap_or_default() as u16;
            let first_line = Want {
                item,
                quantity: line.quantity.get() as u16,
            };
            self.places.push(NewPlace {
                entry_no,
                rank: entry_no,
                has_won: false,
                first_line,
            });
            sale.waiting += 1;
            let note = Note::of_entry(EventType::WaitlistJoined, &row, Some(sale.waiting));
            locked.announce(note);
        }
        row
    }

    fn write(self, locked: &mut Locked) {
        if !self.entries.is_empty() {
            let head = sql!(
                "INSERT INTO entries (sale_no, entry_no, id, buyer_key, created_at_ms, entry_lines, metadata)"
            );
            locked.write_all(self.buyers.inserts());
            locked.write_all(lock::inserts(head, &self.entries, Sql::default()));
            locked.add_places(&self.places);
            locked.save_entry_state();
        }
    }
}

impl Ledger {
    /// One transaction, with an outcome for each request.
    pub async fn enter(
        &self,
        sale_no: u32,
        requests: &[&Purchase],
    ) -> Result<Changed<Vec<Result<Entered, Problem>>>> {
        let buyers = Sql::list(requests.iter().map(|request| request.buyer_key));
        let reads =
            EntryRow::select_of(sale_no, &buyers).then(History::select_whole(sale_no, &buyers));
        self.turns.give_way(sale_no, requests.len()).await;
        let committed = self.change(Side::Buyers, sale_no, reads, |locked, results| {
            let mut known: HashMap<Option<BuyerKey>, Vec<EntryRow>> = HashMap::new();
            results
                .all(EntryRow::read)?
                .into_iter()
                .for_each(|row| known.entry(row.buyer_key).or_default().push(row));
            let history = History::take_whole(results)?;
            let mut draft = Draft::default();
            let mut rows = Vec::new();
            let decide = |request: &&Purchase| {
                let own = known.entry(Some(request.buyer_key)).or_default();
                let earlier = judge(locked, &history, own, request)?.cloned();
                let is_new = earlier.is_none();
                let row = earlier.unwrap_or_else(|| draft.add(locked, request));
                own.extend(is_new.then(|| row.clone()));
                rows.push(row);
                Ok(is_new)
            };
            let outcomes: Vec<Result<bool, Problem>> = requests.iter().map(decide).collect();
            draft.write(locked);
            Ok((outcomes, rows))
        });
        let Changed {
            value: (outcomes, rows),
            stored,
        } = committed.await?;
        let mut entries = self.present_entries(&stored, rows).await?.into_iter();
        let with_entry = |outcome: Result<bool, Problem>| {
            outcome
                .map(|is_new| entries.next().map(|entry| Entered { entry, is_new }))
                .transpose()
        };
        Ok(Changed {
            value: outcomes.into_iter().filter_map(with_entry).collect(),
            stored,
        })
    }
}
