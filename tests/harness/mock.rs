//! A stand-in for a server that the system calls: a shop, Turnstile or a drand relay.

use std::sync::{Arc, Mutex};

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

type Respond = Box<dyn FnMut(&Received) -> (u16, String) + Send>;

/// Keeps what it is sent, and answers as it is told to. With the status 0, it never answers.
#[derive(Clone)]
pub struct Mock {
    pub url: String,
    state: Arc<Mutex<(Respond, Vec<Received>)>>,
    /// Lines for the head of every answer.
    headers: Arc<Mutex<String>>,
}

#[derive(Clone)]
pub struct Received {
    pub head: String,
    pub body: String,
}

impl Received {
    pub fn header(&self, name: &str) -> &str {
        self.head
            .lines()
            .find_map(|line| {
                line.split_once(": ")
                    .filter(|(it, _)| it.eq_ignore_ascii_case(name))
            })
            .unwrap_or_default()
            .1
    }
}

impl Mock {
    pub async fn start(status: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let respond: Respond = Box::new(move |_| (status, String::new()));
        let url = format!("http://{}", listener.local_addr().unwrap());
        let mock = Self {
            url,
            state: Arc::new(Mutex::new((respond, Vec::new()))),
            headers: Arc::default(),
        };
        let serving = mock.clone();
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(serving.clone().serve(BufReader::new(stream)));
            }
        });
        mock
    }

    async fn serve(self, mut stream: BufReader<TcpStream>) -> std::io::Result<()> {
        let mut request = Received {
            head: String::new(),
            body: String::new(),
        };
        while stream.read_line(&mut request.head).await? > 2 {}
        let length = request.header("content-length").parse().unwrap_or(0);
        (&mut stream)
            .take(length)
            .read_to_string(&mut request.body)
            .await?;
        let (status, body) = {
            let (respond, received) = &mut *self.state.lock().unwrap();
            received.push(request.clone());
            respond(&request)
        };
        if status == 0 {
            return stream.read(&mut [0]).await.map(drop);
        }
        let added = self.headers.lock().unwrap().clone();
        let headers = format!(
            "{added}Location: /moved\r\nContent-Length: {}\r\nConnection: close",
            body.len()
        );
        stream
            .write_all(format!("HTTP/1.1 {status} X\r\n{headers}\r\n\r\n{body}").as_bytes())
            .await
    }

    pub fn answer_by(&self, respond: impl FnMut(&Received) -> (u16, String) + Send + 'static) {
        self.state.lock().unwrap().0 = Box::new(respond);
    }

    pub fn answer_with(&self, status: u16) {
        self.answer_by(move |_| (status, String::new()));
    }

    /// Gives every answer from now on these headers, in place of any that were set before.
    pub fn set_headers(&self, headers: &[(&str, &str)]) {
        *self.headers.lock().unwrap() = headers
            .iter()
            .map(|(name, value)| format!("{name}: {value}\r\n"))
            .collect();
    }

    pub fn received(&self) -> Vec<Received> {
        self.state.lock().unwrap().1.clone()
    }
}
