//! Recomputes a draw from its proof alone, and compares that with what the proof claims.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use doorbuster_shared::draw::{Beacon, Draw, Phase, Proof, ProofEntry, Receipt};
use doorbuster_shared::ranking::EntryList;
use doorbuster_shared::{ids::SaleId, input::Invalid, timestamp::Timestamp};
use ring::signature::{ED25519, UnparsedPublicKey};
use serde::Serialize;

use doorbuster::proof;

#[derive(Serialize)]
pub struct Verdict {
    pub ok: bool,
    pub sale: SaleId,
    pub beacon: Beacon,
    /// As recomputed, like the counts.
    pub list_hash: String,
    pub entries: usize,
    pub excluded: usize,
    /// Null until the draw is decided.
    pub winners: Option<usize>,
    /// The receipt's entry.
    pub own_entry: Option<ProofEntry>,
    pub problems: Vec<String>,
    pub warnings: Vec<String>,
}

/// A receipt that has been read, and not yet checked.
pub struct SignedReceipt {
    claims: Receipt,
    signed: String,
    signature: Vec<u8>,
}

impl SignedReceipt {
    pub fn parse(jws: &str) -> Option<Self> {
        let (signed, signature) = jws.rsplit_once('.')?;
        let claims =
            serde_json::from_slice(&BASE64.decode(signed.split_once('.')?.1).ok()?).ok()?;
        Some(Self {
            claims,
            signed: signed.into(),
            signature: BASE64.decode(signature).ok()?,
        })
    }
}

fn is_signed(draw: &Draw, message: &str, signature: &[u8]) -> bool {
    const_hex::decode(&draw.public_key).is_ok_and(|key| {
        UnparsedPublicKey::new(&ED25519, key)
            .verify(message.as_bytes(), signature)
            .is_ok()
    })
}

/// How an entry came out of the draw.
#[derive(Clone, Copy, PartialEq)]
struct Placing {
    rank: Option<u64>,
    won: Option<bool>,
}

/// Keeps only what the ranking needs of each entry.
pub struct Checker {
    /// The first page, without its entries.
    head: Proof,
    list: EntryList,
    /// What the proof says of each entry.
    claims: Vec<Placing>,
    receipt: Option<SignedReceipt>,
    verdict: Verdict,
}

impl Checker {
    pub fn new(mut first: Proof, receipt: Option<SignedReceipt>) -> Self {
        let entries = std::mem::take(&mut first.entries);
        let Proof { prizes, draw, .. } = &first;
        let list = EntryList::new(prizes.clone(), &draw.public_key, &draw.beacon);
        let verdict = Verdict {
            ok: false,
            sale: prizes.sale.clone(),
            beacon: draw.beacon.clone(),
            list_hash: String::new(),
            entries: 0,
            excluded: 0,
            winners: None,
            own_entry: None,
            problems: Vec::new(),
            warnings: Vec::new(),
        };
        let mut checker = Self {
            head: first,
            list,
            claims: Vec::new(),
            receipt,
            verdict,
        };
        checker.add(entries);
        checker
    }

    /// The next entries. The rest of a later page need not be compared, since the hash binds its
    /// entries to the first. After one that cannot be in the list, no more are taken.
    pub fn add(&mut self, entries: impl IntoIterator<Item = ProofEntry>) {
        for entry in entries {
            if !self.verdict.problems.is_empty() {
                return;
            }
            if let Err(fault) = self.add_one(entry) {
                let number = self.claims.len() + 1;
                self.report(format!("entry {number} cannot be in the list: {fault}"));
            }
        }
    }

    fn add_one(&mut self, entry: ProofEntry) -> Result<(), Invalid> {
        let pseudonym = const_hex::decode_to_array(&entry.pseudonym)
            .map_err(|_| Invalid("bad pseudonym".into()))?;
        self.list.push(pseudonym, &entry.lines, entry.excluded)?;
        self.claims.push(Placing {
            rank: entry.rank,
            won: entry.won,
        });
        if entry.excluded {
            self.verdict.excluded += 1;
        }
        if let Some(receipt) = &self.receipt
            && receipt.claims.pseudonym == entry.pseudonym
        {
            self.verdict.own_entry.get_or_insert(entry);
        }
        Ok(())
    }

    /// Whether more pages can change nothing.
    pub fn has_failed(&self) -> bool {
        !self.verdict.problems.is_empty() || self.claims.len() as u64 > self.head.entry_count
    }

    fn report(&mut self, problem: impl Into<String>) {
        self.verdict.problems.push(problem.into());
    }

