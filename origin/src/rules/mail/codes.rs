//! Login codes: who is sent one, and which attempts sign in.
//!
//! Anyone can ask for a code in a fan's name, and guess at it. Neither may lock the fan out.

use std::collections::{HashMap, HashSet};

use doorbuster_shared::email::Email;
use doorbuster_shared::secret::{Key, Keyring};
use doorbuster_shared::sign_in::{CodeAttempt, CodeOrder};
use doorbuster_shared::timestamp::Timestamp;
use subtle::ConstantTimeEq;

use crate::model::mail::{CodeLimits, Tag};

pub const LIFETIME_MS: i64 = 600_000;
pub const DAY_MS: i64 = 86_400_000;
/// A code that is older than this is of too little use to stand in the way of a new one.
pub const FRESH_MS: i64 = LIFETIME_MS - 120_000;
const DIGITS: usize = 8;
/// Wrong guesses for one address, whatever it has asked for.
const TRIES_IN_LIFETIME: usize = 5;
const TRIES_IN_DAY: usize = 20;
/// A mailbox's limit for a day is this many times its limit for a code's lifetime.
const LIMITS_IN_DAY: u32 = 4;

/// The two ways to use one code. Neither gives the other away.
pub struct Secrets {
    pub digits: String,
    pub link: String,
}

impl Secrets {
    pub fn new(key: &Key, id: &Tag, email: &Email) -> Self {
        let mac = |purpose: &[u8]| key.sign(&[purpose, id, email.as_str().as_bytes()]);
        let [a, b, c, d, e, f, g, h, ..] = mac(b"doorbuster login digits\0");
        let number = u64::from_be_bytes([a, b, c, d, e, f, g, h]) % 10_u64.pow(DIGITS as u32);
        Self {
            digits: format!("{number:0DIGITS$}"),
            link: const_hex::encode(&mac(b"doorbuster login link\0")[..20]),
        }
    }

    fn has(&self, code: &str) -> bool {
        let is = |secret: &str| secret.as_bytes().ct_eq(code.as_bytes());
        (is(&self.digits) | is(&self.link)).into()
    }
}

/// A request for a code, with the keyed hashes that it is counted by.
pub struct Request {
    pub order: CodeOrder,
    pub mailbox: Tag,
    pub network: Option<Tag>,
}

#[derive(Clone, Copy, Default)]
pub struct Mailed {
    pub in_lifetime: u32,
    pub in_day: u32,
    /// Whether it has an unspent code of at most [`FRESH_MS`], for an address with a `+tag` and for
    /// one without. They count apart, since few fans use a tag and a flood does.
    pub has_fresh_tagged: bool,
    pub has_fresh_untagged: bool,
}

/// What has been asked for so far, as far as it bears on some requests.
#[derive(Default)]
pub struct Asked {
    pub ids: HashSet<Tag>,
    pub in_minute: u32,
    /// In a code's lifetime.
    pub by_network: HashMap<Tag, u32>,
    pub by_mailbox: HashMap<Tag, Mailed>,
    /// The addresses that have an unspent code of at most [`FRESH_MS`].
    pub with_fresh_code: HashSet<Email>,
    /// The addresses that have had an order or an entry.
    pub of_buyers: HashSet<Email>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grant {
    Mailed,
    /// The edge has sent this request before.
    Repeated,
    /// An alias of a mailbox that has had its share. It is stored and answered like any other, so
    /// that the answers do not show which addresses are buyers'.
    Withheld,
    NetworkLimited,
    RecipientLimited,
    ShopLimited,
}

impl Asked {
    /// Decides on a request, and counts it.
    pub fn grant(&mut self, request: &Request, limits: CodeLimits) -> Grant {
        let CodeOrder { id, email, .. } = &request.order;
        if self.ids.contains(id) {
            return Grant::Repeated;
        }
        let of_network = request
            .network
            .map(|it| self.by_network.entry(it).or_default());
        if of_network
            .as_deref()
            .is_some_and(|count| *count >= limits.per_network)
        {
            return Grant::NetworkLimited;
        }
        let mailed = self.by_mailbox.entry(request.mailbox).or_default();
        let is_past_limit = mailed.in_lifetime >= limits.per_recipient
            || mailed.in_day >= limits.per_recipient * LIMITS_IN_DAY;
        if is_past_limit && self.with_fresh_code.contains(email) {
            return Grant::RecipientLimited;
        }
        if self.in_minute >= limits.per_minute {
            return Grant::ShopLimited;
        }

        self.ids.insert(*id);
        self.in_minute += 1;
        if let Some(count) = of_network {
            *count += 1;
        }
        self.with_fresh_code.insert(email.clone());
        // A stranger can make up any number of aliases, but none that is either of these.
        let is_the_fans_own = email.canonical() == email.as_str() || self.of_buyers.contains(email);
        // Nor can a flood leave a mailbox with no mail that signs in.
        let has_fresh = if email.as_str().contains('+') {
            &mut mailed.has_fresh_tagged
        } else {
            &mut mailed.has_fresh_untagged
        };
        if is_past_limit && !is_the_fans_own && *has_fresh {
            return Grant::Withheld;
        }
        *has_fresh = true;
        mailed.in_lifetime += 1;
        mailed.in_day += 1;
        Grant::Mailed
    }
}

/// One that is within its lifetime.
pub struct Code {
    pub id: Tag,
    /// The id of the attempt that used it.
    pub spent_by: Option<Tag>,
}

/// One address's codes, and its wrong guesses of the last day with their ids.
#[derive(Default)]
pub struct Account {
    pub codes: Vec<Code>,
    pub guesses: Vec<(Tag, Timestamp)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    /// It signs in, and spends the code with this id.
    Right(Tag),
    /// It uses up a try.
    WrongGuess,
    /// It had no chance, or has been counted before.
    Refused,
}

impl Account {
    /// Decides on an attempt, and counts it. A link cannot be guessed, so it needs no try.
    pub fn check(&mut self, attempt: &CodeAttempt, keys: &Keyring, now: Timestamp) -> Check {
        let typed: String = attempt.code.as_str().split_whitespace().collect();
        let is_guess = typed.len() <= DIGITS;
        let may_try = !is_guess || self.has_tries(now);
        for code in &mut self.codes {
            let is_usable = code
                .spent_by
                .map_or(may_try, |spender| spender == attempt.id);
            let is_right = |key| Secrets::new(key, &code.id, &attempt.email).has(&typed);
            if is_usable && keys.all().any(is_right) {
                code.spent_by = Some(attempt.id);
                return Check::Right(code.id);
            }
        }
        let had_a_chance = may_try && self.codes.iter().any(|code| code.spent_by.is_none());
        let is_repeat = self.guesses.iter().any(|(id, _)| *id == attempt.id);
        if !is_guess || !had_a_chance || is_repeat {
            return Check::Refused;
        }
        self.guesses.push((attempt.id, now));
        Check::WrongGuess
    }

    fn has_tries(&self, now: Timestamp) -> bool {
        let within = |ms| {
            self.guesses
                .iter()
                .filter(move |(_, at)| now.ms_since(*at) < ms)
        };
        within(LIFETIME_MS).count() < TRIES_IN_LIFETIME && within(DAY_MS).count() < TRIES_IN_DAY
    }
}
