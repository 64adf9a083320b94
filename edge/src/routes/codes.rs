//! Signing in with a code by e-mail. The origin sends and checks it, and the edge begins the
//! session.

use doorbuster_shared::input::{from_json, to_json};
use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::sign_in::{
    CHECK_PATH, CodeAnswer, CodeAttempt, CodeOrder, CodeRequest, SEND_PATH, SignedIn,
};
use doorbuster_shared::visit::Visit;
use worker::console_error;

use super::session::describe;
use crate::platform::exchange::Request;
use crate::platform::host::RequestHeader;
use crate::platform::{call::Call, challenge, host, snapshots, throttling, upstream};
use crate::rules::{reply::Reply, session, sign_in, throttle, turnstile};

/// `POST /api/login/email`. The edge refuses in this order: the throttles, a shop with no mail, the
/// body, an unknown site, a crowd, and Turnstile.
pub async fn ask(call: &Call<'_>, body: &[u8]) -> Result<Reply, Problem> {
    throttling::pass_login(call).await?;
    snapshots::require_mail(call).await?;
    let request: CodeRequest = from_json(body)?;
    let next = session::local_path(request.next.as_deref().unwrap_or("/"))?;
    let visit = trusted_visit(call)?;

    let code_requests = &call.isolate.code_requests;
    code_requests.borrow().check_room(host::now())?;
    if call.settings().sign_in.needs_turnstile {
        let Some(token) = &request.turnstile_token else {
            return Err(turnstile::failed("turnstile_token: a code needs one"));
        };
        challenge::check(call, Some(token)).await?;
    }
    code_requests.borrow_mut().count(host::now());

    let address = call.address();
    let order = CodeOrder {
        id: host::random(),
        email: request.email,
        next,
        visit,
        address: address.map(|address| throttle::address_key(Some(&address))),
    };
    Ok(post(call, SEND_PATH, &to_json(&order)).await)
}

/// The mail's link leads to the visit's site, and anyone can ask for anyone's mail. So a stranger
/// who could name the site would be sent the code of whoever followed the link.
fn trusted_visit(call: &Call<'_>) -> Result<Visit, Problem> {
    if can_caller_name_site(call) {
        let detail = "the edge is not set up: behind this proxy, codes need DOORBUSTER_EDGE_URL";
        console_error!("{detail}");
        return Err(Problem::new(Code::Internal, detail));
    }
    let visit = call.visit();
    visit.ok_or_else(|| Problem::invalid("the Host is too long"))
}

pub fn can_caller_name_site(call: &Call<'_>) -> bool {
    call.settings().edge_url.is_none() && call.header(RequestHeader::AnyHost).is_some()
}

/// `POST /api/login/code`. A code that is wrong, used or old is `unauthorized`, and leaves any
/// session as it was.
pub async fn answer(call: &Call<'_>, body: &[u8]) -> Result<Reply, Problem> {
    throttling::pass_login(call).await?;
    snapshots::require_mail(call).await?;
    let CodeAnswer { email, code } = from_json(body)?;
    let attempt = CodeAttempt {
        id: host::random(),
        email,
        code,
    };
    let reply = post(call, CHECK_PATH, &to_json(&attempt)).await;
    match reply.status {
        200 => {}
        403 => {
            let detail = "the code is wrong, has been used, or has expired";
            return Err(Problem::new(Code::Unauthorized, detail));
        }
        _ => return Ok(reply),
    }

    let SignedIn { buyer } = serde_json::from_str(reply.text())
        .map_err(|_| Problem::new(Code::Internal, "the edge cannot read who signed in"))?;
    let site = call.target.site;
    let begun = sign_in::begin(buyer, Vec::new(), call.settings(), site, host::now());
    Ok(Reply::json(200, &describe(call, begun.session)).with("set-cookie", begun.cookie))
}

async fn post(call: &Call<'_>, path: &str, json: &str) -> Reply {
    let request = Request {
        json: Some(json),
        ..Request::new("POST", path)
    };
    upstream::pass_on(call, request).await
}
