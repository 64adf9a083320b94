//! The words that each language must have. A `{name}` in one stands for a value.

use doorbuster_shared::visit::Language;

use super::languages::{chinese, english, french, german, japanese, spanish};

#[cfg_attr(test, derive(serde::Serialize))]
pub struct Words {
    pub thousands: char,
    pub decimal: char,
    /// Its BCP 47 tag.
    pub language: &'static str,
    /// For `strftime`.
    pub time: &'static str,
    pub time_soon: &'static str,
    pub subject: &'static str,
    pub test_subject: &'static str,
    pub test: &'static str,

    pub code_subject: &'static str,
    pub code_heading: &'static str,
    pub code_intro: &'static str,
    pub code_note: &'static str,
    pub sign_in: &'static str,

    pub won_heading: &'static str,
    pub won_intro: &'static str,
    pub turn_heading: &'static str,
    pub turn_intro: &'static str,
    pub held_heading: &'static str,
    pub held_intro: &'static str,
    pub pay_by: &'static str,
    pub pay: &'static str,
    pub pay_note: &'static str,

    pub paid_heading: &'static str,
    pub paid_intro: &'static str,
    pub confirmed_heading: &'static str,
    pub confirmed_intro: &'static str,
    pub shipped_heading: &'static str,
    pub shipped_intro: &'static str,
    pub refunded_heading: &'static str,
    pub refunded_intro: &'static str,
    pub cancelled_heading: &'static str,
    pub cancelled_intro: &'static str,
    pub total: &'static str,
    pub shipping: &'static str,
    pub tax: &'static str,
    pub tax_included: &'static str,
    pub charged: &'static str,
    pub refunded: &'static str,
    pub ship_to: &'static str,
    pub tracking: &'static str,
    pub track: &'static str,
    pub see_order: &'static str,
    pub order_id: &'static str,

    pub lost_heading: &'static str,
    pub lost_intro: &'static str,
    pub lost_waiting: &'static str,
    pub lost_for_good: &'static str,
    pub see_sale: &'static str,

    pub soon_heading: &'static str,
    pub open_heading: &'static str,
    pub opens: &'static str,
    pub opens_early: &'static str,
    pub opens_for_all: &'static str,
    pub reminder_note: &'static str,
    pub unsubscribe: &'static str,
}

impl Words {
    pub fn of(language: Language) -> &'static Self {
        match language {
            Language::German => &german::WORDS,
            Language::Spanish => &spanish::WORDS,
            Language::French => &french::WORDS,
            Language::Japanese => &japanese::WORDS,
            Language::Chinese => &chinese::WORDS,
            _ => &english::WORDS,
        }
    }
}
