//! A waiting room at the edge: who may join, how a ticket stands, and whose turn it is. No origin
//! call is made.

mod crowd;

use doorbuster_shared::checkout::LimitBy;
use doorbuster_shared::order::Line as OrderLine;
use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::room::curve::Curve;
use doorbuster_shared::room::forecast::{Forecast, Line};
use doorbuster_shared::room::key::{LineKey, Pool};
use doorbuster_shared::room::ticket::{Doorkeeper, SignedTicket, Ticket};
use doorbuster_shared::room::wire::{Outlook, RoomStatus, Turn, TurnState};
use doorbuster_shared::room::{Room, RoomSnapshot};
use doorbuster_shared::{ids::Sku, jwt::Session, limits, sale::unknown_sku};
use doorbuster_shared::{snapshot::Snapshot, timestamp::Timestamp};

use super::links::{self, Purpose};
pub use crowd::Crowd;

/// `GET /api/sales/{id}/room`
pub fn status(
    snapshot: &Snapshot,
    crowd: &mut Crowd,
    now: Timestamp,
) -> Result<RoomStatus, Problem> {
    let line = Line {
        sale: &snapshot.sale,
        room: &room_of(snapshot)?.room,
        curve: &crowd.curve(),
    };
    Ok(RoomStatus::of(line, snapshot.status_at(now)))
}

fn room_of(snapshot: &Snapshot) -> Result<&RoomSnapshot, Problem> {
    let room = snapshot.room.as_deref();
    room.ok_or_else(|| Problem::not_found("waiting room"))
}

/// One buyer's request to one room.
pub struct Visit<'a> {
    snapshot: &'a Snapshot,
    room: &'a Room,
    door: Doorkeeper,
    session: &'a Session,
    now: Timestamp,
}

/// A called ticket's leave to have a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Passage {
    pub key: LineKey,
    /// In a sweep, those ahead have their links first.
    pub not_before: Timestamp,
}

impl<'a> Visit<'a> {
    /// The refusal is `not_found` for a sale in another mode.
    pub fn new(
        snapshot: &'a Snapshot,
        session: &'a Session,
        now: Timestamp,
    ) -> Result<Self, Problem> {
        let RoomSnapshot { secret, room, .. } = room_of(snapshot)?;
        Ok(Self {
            snapshot,
            room,
            door: Doorkeeper::new(secret),
            session,
            now,
        })
    }

    /// The ticket that the buyer has sent, or with none, one from now.
    ///
    /// The refusals are `invalid_ticket`, `not_invited`, `ended`, and `not_started` for one who
    /// would join before the room opens.
    pub fn ticket(&self, signed: Option<&SignedTicket>) -> Result<Ticket, Problem> {
        let sent = signed.map(|it| self.door.verify(it, &self.session.buyer.id));
        let sent = sent.transpose()?;
        if let Err(refusal) = links::check_window(self.snapshot, &self.session.groups, self.now)
            && matches!(refusal.code, Code::NotInvited | Code::Ended)
        {
            return Err(refusal);
        }
        let opens_at = self.snapshot.sale.room_opens_at.unwrap_or_default();
        if sent.is_none() && self.now < opens_at {
            let mut refusal = Problem::not_started(self.now, opens_at);
            refusal.detail = format!("the waiting room opens at {opens_at}");
            return Err(refusal);
        }
        Ok(sent.unwrap_or(Ticket {
            joined_at: self.now,
            has_passed_challenge: false,
        }))
    }

    /// The positions of the items that the buyer has chosen.
    pub fn positions(&self, skus: &[Sku]) -> Result<Vec<usize>, Problem> {
        if skus.len() > limits::LINES {
            let detail = format!("skus: must hold at most {}", limits::LINES);
            return Err(Problem::invalid(detail));
        }
        let position = |(index, sku): (usize, &Sku)| {
            let unknown = || format!("skus[{index}]: the sale has no item {:?}", sku.as_str());
            self.snapshot
                .position(sku)
                .ok_or_else(|| Problem::invalid(unknown()))
        };
        skus.iter().enumerate().map(position).collect()
    }

