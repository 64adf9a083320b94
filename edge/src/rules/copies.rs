//! The edge's copies of the origin's documents: how one is read, how old it is, and which of two to
//! keep.
//!
//! Origins lag the ledger by different amounts, and one that has lost it lags without end. So the
//! answer that came last is not always the newest.

use std::cmp::Ordering;
use std::rc::Rc;

use doorbuster_shared::problem::Problem;
use doorbuster_shared::snapshot::{Index, Snapshot};
use doorbuster_shared::standing::roster::{Marks, Roster};
use doorbuster_shared::{blocked::BlockList, shopper::Winners, timestamp::Timestamp};
use serde_json::Value;

/// An origin confirms its copies twice a second. One that has gone unconfirmed for longer than this
/// is out of date.
pub const OUT_OF_DATE_MS: i64 = 3_000;
/// The most that a sale's `expected_buyers` can be. An estimate beyond it has run away, and says
/// nothing.
const LARGEST_CROWD: f64 = 1e9;

/// An origin's answer, whether this isolate asked for it or another did.
pub struct Fetched {
    /// `None` is a 404.
    pub json: Option<String>,
    pub asked_at: Timestamp,
    /// The age that an origin without its ledger stated, and else 0.
    pub stale_ms: u64,
}

/// A copy of a document, with the times that say how old it is.
pub struct Dated<T> {
    content: Content<T>,
    stamp: Stamp,
}

enum Content<T> {
    Found(Rc<T>),
    Missing,
    /// Such as a kind of sale that is newer than this edge.
    Unreadable,
}

/// Both times are by the edge's clock.
#[derive(Clone, Copy)]
pub(super) struct Stamp {
    /// The read of the ledger that last confirmed the copy began no earlier than this.
    read_at: Timestamp,
    /// When the isolate first had this version.
    pub received_at: Timestamp,
}

/// What is needed to date a document as it is read.
pub struct Reading<'a> {
    pub fetched: &'a Fetched,
    pub now: Timestamp,
    /// Hears of whatever cannot be read.
    pub warn: &'a dyn Fn(serde_json::Error),
}

/// Something that the origin publishes, and the edge keeps a copy of.
pub trait Document: Clone {
    /// Whether its address always has the same content, so that a copy never gets old.
    const IS_FINAL: bool = false;

    fn parse(json: &str, reading: &Reading<'_>) -> serde_json::Result<Self>;

    /// The age that the document itself states.
    fn age_ms(&self) -> u64 {
        0
    }

    /// `Greater` if this is the later version. `None` if the documents do not say.
    fn compare(&self, _kept: &Self) -> Option<Ordering> {
        None
    }

    /// Takes over those parts of the copy that it replaces which are newer than its own.
    fn inherit(&mut self, _kept: &Self, _read_at: Timestamp) {}
}

impl Reading<'_> {
    pub(super) fn stamp(&self, age_ms: u64) -> Stamp {
        let age_ms = i64::try_from(age_ms.max(self.fetched.stale_ms)).unwrap_or(i64::MAX);
        Stamp {
            read_at: self.fetched.asked_at.plus_ms(-age_ms),
            received_at: self.now,
        }
    }
}

impl Stamp {
    /// The stamp that a copy gets if it may replace the kept one. `order` is how its version
    /// compares with that one's.
    pub fn replacing(self, kept: Self, order: Option<Ordering>) -> Option<Self> {
        // Even a higher version can be the older news: an origin that is cut off never hears of a
        // restore.
        if kept.read_at.ms_since(self.read_at) > OUT_OF_DATE_MS {
            return None;
        }
        match order {
            None | Some(Ordering::Greater) => Some(self),
            Some(Ordering::Equal) => Some(Self {
                read_at: self.read_at.max(kept.read_at),
                ..kept
            }),
            // Read after the higher version was here, so the ledger itself has gone back.
            Some(Ordering::Less) if self.read_at > kept.received_at => Some(self),
            Some(Ordering::Less) => None,
        }
    }
}

impl<T: Document> Dated<T> {
    /// An answer that cannot be parsed still makes a copy, which has no document.
    pub fn read(reading: &Reading<'_>) -> Self {
        let without_document = |content| Self {
            content,
            stamp: reading.stamp(0),
        };
        let Some(json) = &reading.fetched.json else {
            return without_document(Content::Missing);
        };
        match T::parse(json, reading) {
            Ok(document) => Self {
                stamp: reading.stamp(document.age_ms()),
                content: Content::Found(Rc::new(document)),
            },
            Err(error) => {
                (reading.warn)(error);
                without_document(Content::Unreadable)
            }
        }
    }

