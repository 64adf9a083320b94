//! drand's quicknet chain: a random value every three seconds, signed by a threshold of independent
//! parties.
//!
//! The chain's key is built in, so a relay can delay a round but not forge one.

use blst::BLST_ERROR;
use blst::min_sig::{PublicKey, Signature};
use doorbuster_shared::draw::Beacon;
use doorbuster_shared::timestamp::Timestamp;
use sha2::{Digest, Sha256};

pub const CHAIN: &str = "52db9ba70e0cc0f6eaf7803dd07447a1f5477735fd3f661792ba94600c84e971";
const PUBLIC_KEY: &str = "\
    83cf0f2896adee7eb8b5f01fcad3912212c437e0073e911fb90022d3e760183c\
    8c4b450b6a0a6c3ac6a5776a2d1064510d1fec758c921cc22b0e17e63aaf4bcb\
    5ed66304de9cf809bd274ca73bab4af5a6e9c76a4bc09e76eae8991ef5ece45a";
const DOMAIN: &[u8] = b"BLS_SIG_BLS12381G1_XMD:SHA-256_SSWU_RO_NUL_";
/// The time of round 1.
const GENESIS_MS: i64 = 1_692_803_367_000;
const PERIOD_MS: u64 = 3_000;

/// When the round is due.
pub fn time_of(round: u64) -> Timestamp {
    let since_genesis = round.saturating_sub(1).saturating_mul(PERIOD_MS);
    Timestamp::from_ms(GENESIS_MS).plus_ms(since_genesis.try_into().unwrap_or(i64::MAX))
}

/// The first round that is not due before `earliest`, and its time.
pub fn first_round_from(earliest: Timestamp) -> (Beacon, Timestamp) {
    let round = u64::try_from(earliest.ms() - GENESIS_MS)
        .unwrap_or(0)
        .div_ceil(PERIOD_MS)
        + 1;
    (
        Beacon::Drand {
            chain: CHAIN.into(),
            round,
        },
        time_of(round),
    )
}

/// Fails unless this is quicknet's own signature for the round.
pub fn verify(chain: &str, round: u64, signature: &[u8]) -> Result<(), String> {
    if chain != CHAIN {
        return Err("the drand chain is not quicknet".into());
    }
    let key = const_hex::decode(PUBLIC_KEY)
        .ok()
        .and_then(|bytes| PublicKey::from_bytes(&bytes).ok());
    let message = Sha256::digest(round.to_be_bytes());
    // Only the compressed form: the same point written out in full would hash to other randomness.
    match key.zip(Signature::uncompress(signature).ok()) {
        Some((key, it))
            if it.verify(true, &message, DOMAIN, &[], &key, true) == BLST_ERROR::BLST_SUCCESS =>
        {
            Ok(())
        }
        _ => Err(format!("the signature is not drand's for round {round}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As the League of Entropy published them.
    const RECORDED: [(u64, &str); 2] = [
        (
            123,
            "b75c69d0b72a5d906e854e808ba7e2accb1542ac355ae486\
             d591aa9d43765482e26cd02df835d3546d23c4b13e0dfc92",
        ),
        (
            1_000,
            "b44679b9a59af2ec876b1a6b1ad52ea9b1615fc3982b1957\
             6350f93447cb1125e342b73a8dd2bacbe47e4b6b63ed5e39",
        ),
    ];

    #[test]
    fn a_recorded_round_verifies_as_itself_and_as_nothing_else() {
        for (round, signature) in RECORDED {
            let mut signature = const_hex::decode(signature).unwrap();
            assert_eq!(verify(CHAIN, round, &signature), Ok(()));
            assert!(verify(CHAIN, round + 1, &signature).is_err());
            assert!(verify("00", round, &signature).is_err());
            assert!(
                verify(
                    CHAIN,
                    round,
                    &Signature::uncompress(&signature).unwrap().serialize()
                )
                .is_err()
            );
            signature[47] ^= 1;
            assert!(verify(CHAIN, round, &signature).is_err());
        }
    }

    #[test]
    fn a_round_is_never_due_before_the_time_asked_for() {
        let round_from =
            |ms| first_round_from(Timestamp::from_ms(GENESIS_MS + ms)).1.ms() - GENESIS_MS;
        assert_eq!(
            [-5, 0, 1, 3_000, 3_001].map(round_from),
            [0, 0, 3_000, 3_000, 6_000]
        );
    }
}
