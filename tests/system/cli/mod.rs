//! The `doorbuster` commands, run as an operator runs them.

mod access;
mod doctor;
mod doctor_services;
mod doctor_stores;
mod entries;
mod export;
mod failures;
mod life;
mod newer_origin;
mod rush;
mod verify;

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use harness::{World, blocking};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;
use xtask::env::Env;

/// Runs the binary in a world's folder, with that world's settings and no others.
#[derive(Clone)]
pub struct Cli {
    binary: PathBuf,
    folder: PathBuf,
    env: Env,
}

#[derive(Debug)]
struct Ran {
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Cli {
    pub fn of(world: &World) -> Self {
        Self {
            binary: world.binary.clone(),
            folder: world.folder.clone(),
            env: Env::clone(&world.api.env),
        }
    }

    fn with(&self, name: &str, value: &str) -> Self {
        Self {
            env: self.env.clone().with(name, value),
            ..self.clone()
        }
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.folder.join(name), contents).unwrap();
    }

    /// `line` is split at spaces.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(&self.binary);
        command
            .args(line.split(' '))
            .current_dir(&self.folder)
            .env_clear()
            .envs(&self.env.0)
            .stdin(Stdio::null());
        command
    }

    async fn run(&self, line: &str) -> Ran {
        Ran::of(self.command(line)).await
    }

    async fn text(&self, line: &str) -> String {
        let ran = self.run(line).await;
        assert_eq!(ran.code, Some(0), "{line}: {ran:?}");
        ran.stdout
    }

    pub async fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{line} --json")).await).unwrap()
    }
}

impl Ran {
    async fn of(mut command: Command) -> Self {
        let output = blocking(move || Ok(command.output()?)).await;
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    #[track_caller]
    fn failed(self, code: i32, words: &str) -> Self {
        assert!(
            self.code == Some(code) && self.stderr.contains(words),
            "expected {code} and {words}: {self:?}"
        );
        self
    }
}

/// Whether a line of `text` has exactly these words, however they are padded.
#[track_caller]
fn assert_has_row(text: &str, words: &str) {
    assert!(
        text.lines()
            .any(|line| line.split_whitespace().eq(words.split(' '))),
        "no row {words} in\n{text}"
    );
}

/// Stands in for an origin that is newer, or failing, in a way that the real one cannot be made to.
struct StandIn {
    url: String,
    requests: Arc<AtomicUsize>,
}

impl StandIn {
    /// Gives these answers in turn, and then the last one again and again.
    async fn answering(answers: Vec<(u16, Value)>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::new(AtomicUsize::new(0));
        let seen = requests.clone();
        tokio::spawn(async move {
            for (status, body) in answers
                .iter()
                .chain(std::iter::repeat(answers.last().unwrap()))
            {
                let mut stream = BufReader::new(listener.accept().await.unwrap().0);
                let mut head = String::new();
                while stream.read_line(&mut head).await.unwrap() > 2 {}
                let length = head
                    .lines()
                    .find_map(|line| line.strip_prefix("content-length: "));
                stream
                    .read_exact(&mut vec![
                        0;
                        length.map_or(0, |length| length.parse().unwrap())
                    ])
                    .await
                    .unwrap();
                seen.fetch_add(1, SeqCst);
                let answer = format!(
                    "HTTP/1.1 {status} X\r\nRetry-After: 0\r\nConnection: close\r\n\r\n{body}"
                );
                stream.write_all(answer.as_bytes()).await.unwrap();
            }
        });
        Self { url, requests }
    }

    fn request_count(&self) -> usize {
        self.requests.load(SeqCst)
    }
}
