//! Work that goes on after a request has been answered, and needs a [`Call`] of its own.

use worker::Context;
use worker::wasm_bindgen::{JsCast, JsValue};

use super::call::Call;
use crate::rules::route::Target;

/// The platform ends `work` 30 s after the answer.
pub fn run(call: &Call<'_>, work: impl AsyncFnOnce(&Call<'_>) + 'static) {
    let isolate = call.isolate.clone();
    let env = call.env.clone();
    let context = Context::new(JsValue::from(call.context.as_ref()).unchecked_into());
    let request = Clone::clone(call.request);
    call.context.wait_until(async move {
        let url = request.url();
        let later = Call {
            isolate: &isolate,
            env: &env,
            context: &context,
            request: &request,
            method: "GET",
            target: &Target::split(&url),
        };
        work(&later).await;
    });
}
