//! An isolate's census of one waiting room.

use std::rc::Rc;

use doorbuster_shared::room::key::{LineKey, Lot};
use doorbuster_shared::room::{census::Census, curve::Curve};
use doorbuster_shared::snapshot::Snapshot;

/// What an isolate knows of one room's crowd: the tickets that it has seen, and those that the
/// origin and its neighbours have told it of.
#[derive(Default)]
pub struct Crowd {
    census: Census,
    /// Made when it is needed, and dropped when the census changes.
    curve: Option<Rc<Curve>>,
    /// Whether it has counted a ticket that it has yet to pass on.
    has_news: bool,
    /// The last snapshot whose census is in it.
    heard: Option<Rc<Snapshot>>,
}

impl Crowd {
    pub fn hear(&mut self, snapshot: &Rc<Snapshot>) {
        let is_known = self
            .heard
            .as_ref()
            .is_some_and(|it| Rc::ptr_eq(it, snapshot));
        if let Some(own) = snapshot.room.as_ref().filter(|_| !is_known) {
            self.merge(&own.census);
            self.heard = Some(snapshot.clone());
        }
    }

    pub fn merge(&mut self, census: &Census) {
        if self.census.merge(census) {
            self.curve = None;
        }
    }

    /// What the origin should hear, unless this is no room or an empty one.
    pub fn report(&self) -> Option<&Census> {
        (!self.census.is_empty()).then_some(&self.census)
    }

    pub const fn has_news(&self) -> bool {
        self.has_news
    }

    /// Whether it has counted a ticket since this was last called. Call on passing the census on.
    pub fn take_news(&mut self) -> bool {
        std::mem::take(&mut self.has_news)
    }

    pub(super) fn count(&mut self, key: LineKey, lot: Lot) {
        if self.census.add(key, lot) {
            self.curve = None;
            self.has_news = true;
        }
    }

    pub(super) fn curve(&mut self) -> Rc<Curve> {
        let make = || Curve::new(&self.census).into();
        self.curve.get_or_insert_with(make).clone()
    }
}
