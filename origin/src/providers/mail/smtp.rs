//! Connections to the SMTP server.
//!
//! They are lettre's, but the pool is not. lettre's takes a connection back even if its call was
//! given up midway, and the next mail would then read the last one's replies as its own. It also
//! does not tell a wrong password from a refused mail.

use std::time::{Duration, Instant};

use lettre::transport::smtp::Error;
use lettre::transport::smtp::authentication::{Credentials, DEFAULT_MECHANISMS};
use lettre::transport::smtp::client::{AsyncSmtpConnection, TlsParameters};
use parking_lot::Mutex;

use super::message::Outgoing;
use super::server::{Encryption, Server};
use crate::model::{Ending, Failure};

/// Servers and firewalls drop idle connections, some of them without a word.
const KEPT_IDLE: Duration = Duration::from_secs(20);

/// No call has a time-out of its own. Dropping one closes its connection.
pub struct Smtp {
    server: Server,
    idle: Mutex<Vec<(AsyncSmtpConnection, Instant)>>,
}

impl Smtp {
    pub fn new(server: Server) -> Self {
        let idle = Mutex::default();
        Self { server, idle }
    }

    /// Only a 5xx to the mail itself is a rejection. One to the greeting or the login is a fault
    /// of the set-up, which the mail can outlast.
    pub async fn send(&self, mail: &Outgoing) -> Ending {
        let failed = |cause| {
            Ending::Failed(Failure {
                cause,
                retry_after_ms: 0,
            })
        };
        let mut connection = match self.connection().await {
            Ok(connection) => connection,
            Err(error) => return failed(self.without_password(&error)),
        };
        match connection.send(&mail.envelope, &mail.bytes).await {
            Ok(_) => {
                self.idle.lock().push((connection, Instant::now()));
                Ending::Delivered
            }
            Err(error) if error.is_permanent() => Ending::Rejected(without_addresses(&error)),
            Err(error) => failed(without_addresses(&error)),
        }
    }

    /// Connects and logs in, and sends nothing.
    pub async fn try_connection(&self) -> Result<(), String> {
        let connection = self.connect().await;
        let mut connection = connection.map_err(|error| self.without_password(&error))?;
        connection.abort().await;
        Ok(())
    }

    pub fn close_unused(&self) {
        let mut idle = self.idle.lock();
        idle.retain(|(_, since)| since.elapsed() < KEPT_IDLE);
    }

    /// A server may quote what it was sent.
    fn without_password(&self, error: &Error) -> String {
        match &self.server.credentials {
            Some((_, password)) => error.to_string().replace(password, "<password>"),
            None => error.to_string(),
        }
    }

    async fn connection(&self) -> Result<AsyncSmtpConnection, Error> {
        self.close_unused();
        let idle = self.idle.lock().pop();
        if let Some((mut connection, _)) = idle
            && connection.test_connected().await
        {
            return Ok(connection);
        }
        self.connect().await
    }

    async fn connect(&self) -> Result<AsyncSmtpConnection, Error> {
        let server = &self.server;
        let tls = || TlsParameters::new(server.host.clone());
        let from_the_start = (server.encryption == Encryption::FromTheStart).then(tls);
        let mut connection = AsyncSmtpConnection::connect_tokio1(
            (server.host.as_str(), server.port),
            None,
            &server.hello_name,
            from_the_start.transpose()?,
            None,
        )
        .await?;
        if server.encryption == Encryption::Upgraded {
            connection.starttls(tls()?, &server.hello_name).await?;
        }
        if let Some((user, password)) = &server.credentials {
            let credentials = Credentials::new(user.clone(), password.clone());
            connection.auth(DEFAULT_MECHANISMS, &credentials).await?;
        }
        Ok(connection)
    }
}

/// A server's reply often quotes the recipient, and it goes to the log, which no erasure reaches.
fn without_addresses(reply: &impl ToString) -> String {
    let reply = reply.to_string();
    let hidden = |word| {
        if str::contains(word, '@') {
            "<address>"
        } else {
            word
        }
    };
    let words: Vec<_> = reply.split_whitespace().map(hidden).collect();
    words.join(" ")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_reply_is_kept_without_its_addresses() {
        let reply = super::without_addresses(&"5.1.1 <Ada@example.com>: no such user");
        assert_eq!(reply, "5.1.1 <address> no such user");
    }
}
