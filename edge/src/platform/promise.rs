//! Hands a request's outcome to JavaScript, with a promise only if it has to wait. Most requests
//! need no wait, and are spared the promise, its closures and its turns in the queue.

use std::future::poll_fn;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};

use futures_util::task::AtomicWaker;
use worker::{js_sys::futures::future_to_promise, wasm_bindgen::JsValue};

/// Wakes the promise's task, once there is one. The `worker` crate's timers keep the waker of their
/// first poll, so that poll needs one that is heard later.
#[derive(Default)]
struct Relay(AtomicWaker);

impl Wake for Relay {
    fn wake(self: Arc<Self>) {
        self.0.wake();
    }
}

pub fn now_or_promised(
    work: impl Future<Output = Result<JsValue, JsValue>> + 'static,
) -> Result<JsValue, JsValue> {
    let relay = Arc::new(Relay::default());
    let waker = Waker::from(relay.clone());
    let mut work = Box::pin(work);
    let mut poll = move || work.as_mut().poll(&mut Context::from_waker(&waker));
    if let Poll::Ready(outcome) = poll() {
        return outcome;
    }
    let rest = poll_fn(move |task| {
        relay.0.register(task.waker());
        poll()
    });
    Ok(future_to_promise(AssertUnwindSafe(rest)).into())
}