    /// Counts the ticket, and gives how it stands for the chosen items, with the seconds until
    /// it should ask again. Before its cut-off, neither depends on its key.
    pub fn turn(
        &self,
        ticket: Ticket,
        chosen: &[usize],
        crowd: &mut Crowd,
    ) -> Result<(Turn, u64), Problem> {
        let (key, cutoff) = self.count(ticket, crowd)?;
        let curve = crowd.curve();
        let line = self.line(&curve);
        let chosen = match chosen {
            [] => &[line.best_item()],
            chosen => chosen,
        };
        let items = chosen.iter().map(|&at| &self.snapshot.sale.items[at]);
        let mut gone = items.filter(|item| item.available == Some(0)).peekable();
        let is_sold_out = gone.peek().is_some();
        let may_return = is_sold_out && gone.all(|item| item.may_return);

        let forecast = (self.now >= cutoff).then(|| line.forecast(key, chosen));
        let one_of_each = chosen.iter().map(|&position| (position, 1));
        let is_near =
            is_sold_out && forecast.is_some() && self.may_wait_for(line, key, one_of_each);
        let opening = self.snapshot.opening_for(&self.session.groups);
        let state = match forecast {
            _ if is_sold_out => TurnState::SoldOut,
            Some(Forecast { place: 0, .. }) => TurnState::Called,
            _ if opening.is_some_and(|at| self.now < at) => TurnState::BeforeStart,
            _ => TurnState::Waiting,
        };
        let outlook = match forecast {
            _ if is_near && may_return => Outlook::Possible,
            _ if is_sold_out => Outlook::Unlikely,
            Some(forecast) => forecast.outlook,
            None => line.outlook_of_crowd(),
        };
        let wait = forecast.filter(|_| !is_sold_out);
        let turn = Turn {
            ticket: self.door.sign(ticket, &self.session.buyer.id),
            state,
            place: forecast.map(|forecast| forecast.place),
            wait_seconds: wait.map(|it| it.wait_ms.unsigned_abs().div_ceil(1_000)),
            outlook,
            people: curve.people().round() as u64,
            may_return,
            waitlist: is_near && self.snapshot.waitlist_room > 0,
        };
        let gap_ms = match forecast {
            Some(forecast) => forecast.gap_ms,
            None => line.gap_before(cutoff, ticket.joined_at.ms(), self.now),
        };
        Ok((turn, gap_ms.unsigned_abs().div_ceil(1_000).max(1)))
    }

    /// Whether the ticket may have a link for these lines, or give the first of these refusals:
    ///
    /// 1. `invalid_ticket`.
    /// 2. The sale is not open to this buyer now.
    /// 3. The sale has no such item.
    /// 4. `not_your_turn`: there is no ticket, or it is not called, or for the waitlist, not near.
    pub fn pass(
        &self,
        signed: Option<&SignedTicket>,
        lines: &[OrderLine],
        purpose: Purpose,
        crowd: &mut Crowd,
    ) -> Result<(Ticket, Passage), Problem> {
        let ticket = signed.map(|it| self.door.verify(it, &self.session.buyer.id));
        let ticket = ticket.transpose()?;
        links::check_window(self.snapshot, &self.session.groups, self.now)?;
        let mut wanted = Vec::with_capacity(lines.len());
        for (index, OrderLine { sku, quantity }) in lines.iter().enumerate() {
            let position = self.snapshot.position(sku);
            wanted.push((
                position.ok_or_else(|| unknown_sku(index, sku))?,
                quantity.get(),
            ));
        }
        let not_yet = |detail: &str| Problem::new(Code::NotYourTurn, detail);
        let ticket = ticket.ok_or_else(|| not_yet("ticket: join the sale's waiting room first"))?;

        let (key, cutoff) = self.count(ticket, crowd)?;
        let curve = crowd.curve();
        let mut not_before = self.now;
        match purpose {
            Purpose::Buy => {
                for &(position, _) in &wanted {
                    let calls = self.room.items.get(position);
                    let calls = calls.filter(|calls| key < calls.threshold);
                    let calls =
                        calls.ok_or_else(|| not_yet("the ticket has not been called yet"))?;
                    not_before = calls
                        .moment_of(key, &curve)
                        .map_or(not_before, |at| at.max(not_before));
                }
            }
            Purpose::JoinWaitlist => {
                let line = self.line(&curve);
                if self.now < cutoff || !self.may_wait_for(line, key, wanted.into_iter()) {
                    return Err(not_yet(
                        "the waitlist is for those who were near their turn",
                    ));
                }
            }
        }
        Ok((ticket, Passage { key, not_before }))
    }

    /// An entry gets all its lines at once, so the ticket must be called for those that are on offer.
    fn may_wait_for(
        &self,
        line: Line<'_>,
        key: LineKey,
        mut wanted: impl Iterator<Item = (usize, u32)>,
    ) -> bool {
        wanted.all(|(position, units)| {
            let available = self.snapshot.sale.items[position].available;
            let is_short = available.is_some_and(|available| available < units.into());
            key < self.room.threshold(position) || (is_short && line.is_near(key, position))
        })
    }

    /// Gives the ticket's key, and the cut-off from which that may be known.
    fn count(&self, ticket: Ticket, crowd: &mut Crowd) -> Result<(LineKey, Timestamp), Problem> {
        let sale = &self.snapshot.sale;
        let opening = self.snapshot.opening_for(&self.session.groups);
        let pool = if opening == Some(sale.starts_at) {
            Pool::First
        } else {
            Pool::Public
        };
        let by_email = sale.limit_by.contains(&LimitBy::Email);
        let lot = self.door.lot(&self.session.buyer, by_email);
        let key = LineKey::of(self.room, pool, lot, ticket.joined_at);
        // The room can be a moment newer than the sale that it came with.
        let both = key.zip(self.room.cutoff_of(pool));
        let (key, cutoff) = both.ok_or_else(|| Problem::busy("the sale's times are changing"))?;
        crowd.count(key, lot);
        Ok((key, cutoff))
    }

    fn line<'b>(&'b self, curve: &'b Curve) -> Line<'b> {
        Line {
            sale: &self.snapshot.sale,
            room: self.room,
            curve,
        }
    }
}

#[cfg(test)]
mod tests;
