//! The only way for a value to get into SQL text: as a number, as hex digits, or as quoted text of
//! letters, digits and [`PLAIN`] signs. None of those can break out.

use std::fmt::{self, Display, Formatter};

use doorbuster_shared::checkout::LimitBy;
use doorbuster_shared::email::Email;
use doorbuster_shared::entry::EntryState;
use doorbuster_shared::event::DeliveryState;
use doorbuster_shared::ids::{BuyerId, IdempotencyKey, OrderId, PaymentId, ProductId, SaleId, Sku};
use doorbuster_shared::input::to_json;
use doorbuster_shared::order_state::{OrderState, Reason};
use doorbuster_shared::timestamp::Timestamp;
use doorbuster_shared::values::{Description, Limit, Metadata, Name, Price, WebUrl};
use doorbuster_shared::visit::Language;
use serde::Serialize;

use crate::model::mail::{MailKind, MailState, Tag};
use crate::model::{BuyerKey, Digest};

/// Enough for ids and for most JSON, which hex would make twice as long. Inside single quotes, none
/// has a meaning in any SQL mode.
const PLAIN: &[u8] = br#"_.-:,"{}[]"#;

/// A value as MySQL reads it in a statement.
pub trait Literal {
    fn write(&self, out: &mut Formatter<'_>) -> fmt::Result;
}

pub struct Escaped<'a, T: ?Sized>(pub &'a T);

impl<T: Literal + ?Sized> Display for Escaped<'_, T> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        self.0.write(out)
    }
}

/// A value to be stored as JSON text.
pub struct Json<T>(pub T);

impl<T: Serialize> Literal for Json<T> {
    fn write(&self, out: &mut Formatter<'_>) -> fmt::Result {
        to_json(&self.0).as_str().write(out)
    }
}

impl Literal for [u8] {
    fn write(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "x'{}'", const_hex::display(self))
    }
}

impl Literal for str {
    fn write(&self, out: &mut Formatter<'_>) -> fmt::Result {
        if self
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || PLAIN.contains(&byte))
        {
            write!(out, "'{self}'")
        } else {
            self.as_bytes().write(out)
        }
    }
}

impl<T: Literal> Literal for Option<T> {
    fn write(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Some(value) => value.write(out),
            None => out.write_str("NULL"),
        }
    }
}

impl<T: Literal + ?Sized> Literal for &T {
    fn write(&self, out: &mut Formatter<'_>) -> fmt::Result {
        (**self).write(out)
    }
}

macro_rules! literals {
    ($($($type:ty),+ => |$value:ident, $out:ident| $write:expr;)*) => {$($(
        impl Literal for $type {
            fn write(&self, $out: &mut Formatter<'_>) -> fmt::Result {
                let $value = self;
                $write
            }
        }
    )+)*};
}

literals! {
    bool, u16, u32, u64, i64, usize, Price, Limit => |number, out| Display::fmt(number, out);
    String, Name, Description, WebUrl, IdempotencyKey => |text, out| text.as_str().write(out);
    SaleId, Sku, ProductId, BuyerId, PaymentId => |id, out| id.as_str().write(out);
    Email, Language, LimitBy, MailKind, MailState => |value, out| value.as_str().write(out);
    OrderState, Reason, DeliveryState, EntryState => |name, out| name.as_str().write(out);
    Timestamp => |time, out| time.ms().write(out);
    OrderId => |id, out| id.as_bytes()[..].write(out);
    Tag => |tag, out| tag[..].write(out);
    BuyerKey, Digest => |key, out| key.0[..].write(out);
    Metadata => |metadata, out| Json(metadata).write(out);
}
