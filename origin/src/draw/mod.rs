//! What a draw needs beyond the ledger: its secret, and its source of chance.

pub mod drand;
pub mod secret;

use doorbuster_shared::draw::{Beacon, Draw, Phase};
use doorbuster_shared::timestamp::Timestamp;
use sha2::{Digest, Sha256};

use crate::settings::DrandSettings;
use secret::DrawSecret;

/// A new draw: by drand if the origin has relays to ask, and else by a seed.
pub fn plan(closes_at: Timestamp, secret: &DrawSecret, drand: Option<&DrandSettings>) -> Draw {
    let (beacon, draws_at) = match drand {
        Some(settings) => drand::first_round_from(closes_at.plus_seconds(settings.delay_seconds)),
        None => (
            Beacon::Seed {
                commitment: const_hex::encode(Sha256::digest(secret.seed())),
            },
            closes_at,
        ),
    };
    Draw {
        phase: Phase::Open,
        beacon,
        draws_at,
        public_key: secret.signer().public_key(),
        list_hash: None,
        frozen_at: None,
        frozen_late: false,
        reveal: None,
        ranked: 0,
        winners: 0,
        decided_at: None,
        waitlist_closed: false,
    }
}

/// Follows a change of the close, which is allowed only before the draw opens.
pub fn postpone(draw: &mut Draw, by_ms: i64) {
    draw.draws_at = draw.draws_at.plus_ms(by_ms);
    if let Beacon::Drand { .. } = draw.beacon {
        (draw.beacon, draw.draws_at) = drand::first_round_from(draw.draws_at);
    }
}

/// The 32 bytes that the ranking follows from, if `reveal` is really the beacon's.
pub fn randomness(beacon: &Beacon, reveal: &str) -> Result<[u8; 32], String> {
    let bytes = const_hex::decode(reveal).map_err(|_| "the reveal is not hex")?;
    match beacon {
        Beacon::Drand { chain, round } => {
            drand::verify(chain, *round, &bytes).map(|()| Sha256::digest(bytes).into())
        }
        Beacon::Seed { commitment } => <[u8; 32]>::try_from(bytes)
            .ok()
            .filter(|seed| const_hex::encode(Sha256::digest(seed)) == *commitment)
            .ok_or_else(|| "the seed is not the one that was committed to".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_committed_seed_is_taken() {
        let secret = DrawSecret([7; 32]);
        let beacon = plan(Timestamp::default(), &secret, None).beacon;
        assert_eq!(
            randomness(&beacon, &const_hex::encode(secret.seed())),
            Ok(secret.seed())
        );
        assert!(randomness(&beacon, &const_hex::encode(DrawSecret([8; 32]).seed())).is_err());
    }

    #[test]
    fn the_round_stays_after_the_close_when_that_moves() {
        let closes_at = Timestamp::from_ms(1_800_000_000_001);
        let settings = DrandSettings {
            urls: vec![],
            delay_seconds: 60,
        };
        for by_ms in [0, 1, 86_400_000, -86_400_001] {
            let mut draw = plan(closes_at, &DrawSecret([7; 32]), Some(&settings));
            postpone(&mut draw, by_ms);
            let Beacon::Drand { round, .. } = draw.beacon else {
                panic!("{draw:?}")
            };
            assert_eq!(drand::time_of(round), draw.draws_at);
            assert!((60_000..66_000).contains(&draw.draws_at.ms_since(closes_at.plus_ms(by_ms))));
        }
    }
}