    /// What to keep in place of `kept`, or `None` if that is the newer of the two.
    pub fn replacing(mut self, kept: Option<&Self>) -> Option<Self> {
        let Some(kept) = kept else { return Some(self) };
        let order = match (&self.content, &kept.content) {
            (Content::Found(new), Content::Found(old)) => new.compare(old),
            (Content::Missing, Content::Missing) => Some(Ordering::Equal),
            (Content::Unreadable, _) | (_, Content::Unreadable) => None,
            // A 404 has no version, so only a later read shows that the sale has come or gone.
            (Content::Found(_), Content::Missing) | (Content::Missing, Content::Found(_)) => {
                Some(Ordering::Less)
            }
        };
        self.stamp = self.stamp.replacing(kept.stamp, order)?;
        if let (Content::Found(new), Content::Found(old)) = (&mut self.content, &kept.content) {
            Rc::make_mut(new).inherit(old, self.stamp.read_at);
        }
        Some(self)
    }

    pub fn found(&self) -> Option<&Rc<T>> {
        match &self.content {
            Content::Found(document) => Some(document),
            Content::Missing | Content::Unreadable => None,
        }
    }

    /// The document, or the refusal that [`Self::absence`] gives.
    pub fn require(&self, what: &str, fetched_at: Timestamp) -> Result<Rc<T>, Problem> {
        let document = self.found().cloned();
        document.ok_or_else(|| self.absence(what, fetched_at))
    }

    /// The refusal for something that this copy does not have. It is `not_found` only if the copy
    /// could be read and was up to date when it was fetched, and else `busy`.
    pub fn absence(&self, what: &str, fetched_at: Timestamp) -> Problem {
        if matches!(self.content, Content::Unreadable) {
            Problem::busy(&format!(
                "the edge cannot read this {what}, and may be older than the origin"
            ))
        } else if self.unconfirmed_ms(fetched_at) > OUT_OF_DATE_MS {
            Problem::busy("the origin cannot reach its ledger")
        } else {
            Problem::not_found(what)
        }
    }

    /// The read of the ledger that last confirmed this copy began no earlier than this.
    pub const fn read_at(&self) -> Timestamp {
        self.stamp.read_at
    }

    /// How long the ledger had not confirmed this copy, at that time.
    pub fn unconfirmed_ms(&self, at: Timestamp) -> i64 {
        at.ms_since(self.stamp.read_at)
    }
}

impl Document for Snapshot {
    /// The crowd is only an estimate, so one that makes no sense counts as none and the sale goes
    /// on.
    fn parse(json: &str, _: &Reading<'_>) -> serde_json::Result<Self> {
        let mut snapshot: Self = serde_json::from_str(json).or_else(|_| without_crowd(json))?;
        for crowd in &mut snapshot.crowd {
            if !(0.0..=LARGEST_CROWD).contains(crowd) {
                *crowd = 0.0;
            }
        }
        Ok(snapshot)
    }

    fn age_ms(&self) -> u64 {
        self.age_ms
    }

    /// The first release's origins send neither a version nor a time of creation.
    fn compare(&self, kept: &Self) -> Option<Ordering> {
        if self.version == 0 || kept.version == 0 {
            return None;
        }
        let by_sale = self.sale.created_at?.cmp(&kept.sale.created_at?);
        Some(by_sale.then(self.version.cmp(&kept.version)))
    }

    /// A ticket that this isolate has told of its turn stays called, whichever origin answers next.
    fn inherit(&mut self, kept: &Self, _read_at: Timestamp) {
        if let (Some(own), Some(kept)) = (&mut self.room, &kept.room)
            && own.secret == kept.secret
        {
            own.room.keep_thresholds_of(&kept.room);
        }
    }
}

fn without_crowd(json: &str) -> serde_json::Result<Snapshot> {
    let mut fields: serde_json::Map<String, Value> = serde_json::from_str(json)?;
    fields.insert("crowd".into(), Value::Array(Vec::new()));
    serde_json::from_str(&Value::Object(fields).to_string())
}

impl Document for Index {
    fn parse(json: &str, _: &Reading<'_>) -> serde_json::Result<Self> {
        serde_json::from_str(json)
    }
}

impl Document for Winners {
    fn parse(json: &str, _: &Reading<'_>) -> serde_json::Result<Self> {
        serde_json::from_str(json)
    }
}

impl Document for BlockList {
    fn parse(json: &str, _: &Reading<'_>) -> serde_json::Result<Self> {
        serde_json::from_str(json)
    }
}

impl Document for Roster {
    fn parse(json: &str, _: &Reading<'_>) -> serde_json::Result<Self> {
        serde_json::from_str(json)
    }

    fn age_ms(&self) -> u64 {
        self.age_ms
    }

    fn compare(&self, kept: &Self) -> Option<Ordering> {
        let by_sale = self.created_at.cmp(&kept.created_at);
        Some(by_sale.then(self.version.cmp(&kept.version)))
    }
}

/// A full part of a roster.
impl Document for Marks {
    const IS_FINAL: bool = true;

