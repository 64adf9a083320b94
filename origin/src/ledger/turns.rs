//! Who may wait for a sale's lock.
//!
//! An origin's changes wait here, in memory, and only the first few of each side go on to wait
//! inside MySQL. So the lock passes between the sides however many of one side wait, and a sale
//! that is stuck ties up few connections.

use std::collections::HashMap;
use std::sync::Arc;

use doorbuster_shared::problem::Problem;
use parking_lot::Mutex;
use tokio::sync::Semaphore;

use crate::error::Result;

/// One has the sale's lock, and the next waits for it inside MySQL, so that no round trip lies
/// between them.
pub const CHANGES_AT_ONCE: usize = 2;
/// The excess hears `busy`, which leaves room at the admin listener for other sales' calls.
pub const MAX_WAITERS: usize = 512;
/// Stands for the sale, in a change that belongs to none.
pub(super) const NO_SALE: u32 = 0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Side {
    /// Batches of purchases or entries.
    Buyers,
    /// Batches of payments, and of every other change to an order.
    Orders,
    /// A change that one entrant asks for.
    Entrant,
    /// Expiry, offers, a draw's steps, and settling.
    Upkeep,
    /// Pausing, restocking, and every other change to the sale itself.
    Operator,
    Erasing,
}

impl Side {
    const fn at_once(self) -> usize {
        match self {
            Self::Buyers | Self::Orders | Self::Entrant => CHANGES_AT_ONCE,
            Self::Upkeep | Self::Operator | Self::Erasing => 1,
        }
    }
}

type Key = (u32, Side);

/// It holds a side only while someone waits there.
#[derive(Default)]
pub(super) struct Turns(Mutex<HashMap<Key, Waiters>>);

struct Waiters {
    turns: Arc<Semaphore>,
    members: usize,
}

/// Gives up its wait, or its turn, when it is dropped.
struct Member<'a> {
    of: &'a Turns,
    key: Key,
    turns: Arc<Semaphore>,
}

impl Turns {
    /// Runs `work` in its turn, first come first served within its side.
    pub async fn run<T>(
        &self,
        sale_no: u32,
        side: Side,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let member = self.join((sale_no, side))?;
        let _turn = member.turns.acquire().await;
        work.await
    }

    fn join(&self, key: Key) -> Result<Member<'_>, Problem> {
        let mut by_side = self.0.lock();
        let nobody = || Waiters {
            turns: Semaphore::new(key.1.at_once()).into(),
            members: 0,
        };
        let waiters = by_side.entry(key).or_insert_with(nobody);
        if waiters.members >= MAX_WAITERS {
            return Err(Problem::busy("too many changes to this sale are waiting"));
        }
        waiters.members += 1;
        Ok(Member {
            of: self,
            key,
            turns: waiters.turns.clone(),
        })
    }
}

impl Drop for Member<'_> {
    fn drop(&mut self) {
        let mut by_side = self.of.0.lock();
        if let Some(waiters) = by_side.get_mut(&self.key) {
            waiters.members -= 1;
            if waiters.members == 0 {
                by_side.remove(&self.key);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn a_full_side_holds_up_no_other_side_and_no_other_sale() {
        let turns = Turns::default();
        let stuck = || Box::pin(turns.run(1, Side::Orders, std::future::pending::<Result<()>>()));
        let mut payments: Vec<_> = (0..MAX_WAITERS).map(|_| stuck()).collect();
        assert!(
            payments
                .iter_mut()
                .all(|payment| payment.now_or_never().is_none())
        );

        let outcome = |sale_no, side| {
            turns
                .run(sale_no, side, async { Ok(()) })
                .now_or_never()
                .map(|it| it.is_ok())
        };
        assert_eq!(outcome(1, Side::Orders), Some(false));
        assert_eq!(outcome(1, Side::Buyers), Some(true));
        assert_eq!(outcome(1, Side::Operator), Some(true));
        assert_eq!(outcome(257, Side::Orders), Some(true));

        drop(payments);
        assert!(turns.0.lock().is_empty());
    }
}