    /// `noted_hash` is the list's hash as the caller saw it before the beacon spoke.
    pub fn finish(mut self, noted_hash: Option<&str>) -> Verdict {
        self.verdict.list_hash = self.list.hash();
        self.verdict.entries = self.claims.len();
        self.check_list(noted_hash);
        self.check_timing();
        self.check_receipt();
        if self.head.draw.phase == Phase::Decided {
            self.check_result();
        }
        Verdict {
            ok: self.verdict.problems.is_empty(),
            ..self.verdict
        }
    }

    fn check_list(&mut self, noted_hash: Option<&str>) {
        let stated = self.head.entry_count;
        let found = self.claims.len();
        if stated != found as u64 {
            self.report(format!(
                "the proof states {stated} entries and lists {found}"
            ));
        }
        let published = self.head.draw.list_hash.clone().unwrap_or_default();
        if published != self.verdict.list_hash {
            self.report(
                "the list does not have the published hash: its entries, stock or beacon \
                         were changed",
            );
        }
        if noted_hash.is_some_and(|noted| !noted.eq_ignore_ascii_case(&published)) {
            self.report("the published hash is not the one that you noted");
        }
        let signature = const_hex::decode(&self.head.signature).unwrap_or_default();
        if !is_signed(
            &self.head.draw,
            &proof::list_message(&published),
            &signature,
        ) {
            self.report("the published hash is not signed by the draw's key");
        }
    }

    fn check_timing(&mut self) {
        let Draw {
            beacon,
            frozen_at,
            frozen_late,
            ..
        } = &self.head.draw;
        let round_at: Timestamp = match beacon {
            Beacon::Drand { round, .. } => proof::time_of(*round),
            Beacon::Seed { .. } => {
                let warning = "the draw is by a seed that the operator knew all along, not by a \
                               public beacon";
                return self.verdict.warnings.push(warning.into());
            }
        };
        if *frozen_late || frozen_at.is_none_or(|at| at >= round_at) {
            let warning = "the list was frozen after the drand round, so the operator could have \
                           known the ranking by then";
            self.verdict.warnings.push(warning.into());
        }
        if round_at <= self.head.prizes.closes_at {
            self.report(format!(
                "the drand round was public at {round_at}, before the draw closed"
            ));
        }
    }

    fn check_receipt(&mut self) {
        let Some(SignedReceipt {
            claims,
            signed,
            signature,
        }) = &self.receipt
        else {
            return;
        };
        let Proof { prizes, draw, .. } = &self.head;
        let problem = match &self.verdict.own_entry {
            _ if claims.sale != prizes.sale => "the receipt is for another sale",
            _ if !is_signed(draw, signed, signature) => {
                "the receipt is not signed by this proof's key"
            }
            _ if claims.beacon != draw.beacon => {
                "the beacon is not the one that the receipt promised"
            }
            _ if claims.closes_at != prizes.closes_at => {
                "the close is not the one that the receipt promised"
            }
            None => "the receipt's entry is missing from the list",
            Some(entry) if entry.lines != claims.lines => {
                "the receipt's entry has other lines in the list"
            }
            Some(entry) if entry.excluded => {
                return self
                    .verdict
                    .warnings
                    .push("the operator excluded your entry".into());
            }
            Some(_) => return,
        };
        self.report(problem);
    }

    fn check_result(&mut self) {
        let draw = &self.head.draw;
        let ranking =
            match proof::randomness(&draw.beacon, draw.reveal.as_deref().unwrap_or_default()) {
                Ok(randomness) => self.list.rank(&randomness),
                Err(fault) => return self.report(fault),
            };
        let unranked = Placing {
            rank: None,
            won: Some(false),
        };
        let mut results = vec![unranked; self.claims.len()];
        for (ranked, rank) in ranking.iter().zip(1..) {
            results[ranked.index as usize] = Placing {
                rank: Some(rank),
                won: Some(ranked.has_won),
            };
        }
        let winners = ranking.iter().filter(|ranked| ranked.has_won).count();
        self.verdict.winners = Some(winners);
        if draw.winners != winners as u64 {
            self.report(format!(
                "the proof states {} winners, and the draw gives {winners}",
                draw.winners
            ));
        }
        let wrong: Vec<_> = (0..results.len())
            .filter(|&at| results[at] != self.claims[at])
            .collect();
        if let Some(first) = wrong.first() {
            let count = wrong.len();
            self.report(format!(
                "the rank or the win is wrong for {count} of the entries, such as entry {}",
                first + 1
            ));
        }
    }
}
