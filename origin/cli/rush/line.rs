//! A rush's buyers in a waiting room. Each joins, asks again when it is told to, and buys when it
//! is called.

use std::time::Duration;

use doorbuster_shared::room::ticket::SignedTicket;
use doorbuster_shared::room::wire::{Turn, TurnState};
use doorbuster_shared::sale::{Sale, Terms};
use doorbuster_shared::{ids::Sku, problem::Code, timestamp::Timestamp};
use reqwest::RequestBuilder;
use serde_json::json;
use tokio::time::sleep;

use super::crowd::{Crowd, Gain, Step, is_one_of};

/// For the edge to learn of a new sale.
const LEAST_LEAD_MS: i64 = 4_000;
/// An edge on one slow core takes joins at about this pace.
const LEAD_MS_FOR_BUYER: i64 = 4;
const LONGEST_LEAD_MS: i64 = 60_000;
/// An answer with no `Retry-After`, or one of 0, must not make a buyer spin.
const LEAST_GAP: Duration = Duration::from_secs(1);
/// Refusals after which a page goes back to asking how its ticket stands.
const NOT_FINAL: [Code; 3] = [Code::NotYourTurn, Code::LinkExpired, Code::WrongState];

/// How long before the start a crowd begins to join, so as to be in the shuffle.
pub fn lead_ms(buyers: u32) -> i64 {
    (LEAST_LEAD_MS + i64::from(buyers) * LEAD_MS_FOR_BUYER).min(LONGEST_LEAD_MS)
}

pub fn joins_at(terms: &Terms, buyers: u32) -> Timestamp {
    let opens_at = terms.room_opening();
    opens_at.max(terms.starts_at.plus_ms(-lead_ms(buyers)))
}

impl Crowd {
    /// Gives what the buyer got, or the code of the refusal. It stops at the first `sold_out`, and
    /// does not wait for units to come back.
    pub(super) async fn buy_in_turn(
        &self,
        sale: &Sale,
        sku: &Sku,
        post: impl Fn(&str) -> RequestBuilder,
    ) -> Result<Gain, String> {
        let post_to = |what: &str| post(&format!("/api/sales/{}/{what}", sale.id));
        let mut ticket = None;
        loop {
            let (turn, gap) = self.ask_turn(&mut ticket, sku, || post_to("room")).await?;
            let wish = json!({"lines": [{"sku": sku, "quantity": 1}], "ticket": turn.ticket});
            let outcome = match turn.state {
                TurnState::BeforeStart | TurnState::Waiting => {
                    sleep(gap).await;
                    continue;
                }
                TurnState::Called => {
                    let ask = || post_to("links").json(&wish);
                    self.use_a_link(ask, &post).await.map(Gain::Order)
                }
                TurnState::SoldOut if turn.waitlist => {
                    self.join_waitlist(|| post_to("waitlist").json(&wish)).await
                }
                TurnState::SoldOut => return Err(Code::SoldOut.as_str().into()),
                _ => return Err("unreadable_turn".into()),
            };
            // Only the room knows whether this ticket is near enough to join the waitlist.
            let may_join = sale.terms.waitlist && turn.state == TurnState::Called;
            match outcome {
                Err(code) if may_join && code == Code::SoldOut.as_str() => sleep(gap).await,
                Err(code) if is_one_of(&code, &NOT_FINAL) => self.back_off(code, 0, None).await,
                outcome => return outcome,
            }
        }
    }

    /// Joins if there is no ticket yet. Gives the turn, and how long to wait before asking again.
    async fn ask_turn(
        &self,
        ticket: &mut Option<SignedTicket>,
        sku: &Sku,
        post: impl Fn() -> RequestBuilder,
    ) -> Result<(Turn, Duration), String> {
        let mut body = json!({"skus": [sku]});
        if let Some(ticket) = ticket {
            body["ticket"] = json!(ticket);
        }
        let heard = loop {
            match self.until_decided(Step::Room, || post().json(&body)).await {
                // The edge's clock is behind this one.
                Err(code) if code == Code::NotStarted.as_str() => {
                    self.back_off(code, 0, None).await;
                }
                heard => break heard?,
            }
        };
        let turn: Turn = serde_json::from_slice(&heard.body).map_err(|_| "unreadable_turn")?;
        if ticket.replace(turn.ticket.clone()).is_none() {
            self.tally.lock().tickets += 1;
        }
        Ok((turn, heard.retry_after.unwrap_or_default().max(LEAST_GAP)))
    }
}
