//! A draft's preview is read as any sale is. The origin knows its id for nothing but the snapshot.

use doorbuster_shared::sale::preview::{self, is_preview};
use doorbuster_shared::{problem::Problem, standing::Standing};

use crate::rules::{reply::Reply, route::Route};

/// The answer, if the request is about a buyer's part in a preview.
pub fn answer(route: &Route) -> Option<Result<Reply, Problem>> {
    match route {
        Route::Standing(id) if is_preview(id) => Some(Ok(Reply::json(200, &Standing::default()))),
        Route::Link(id)
        | Route::Room(id)
        | Route::Join(id)
        | Route::Leave(id)
        | Route::Reminder(id)
            if is_preview(id) =>
        {
            Some(Err(preview::refusal()))
        }
        _ => None,
    }
}
