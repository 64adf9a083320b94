//! The secret id under which a draft's page can be seen. To the edge it is a sale like any other.

use crate::ids::SaleId;
use crate::problem::Problem;

const PREFIX: &str = "preview--";
pub const SECRET_BYTES: usize = 16;

pub fn id(secret: [u8; SECRET_BYTES]) -> SaleId {
    let id = format!("{PREFIX}{}", const_hex::encode(secret));
    id.parse().expect("41 such characters are an id")
}

/// Whether it has the shape of a preview's id, which no sale may be given. The pages know it too.
pub fn is_preview(id: &SaleId) -> bool {
    id.as_str().strip_prefix(PREFIX).is_some_and(|secret| {
        secret.len() == 2 * SECRET_BYTES && secret.bytes().all(|it| it.is_ascii_hexdigit())
    })
}

pub fn refusal() -> Problem {
    Problem::wrong_state("this is a preview of a draft, in which nobody can take part")
}
