//! One HTTP request that is held on its way. If it is dropped, its connection closes unanswered.

use harness::{Answer, mock::Received};
use reqwest::Client;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

/// These describe one connection, and not the request.
const OWN_HEADERS: [&str; 4] = ["host", "connection", "content-length", "accept-encoding"];

pub struct Held {
    pub method: String,
    /// The path and the query.
    pub target: String,
    pub request: Received,
    stream: BufReader<TcpStream>,
}

impl Held {
    /// `None` if the caller goes away before the request is whole.
    pub async fn read(stream: TcpStream) -> Option<Self> {
        let mut stream = BufReader::new(stream);
        let mut request = Received {
            head: String::new(),
            body: String::new(),
        };
        while !request.head.ends_with("\r\n\r\n") {
            if stream.read_line(&mut request.head).await.ok()? == 0 {
                return None;
            }
        }
        let mut body = vec![0; request.header("content-length").parse().unwrap_or(0)];
        stream.read_exact(&mut body).await.ok()?;
        request.body = String::from_utf8(body).ok()?;
        let mut words = request.head.split(' ');
        Some(Self {
            method: words.next()?.into(),
            target: words.next()?.into(),
            request,
            stream,
        })
    }

    pub async fn pass_to(&self, client: &Client, base: &str) -> Answer {
        let url = format!("{base}{}", self.target);
        let mut request = client.request(self.method.parse().unwrap(), url);
        let lines = self.request.head.lines().skip(1);
        for (name, value) in lines.filter_map(|line| line.split_once(": ")) {
            if !OWN_HEADERS.contains(&name.to_ascii_lowercase().as_str()) {
                request = request.header(name, value);
            }
        }
        Answer::of(request.body(self.request.body.clone())).await
    }

    /// Where no answer came, the caller gets none either.
    pub async fn answer(mut self, answer: &Answer) {
        if answer.status == 0 {
            return;
        }
        let body = answer.body.to_string();
        let response = format!(
            "HTTP/1.1 {} X\r\nContent-Type: application/json\r\nContent-Length: {}\r\n\
             Connection: close\r\n\r\n{body}",
            answer.status,
            body.len()
        );
        // The caller may have been killed meanwhile.
        let _ = self.stream.write_all(response.as_bytes()).await;
    }
}