    fn parse(json: &str, _: &Reading<'_>) -> serde_json::Result<Self> {
        serde_json::from_str(json)
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use doorbuster_shared::problem::Code;
    use serde_json::json;

    use super::*;

    /// A sale that is open from second 10 to second 60, as an origin sends it.
    pub fn snapshot_json(id: &str, created_second: i64, version: u64, age_ms: u64) -> Value {
        let sale = json!({
            "id": id, "created_at": Timestamp::from_ms(created_second * 1_000),
            "title": "T", "currency": "EUR", "currency_exponent": 2, "status": "upcoming",
            "starts_at": "1970-01-01T00:00:10Z", "ends_at": "1970-01-01T00:01:00Z",
            "limit_per_buyer": 1, "pay_within_seconds": 900, "show_winners": false, "test": false,
            "turnstile": false, "mode": "first_come", "waitlist": false, "waitlist_size": 1,
            "waitlist_open": false, "entries": 0, "waiting": 0,
            "items": [{"sku": "a", "name": "A", "price": 1, "available": 1, "may_return": true}],
        });
        json!({
            "sale": sale, "paused": false, "settled": false, "waitlist_room": 0, "crowd": [0.0],
            "version": version, "age_ms": age_ms,
        })
    }

    pub fn at(ms: i64) -> Timestamp {
        Timestamp::from_ms(1_000_000 + ms)
    }

    /// Asked for at `ms`, and received 10 ms later.
    pub fn read<T: Document>(json: Option<Value>, ms: i64, stale_ms: u64) -> Dated<T> {
        let fetched = Fetched {
            json: json.map(|json| json.to_string()),
            asked_at: at(ms),
            stale_ms,
        };
        Dated::read(&Reading {
            fetched: &fetched,
            now: at(ms + 10),
            warn: &drop,
        })
    }

    #[test]
    fn a_snapshot_goes_back_only_if_the_ledger_has() {
        let kept = read::<Snapshot>(Some(snapshot_json("s", 5, 10, 0)), 0, 0);
        let of = |created, version, age_ms| Some(snapshot_json("s", created, version, age_ms));
        for (case, json, stale_ms, is_taken) in [
            ("a later version", of(5, 11, 1_200), 0, true),
            ("the same version", of(5, 10, 1_200), 0, true),
            ("an origin that lags", of(5, 9, 990), 0, false),
            (
                "an origin whose header says that it lags",
                of(5, 9, 0),
                990,
                false,
            ),
            ("a restored ledger", of(5, 9, 989), 0, true),
            (
                "an origin that missed a restore",
                of(5, 99, 60_000),
                0,
                false,
            ),
            ("a new sale with the id", of(6, 1, 1_200), 0, true),
            ("a deleted sale with the id", of(4, 99, 1_200), 0, false),
            ("an origin with no versions", of(5, 0, 0), 0, true),
            ("a deletion", None, 0, true),
            ("an origin that never heard of the sale", None, 1_200, false),
            ("an absurd age", of(5, 9, u64::MAX), 0, false),
        ] {
            assert_eq!(
                read(json, 1_000, stale_ms).replacing(Some(&kept)).is_some(),
                is_taken,
                "{case}"
            );
        }
    }

    #[test]
    fn confirming_a_version_does_not_put_off_a_restore() {
        let first = read::<Snapshot>(Some(snapshot_json("s", 5, 10, 0)), 0, 0);
        let again = read(Some(snapshot_json("s", 5, 10, 1_500)), 1_000, 0)
            .replacing(Some(&first))
            .unwrap();
        assert_eq!(again.unconfirmed_ms(at(1_000)), 1_000);
        assert!(
            read(Some(snapshot_json("s", 5, 1, 400)), 1_200, 0)
                .replacing(Some(&again))
                .is_some()
        );
    }

    #[test]
    fn only_an_origin_that_is_up_to_date_can_say_that_there_is_no_such_sale() {
        for (json, stale_ms, expected) in [
            (None, 3_000, Code::NotFound),
            (None, 3_001, Code::Busy),
            (Some(json!({"sale": "of a newer kind"})), 0, Code::Busy),
        ] {
            let copy = read::<Snapshot>(json, 0, stale_ms);
            assert_eq!(copy.require("sale", at(0)).unwrap_err().code, expected);
        }
    }

    #[test]
    fn a_senseless_crowd_counts_as_none() {
        for crowd in [
            json!([null]),
            json!(null),
            json!([1e11]),
            json!([-5.0]),
            json!(["many"]),
        ] {
            let mut json = snapshot_json("s", 5, 1, 0);
            json["crowd"] = crowd;
            assert_eq!(
                read::<Snapshot>(Some(json), 0, 0)
                    .found()
                    .unwrap()
                    .crowd
                    .iter()
                    .sum::<f64>(),
                0.0
            );
        }
    }
}
