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
mod room;
mod rush;
mod staff;
mod support;
mod verify;
mod warehouse;

use std::path::PathBuf;
use std::process::{Command, Stdio};

use harness::{World, blocking, mock::Mock};
use serde_json::Value;
use xtask::env::Env;

/// Runs the binary in a world's folder, with that world's settings and no others.
#[derive(Clone)]
pub struct Cli {
    binary: PathBuf,
    folder: PathBuf,
    env: Env,
}

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Cli {
    pub fn of(world: &World) -> Self {
        Self {
            binary: world.binary.clone(),
            folder: world.folder.clone(),
            env: Env::clone(&world.api.env),
        }
    }

    pub fn with(&self, name: &str, value: &str) -> Self {
        Self {
            env: self.env.clone().with(name, value),
            ..self.clone()
        }
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.folder.join(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.folder.join(name)).unwrap()
    }

    /// With the key of a new member of the staff, who is named `the-` and their role.
    pub async fn as_staff(&self, role: &str) -> Self {
        let line = format!("staff add the-{role} --role {role}");
        self.with("ADMIN_KEY", self.text(&line).await.trim_end())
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

    pub async fn run(&self, line: &str) -> Ran {
        Ran::of(self.command(line)).await
    }

    pub async fn text(&self, line: &str) -> String {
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
    pub fn failed(self, code: i32, words: &str) -> Self {
        assert!(
            self.code == Some(code) && self.stderr.contains(words),
            "expected {code} and {words}: {self:?}"
        );
        self
    }
}

/// Whether a line of `text` has exactly these words, however they are padded.
#[track_caller]
pub fn assert_has_row(text: &str, words: &str) {
    assert!(
        text.lines()
            .any(|line| line.split_whitespace().eq(words.split(' '))),
        "no row {words} in\n{text}"
    );
}

/// Stands in for a server that is newer, or failing, in a way that the real one cannot be made to.
/// It gives these answers in turn, and then the last one again and again.
async fn answering(mut answers: Vec<(u16, Value)>) -> Mock {
    let mock = Mock::start(200).await;
    mock.set_headers(&[("Retry-After", "0")]);
    mock.answer_by(move |_| {
        let (status, body) = answers[0].clone();
        if answers.len() > 1 {
            answers.remove(0);
        }
        (status, body.to_string())
    });
    mock
}
