//! The glue to workerd. A request comes in here, and `handlers` follows it from there.

mod challenge;
mod handlers;
mod host;
mod isolate;
mod proofs;
mod self_check;
mod shared_cache;
mod snapshots;
mod throttling;
mod upstream;

use std::rc::Rc;

use doorbuster_shared::problem::{Code, Problem};
use worker::{Context, Env, console_error, event, web_sys};

use crate::cors::Caller;
use crate::reply::Reply;
use crate::route::{self, Target};
use handlers::Call;
use isolate::Isolate;

#[event(fetch)]
async fn fetch(
    request: web_sys::Request,
    env: Env,
    context: Context,
) -> worker::Result<web_sys::Response> {
    let reply = match Isolate::get(&env) {
        Ok(isolate) => answer(&isolate, &request, &env, &context).await,
        Err(bad) => {
            console_error!("{bad}");
            Problem::new(Code::Internal, format!("the edge is not set up: {bad}")).into()
        }
    };
    Ok(host::respond(reply)?)
}

async fn answer(
    isolate: &Rc<Isolate>,
    request: &web_sys::Request,
    env: &Env,
    context: &Context,
) -> Reply {
    let method = request.method();
    let url = request.url();
    let headers = request.headers();
    let target = Target::split(&url);
    let origin = host::header(&headers, "origin");
    let caller = Caller::identify(
        origin.as_deref(),
        target.site,
        &isolate.settings.allowed_origins,
    );
    let call = Call {
        isolate,
        env,
        context,
        request,
        headers: &headers,
        method: &method,
        target: &target,
        caller,
    };
    let handled = call.handle().await;
    if let (Err(problem), "POST") = (&handled, method.as_str()) {
        isolate.refusals.borrow_mut().count(problem.code);
    }
    let reply = handled.unwrap_or_else(|mut problem| match problem.code {
        Code::Unauthorized => {
            problem
                .extra
                .login_url
                .clone_from(&isolate.settings.login_url);
            problem.into()
        }
        Code::MethodNotAllowed => {
            Reply::from(problem).with("allow", route::allowed_methods(target.path))
        }
        _ => problem.into(),
    });
    caller.share(reply)
}
