//! Reads what mailpit has received, and makes it refuse.

use std::collections::BTreeMap;

use reqwest::Client;
use serde_json::{Value, json};

use crate::{Answer, eventually};

#[derive(Clone)]
pub struct Mailbox {
    pub url: String,
    client: Client,
}

#[derive(Clone, Debug)]
pub struct Mail {
    pub subject: String,
    pub text: String,
    pub html: String,
    /// By their names in lower case, and as they were sent.
    pub headers: BTreeMap<String, Vec<String>>,
}

impl Mail {
    /// Empty if it has none.
    pub fn header(&self, name: &str) -> &str {
        let values = self.headers.get(&name.to_lowercase());
        values.map_or("", |values| &values[0])
    }

    /// The six or more digits in the subject.
    #[track_caller]
    pub fn code(&self) -> &str {
        let mut numbers = self.subject.split(|it: char| !it.is_ascii_digit());
        let code = numbers.find(|digits| digits.len() >= 6);
        code.unwrap_or_else(|| panic!("there is no code in {:?}", self.subject))
    }

    /// The first address in the text that holds `part`.
    #[track_caller]
    pub fn link(&self, part: &str) -> &str {
        let mut words = self.text.split_whitespace();
        let link = words.find(|word| word.starts_with("http") && word.contains(part));
        link.unwrap_or_else(|| panic!("there is no link with {part} in {:?}", self.text))
    }
}

impl Mailbox {
    pub(crate) fn new(client: Client, url: String) -> Self {
        Self { url, client }
    }

    /// What this recipient has had so far, oldest first.
    pub async fn to(&self, recipient: &str) -> Vec<Mail> {
        let is_recipient = |to: &Value| text(&to["Address"]).eq_ignore_ascii_case(recipient);
        let listing = self.get("messages?limit=100000").await;
        let mut mails = Vec::new();
        for summary in listing["messages"].as_array().unwrap().iter().rev() {
            let mut recipients = summary["To"].as_array().into_iter().flatten();
            if recipients.any(is_recipient) {
                mails.push(self.read(&text(&summary["ID"])).await);
            }
        }
        mails
    }

    /// Waits for a mail whose subject holds `words`, and returns the newest such.
    pub async fn wait_for(&self, recipient: &str, words: &str) -> Mail {
        let what = format!("{recipient} has a mail about {words:?}");
        eventually(&what, async || {
            let mut mails = self.to(recipient).await.into_iter();
            mails.rfind(|mail| mail.subject.contains(words))
        })
        .await
    }

    /// Waits until the recipient has `count` mails or more, and returns them all, oldest first.
    pub async fn wait_for_count(&self, recipient: &str, count: usize) -> Vec<Mail> {
        eventually(&format!("{recipient} has {count} mails"), async || {
            Some(self.to(recipient).await).filter(|mails| mails.len() >= count)
        })
        .await
    }

    /// How many mails there are, to anybody.
    pub async fn count(&self) -> u64 {
        self.get("messages?limit=1").await["total"]
            .as_u64()
            .unwrap()
    }

    /// Answers this share of recipients with an SMTP error: 451 for "later", 550 for "never".
    pub async fn refuse(&self, code: u16, percent: u8) {
        let faults = json!({"Recipient": {"ErrorCode": code, "Probability": percent}});
        self.set_faults(faults).await;
    }

    /// Replaces mailpit's "chaos" triggers: `Sender`, `Recipient` and `Authentication`. `{}` ends
    /// them all.
    pub async fn set_faults(&self, faults: Value) {
        let request = self.client.put(format!("{}/api/v1/chaos", self.url));
        Answer::of(request.json(&faults)).await.is(200);
    }

    async fn read(&self, id: &str) -> Mail {
        let message = self.get(&format!("message/{id}")).await;
        let headers = self.get(&format!("message/{id}/headers")).await;
        let headers: BTreeMap<String, Vec<String>> = serde_json::from_value(headers).unwrap();
        Mail {
            subject: text(&message["Subject"]),
            text: text(&message["Text"]),
            html: text(&message["HTML"]),
            headers: headers
                .into_iter()
                .map(|(name, values)| (name.to_lowercase(), values))
                .collect(),
        }
    }

    async fn get(&self, path: &str) -> Value {
        let request = self.client.get(format!("{}/api/v1/{path}", self.url));
        Answer::of(request).await.is(200)
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}
