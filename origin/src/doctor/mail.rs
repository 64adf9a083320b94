//! The SMTP server, and where the links in mails lead. It sends nothing.

use std::time::Duration;

use doorbuster_shared::values::WebUrl;

use super::Check;
use crate::providers::mail::{Server, Smtp};

const SERVER: &str = "smtp";
const LINKS: &str = "mail_links";

pub struct Mail {
    pub server: Server,
    pub site: Option<WebUrl>,
}

/// None where mail is not set up.
pub async fn check(settings: Option<&Mail>, timeout: Duration) -> Vec<Check> {
    match settings {
        Some(settings) => vec![server(settings, timeout).await, links(settings)],
        None => Vec::new(),
    }
}

async fn server(settings: &Mail, timeout: Duration) -> Check {
    let server = &settings.server;
    let smtp = Smtp::new(server.clone());
    match tokio::time::timeout(timeout, smtp.try_connection()).await {
        Ok(Ok(())) => Check::passed(SERVER, format!("{server} lets the origin in")),
        Ok(Err(cause)) => Check::failed(
            SERVER,
            format!("{server} cannot be used: {cause}"),
            "Check the host, the user and the password in DOORBUSTER_SMTP_URL. Port 465 wants \
             smtps://, and port 587 smtp:// with ?tls=required.",
        ),
        Err(_) => Check::failed(
            SERVER,
            format!("{server} did not answer in {} s", timeout.as_secs()),
            "Port 465 wants smtps://. Many hosts block outgoing mail ports until they are asked.",
        ),
    }
}

fn links(settings: &Mail) -> Check {
    match &settings.site {
        Some(site) => Check::passed(LINKS, format!("they lead to {site}")),
        None => Check::warning(
            LINKS,
            "they lead to whichever host a request names",
            "Set DOORBUSTER_EDGE_URL for the origins.",
        ),
    }
}
