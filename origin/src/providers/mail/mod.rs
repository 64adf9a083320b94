//! The shop's SMTP server, and the messages that it is given.

mod message;
mod server;
mod smtp;

use doorbuster_shared::values::WebUrl;
use jiff::tz::TimeZone;

use crate::model::DeliveryTerms;
use crate::model::mail::{CodeLimits, MailKind};
pub use message::{Outgoing, Sender};
pub use server::Server;
pub use smtp::Smtp;

pub struct MailSettings {
    pub server: Server,
    pub sender: Sender,
    /// Where links lead. With none, it is the site that each shopper came by.
    pub site: Option<WebUrl>,
    pub time_zone: TimeZone,
    /// Those that the shop sends itself.
    pub kinds_off: Vec<MailKind>,
    /// For this origin.
    pub per_second: u32,
    pub terms: DeliveryTerms,
    pub code_limits: CodeLimits,
    pub reminder_lead_seconds: u32,
    pub reminders_per_sale: u32,
}
