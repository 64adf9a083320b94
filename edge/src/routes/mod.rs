//! Every request comes in here, passes the checks that all routes share, and goes to its route.

mod checkout;
mod codes;
mod documents;
mod entries;
mod forwarding;
mod oidc;
mod orders;
mod previews;
mod proofs;
mod purchase;
mod references;
mod reminders;
mod room;
mod sales;
mod self_check;
mod session;
mod site;
mod standing;

use std::rc::Rc;

use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::reference::Cause;
use worker::web_sys::{Request, Response};
use worker::{Context, Env, console_error, wasm_bindgen::JsValue};

use crate::platform::host::{self, RequestHeader};
use crate::platform::{call::Call, isolate::Isolate};
use crate::rules::cors::{self, Caller};
use crate::rules::reply::Reply;
use crate::rules::route::{self, Route, Target};

/// Answers one request. While a setting is bad, every answer is `internal` and names it.
///
/// `body` is the request's, if that has been read. It fails only if workerd cannot make a response
/// of the reply.
pub async fn serve(
    request: &Request,
    body: Option<Vec<u8>>,
    env: &Env,
    context: &Context,
) -> Result<Response, JsValue> {
    let method = request.method();
    // Read first: a body left unread costs the client its connection.
    let body = match body {
        Some(body) => Ok(body),
        None if method == "POST" => host::body(request).await,
        None => Ok(Vec::new()),
    };
    let body = body.as_deref();

    let isolate = Isolate::get(env);
    let mut reply = match &isolate {
        Ok(isolate) => answer(isolate, request, &method, body, env, context).await,
        Err(bad) => {
            console_error!("{bad}");
            Problem::new(Code::Internal, format!("the edge is not set up: {bad}")).into()
        }
    };
    if reply.status >= 400 {
        let settings = isolate.as_ref().ok().map(|isolate| &isolate.settings);
        let body = body.unwrap_or_default();
        reply = documents::word_refusal(reply, request, body, env, settings).await;
    }
    host::respond(&reply)
}

async fn answer(
    isolate: &Rc<Isolate>,
    request: &Request,
    method: &str,
    body: Result<&[u8], &Problem>,
    env: &Env,
    context: &Context,
) -> Reply {
    isolate.store.drop_unread_listing(host::now);
    let url = request.url();
    let target = Target::split(&url);
    let calling_site = host::request_header(request, RequestHeader::Origin);
    let allowed_sites = &isolate.settings.allowed_origins;
    let caller = Caller::identify(calling_site.as_deref(), target.site, allowed_sites);
    let call = Call {
        isolate,
        env,
        context,
        request,
        method,
        target: &target,
    };
    let reply = match dispatch(&call, caller, body).await {
        Ok(reply) => references::add_to(&call, reply),
        Err(problem) => refuse(&call, problem),
    };
    caller.share(reply)
}

/// An `Err` is the edge's own refusal. One of the origin's comes back as an `Ok`, to be passed on
/// with nothing but a reference added.
async fn dispatch(
    call: &Call<'_>,
    caller: Caller<'_>,
    body: Result<&[u8], &Problem>,
) -> Result<Reply, Problem> {
    let body = body.map_err(Problem::clone)?;
    let route = match Route::find(call.method, call.target.path) {
        Ok(route) => route,
        Err(refusal) if refusal.code == Code::NotFound => {
            return documents::near_miss(call, refusal).await;
        }
        Err(refusal) => return Err(refusal),
    };
    if !route.is_for_any_site() {
        caller.check(call.method)?;
    }
    if let Some(answer) = previews::answer(&route) {
        return answer;
    }
    match route {
        Route::Link(id) => purchase::ask_for_link(call, &id, body).await,
        Route::Buy => purchase::buy(call, body).await,
        Route::Room(id) => room::ask(call, &id, body).await,
        Route::RoomStatus(id) => room::status(call, &id).await,

        Route::Standing(id) => standing::show(call, &id).await,
        Route::Orders => orders::list(call).await,
        Route::Order(id) => orders::show(call, id, body).await,
        Route::Cancel(id) => orders::cancel(call, id, body).await,
        Route::Checkout(id) => checkout::open(call, id, body).await,
        Route::StripeReport => checkout::report(call, body).await,

        Route::Reminder(id) => reminders::pass_on(call, &id, body).await,
        Route::Unsubscribe => reminders::unsubscribe(call).await,

        Route::Entries => entries::list(call).await,
        Route::Entry(id) => entries::show(call, &id, body).await,
        Route::Join(id) => entries::join(call, &id, body).await,
        Route::Leave(id) => entries::leave(call, &id, body).await,

        Route::Sales => sales::list(call).await,
        Route::Summaries => sales::summaries(call).await,
        Route::Sale(id) => sales::show(call, &id).await,
        Route::Winners(id) => sales::winners(call, &id).await,
        Route::Proof(id) => proofs::page(call, &id).await,

        Route::LogIn => session::log_in(call, body),
        Route::LogOut => Ok(session::log_out(call)),
        Route::Me => session::me(call),
        Route::AskForCode => codes::ask(call, body).await,
        Route::AnswerCode => codes::answer(call, body).await,
        Route::LeaveForProvider => oidc::leave(call).await,
        Route::BackFromProvider => oidc::come_back(call).await,

        Route::Page => documents::page(call).await,
        Route::PrivatePage => documents::private_page(call).await,
        Route::Time => Ok(site::time()),
        Route::Shop => Ok(site::shop(call).await),

        Route::Check => self_check::report(call).await,
        Route::Preflight => Ok(cors::preflight()),
    }
}

/// Counts a refused POST for the metrics, and adds what the client needs to do better.
fn refuse(call: &Call<'_>, mut problem: Problem) -> Reply {
    if call.is_post() {
        call.isolate.refusals.borrow_mut().count(problem.code);
    }
    problem.extra.reference = references::issue(call, Cause::of(&problem));
    match problem.code {
        Code::Unauthorized => {
            problem.extra.login_url = call.settings().login_url.clone();
            problem.into()
        }
        Code::MethodNotAllowed => {
            Reply::from(problem).with("allow", route::allowed_methods(call.target.path))
        }
        _ => problem.into(),
    }
}
