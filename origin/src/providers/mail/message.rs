//! A letter as a MIME message.

use doorbuster_shared::email::Email;
use lettre::address::Envelope;
use lettre::message::header::{HeaderName, HeaderValue};
use lettre::message::{Mailbox, MultiPart};
use lettre::{Address, Message};

use crate::model::mail::Letter;

pub struct Sender {
    pub from: Mailbox,
    pub reply_to: Option<Mailbox>,
}

pub struct Outgoing {
    pub(super) envelope: Envelope,
    pub(super) bytes: Vec<u8>,
}

impl Sender {
    /// `id` makes the Message-ID, by which a mailbox knows a mail that comes twice. `shop` is the
    /// sender's name, unless the settings give one. It must be one line.
    ///
    /// It fails if lettre does not take the address.
    pub fn address(
        &self,
        letter: Letter,
        id: &str,
        shop: Option<String>,
        to: &Email,
    ) -> anyhow::Result<Outgoing> {
        let to: Address = to.as_str().parse()?;
        let envelope = Envelope::new(Some(self.from.email.clone()), vec![to.clone()])?;
        let from = Mailbox::new(self.from.name.clone().or(shop), self.from.email.clone());
        let header = |name, value: &str| {
            HeaderValue::new(HeaderName::new_from_ascii_str(name), value.into())
        };
        let mut message = Message::builder()
            .envelope(envelope.clone())
            .from(from)
            .to(to.into())
            .subject(letter.subject)
            .message_id(Some(format!("<{id}@{}>", self.from.email.domain())))
            // RFC 3834: it keeps holiday notices from coming back.
            .raw_header(header("Auto-Submitted", "auto-generated"));
        if let Some(reply_to) = &self.reply_to {
            message = message.reply_to(reply_to.clone());
        }
        if let Some(url) = letter.unsubscribe_url {
            // RFC 8058.
            message = message
                .raw_header(header("List-Unsubscribe", &format!("<{url}>")))
                .raw_header(header(
                    "List-Unsubscribe-Post",
                    "List-Unsubscribe=One-Click",
                ));
        }
        let body = MultiPart::alternative_plain_html(letter.text, letter.html);
        let bytes = message.multipart(body)?.formatted();
        Ok(Outgoing { envelope, bytes })
    }
}
