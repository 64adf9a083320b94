//! For changes that would act twice if they were sent twice.

use anyhow::{Context, Result, ensure};
use doorbuster_shared::ids::IdempotencyKey;

use super::admin::{Answer, Call};
use super::failure::Failure;

#[derive(clap::Args)]
pub struct Idempotency {
    /// Commands with the same key apply once [default: a random one]
    #[arg(long, value_name = "KEY", value_parser = parse)]
    idempotency_key: Option<IdempotencyKey>,
}

fn parse(text: &str) -> Result<IdempotencyKey> {
    ensure!(
        text.bytes().all(|c| c.is_ascii_graphic()),
        "must be ASCII with no spaces"
    );
    Ok(text.parse()?)
}

impl Idempotency {
    /// Every attempt has the same key. If none is answered, the error says how to go on with it.
    pub async fn send(self, call: Call) -> Result<Answer> {
        let key = self.idempotency_key.map_or_else(
            || format!("cli-{:016x}", fastrand::u64(..)),
            |key| key.to_string(),
        );
        match call.idempotency_key(&key).send().await {
            Err(error) if matches!(error.downcast_ref(), Some(Failure::Unreachable(_))) => {
                Err(error).context(format!(
                    "repeat this with --idempotency-key {key}, so that it applies once"
                ))
            }
            outcome => outcome,
        }
    }
}
