//! What a mail says, decided when it is sent, so that it says only what is true by then.

mod formats;
mod html;
mod languages;
mod orders;
mod page;
mod words;

use doorbuster_shared::entry::EntryState;
use doorbuster_shared::forward::UNSUBSCRIBE_PREFIX;
use doorbuster_shared::sale::Sale;
use doorbuster_shared::secret::Key;
use doorbuster_shared::shopper::Look;
use doorbuster_shared::timestamp::Timestamp;
use doorbuster_shared::values::WebUrl;
use doorbuster_shared::visit::Language;
use jiff::tz::TimeZone;
use url::form_urlencoded;

use super::mail::codes::{LIFETIME_MS, Secrets};
use super::mail::reminders::{self, Timing};
use crate::model::Salt;
use crate::model::mail::{Letter, MailKind, Recipient, Tag, Topic};
use formats::fill;
pub use formats::one_line;
use page::{Block, Page};
use words::Words;

/// What all the letters of one moment share.
pub struct Desk<'a> {
    pub look: &'a Look,
    /// Where links lead, whatever site the recipient came by.
    pub site: Option<&'a WebUrl>,
    pub time_zone: &'a TimeZone,
    pub code_key: &'a Key,
    pub salt: &'a Salt,
    pub timing: Timing,
    pub now: Timestamp,
}

/// One mail, with what it is about. Only a code has no sale.
pub struct Occasion<'a> {
    pub kind: MailKind,
    pub about: Tag,
    pub to: &'a Recipient,
    pub topic: &'a Topic,
    pub sale: Option<&'a Sale>,
}

impl Desk<'_> {
    /// `None` if the mail has gone stale.
    pub fn write(&self, occasion: &Occasion<'_>) -> Option<Letter> {
        let writer = Writer {
            desk: self,
            to: occasion.to,
            words: Words::of(occasion.to.language.unwrap_or(Language::English)),
        };
        let mut page = match occasion.topic {
            Topic::Code {
                next,
                created_at,
                is_spent,
            } => {
                let left_ms = LIFETIME_MS - self.now.ms_since(*created_at);
                if *is_spent || left_ms <= 0 {
                    return None;
                }
                writer.code(&occasion.about, next, left_ms)
            }
            Topic::Order(order) => writer.order(occasion.kind, order, occasion.sale?)?,
            Topic::Entry(state) => writer.lost(*state, occasion.sale?)?,
            Topic::Reminder {
                subscriber,
                reminded_for,
            } => writer.reminder(subscriber, *reminded_for, occasion.sale?)?,
        };
        if occasion.sale.is_some_and(|sale| sale.terms.test) {
            page.subject = fill(writer.words.test_subject, &[("subject", &page.subject)]);
            page.blocks
                .insert(0, Block::Warning(writer.words.test.into()));
        }
        Some(page.into_letter(self.look, writer.words))
    }

    /// For an operator who tries the set-up.
    pub fn write_sample(look: &Look) -> Letter {
        let mut page = Page::new("A test mail from Doorbuster".into(), "Mail works");
        page.say("Shoppers' mails come from this sender, and have this look.");
        page.into_letter(look, Words::of(Language::English))
    }
}

/// Writes to one recipient.
struct Writer<'a> {
    desk: &'a Desk<'a>,
    to: &'a Recipient,
    words: &'static Words,
}

impl Writer<'_> {
    fn code(&self, id: &Tag, next: &str, left_ms: i64) -> Page {
        let words = self.words;
        let Secrets { digits, link } = Secrets::new(self.desk.code_key, id, &self.to.email);
        let query = form_urlencoded::Serializer::new(String::new())
            .append_pair("email", self.to.email.as_str())
            .append_pair("code", &link)
            .append_pair("next", next)
            .finish();
        let minutes = formats::minutes(left_ms).to_string();

        let mut page = Page::new(
            fill(words.code_subject, &[("code", &digits)]),
            words.code_heading,
        );
        page.say(fill(words.code_intro, &[("email", self.to.email.as_str())]));
        page.blocks.push(Block::Code(digits));
        page.button(words.sign_in, self.link(&format!("/login?{query}")));
        page.blocks
            .push(Block::Note(fill(words.code_note, &[("minutes", &minutes)])));
        page
    }

    fn lost(&self, state: EntryState, sale: &Sale) -> Option<Page> {
        let words = self.words;
        let outlook = match state {
            EntryState::Waiting if !sale.is_queue_closed() => words.lost_waiting,
            EntryState::Waiting | EntryState::Lost => words.lost_for_good,
            _ => return None,
        };
        let mut page = self.about(sale, words.lost_heading);
        page.say(words.lost_intro);
        page.say(outlook);
        page.button(words.see_sale, self.link(&format!("/sales/{}", sale.id)));
        Some(page)
    }

    fn reminder(&self, subscriber: &Tag, reminded_for: Timestamp, sale: &Sale) -> Option<Page> {
        let Desk {
            now, timing, salt, ..
        } = *self.desk;
        let words = self.words;
        let terms = &sale.terms;
        let opening = reminders::opening(terms, now)?;
        // The start has been put off, and another mail will come before it.
        if reminded_for < timing.outdated_before(opening) {
            return None;
        }
        let heading = if opening > now {
            words.soon_heading
        } else {
            words.open_heading
        };
        let mut page = self.about(sale, heading);
        let openings = match terms.public_from {
            Some(at) => vec![
                (words.opens_early, terms.starts_at),
                (words.opens_for_all, at),
            ],
            None => vec![(words.opens, terms.starts_at)],
        };
        for (label, at) in openings {
            page.blocks.push(Block::Fact(label, self.time(at)));
        }
        page.button(words.see_sale, self.link(&format!("/sales/{}", sale.id)));
        page.blocks.push(Block::Note(words.reminder_note.into()));
        let token = reminders::unsubscribe_token(salt, subscriber);
        page.unsubscribe_url = self.link(&format!("{UNSUBSCRIBE_PREFIX}{token}"));
        Some(page)
    }

    /// Begins a page whose subject is the heading and the sale's title.
    fn about(&self, sale: &Sale, heading: &'static str) -> Page {
        let title = one_line(sale.terms.title.as_str());
        let subject = fill(
            self.words.subject,
            &[("heading", heading), ("sale", &title)],
        );
        Page {
            sale: Some(title),
            ..Page::new(subject, heading)
        }
    }

    /// `None` if no site is known.
    fn link(&self, path: &str) -> Option<String> {
        let site = self.desk.site.or(self.to.site.as_ref())?;
        Some(format!("{}{path}", site.as_str().trim_end_matches('/')))
    }

    fn time(&self, at: Timestamp) -> Vec<String> {
        formats::time(at, self.desk.now, self.desk.time_zone, self.words)
    }
}

#[cfg(test)]
mod tests;
