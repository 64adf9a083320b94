//! The settings for mail.

use doorbuster_shared::secret::BadSetting;
use doorbuster_shared::values::WebUrl;
use jiff::tz::TimeZone;
use lettre::message::Mailbox;

use super::Variables;
use crate::model::DeliveryTerms;
use crate::model::mail::{CodeLimits, MailKind};
use crate::providers::mail::{MailSettings, Sender};

const URL: &str = "DOORBUSTER_SMTP_URL";
const FROM: &str = "DOORBUSTER_MAIL_FROM";
const OFF: &str = "DOORBUSTER_MAIL_OFF";
const ZONE: &str = "DOORBUSTER_MAIL_TIME_ZONE";
const SITE: &str = "DOORBUSTER_EDGE_URL";
/// Codes go first, so by default they get only three quarters of a minute's mail.
const SECONDS_FOR_CODES: u32 = 45;

impl<F: Fn(&str) -> Option<String>> Variables<'_, F> {
    pub(super) fn mail(&self) -> Result<Option<MailSettings>, BadSetting> {
        let Some(url) = self.text(URL) else {
            return Ok(None);
        };
        let server = url.trim().parse();
        let from = self.mailbox(FROM)?;
        let per_second = self.number("DOORBUSTER_MAIL_PER_SECOND", 10, 1..=10_000)?;
        Ok(Some(MailSettings {
            server: server.map_err(|fault| BadSetting::new(URL, fault))?,
            sender: Sender {
                from: from.ok_or_else(|| BadSetting::new(FROM, "is not set"))?,
                reply_to: self.mailbox("DOORBUSTER_MAIL_REPLY_TO")?,
            },
            site: self.site()?,
            time_zone: self.time_zone()?,
            kinds_off: self.kinds_off()?,
            per_second,
            terms: DeliveryTerms {
                at_once: self.number("DOORBUSTER_MAIL_AT_ONCE", 8, 1..=256)? as usize,
                timeout_seconds: self.number("DOORBUSTER_MAIL_TIMEOUT_SECONDS", 30, 1..=600)?,
                retry_seconds: self.number("DOORBUSTER_MAIL_RETRY_SECONDS", 86_400, 0..=604_800)?,
            },
            code_limits: CodeLimits {
                per_network: self.number("DOORBUSTER_CODES_PER_NETWORK", 100, 1..=100_000)?,
                per_recipient: self.number("DOORBUSTER_CODES_PER_RECIPIENT", 5, 1..=20)?,
                per_minute: self.number(
                    "DOORBUSTER_CODES_PER_MINUTE",
                    per_second * SECONDS_FOR_CODES,
                    1..=1_000_000,
                )?,
            },
            reminder_lead_seconds: self.number(
                "DOORBUSTER_REMINDER_LEAD_SECONDS",
                900,
                1..=604_800,
            )?,
            reminders_per_sale: self.number(
                "DOORBUSTER_REMINDERS_PER_SALE",
                200_000,
                1..=5_000_000,
            )?,
        }))
    }

    fn mailbox(&self, variable: &str) -> Result<Option<Mailbox>, BadSetting> {
        let fault = "must look like sales@shop.example, or Kiln <sales@shop.example>";
        let parsed = self.text(variable).map(|text| text.trim().parse());
        parsed
            .transpose()
            .map_err(|_| BadSetting::new(variable, fault))
    }

    fn site(&self) -> Result<Option<WebUrl>, BadSetting> {
        let parsed = self.text(SITE).map(|text| text.trim().parse());
        parsed
            .transpose()
            .map_err(|fault| BadSetting::new(SITE, fault))
    }

    fn time_zone(&self) -> Result<TimeZone, BadSetting> {
        let Some(name) = self.text(ZONE) else {
            return Ok(TimeZone::UTC);
        };
        TimeZone::get(name.trim())
            .map_err(|_| BadSetting::new(ZONE, "must be an IANA time zone, such as Europe/Berlin"))
    }

    fn kinds_off(&self) -> Result<Vec<MailKind>, BadSetting> {
        let all = MailKind::ALL.iter().copied();
        let optional: Vec<_> = all.filter(|kind| !kind.is_asked_for()).collect();
        let list = self.text(OFF).unwrap_or_default();
        if list.trim() == "all" {
            return Ok(optional);
        }
        let kind = |name: &str| {
            let found = optional.iter().find(|kind| kind.as_str() == name.trim());
            found.copied().ok_or_else(|| {
                let names: Vec<_> = optional.iter().map(|kind| kind.as_str()).collect();
                let names = names.join(", ");
                BadSetting::new(OFF, format!("must be all, or a list of any of {names}"))
            })
        };
        list.split_terminator(',').map(kind).collect()
    }
}
