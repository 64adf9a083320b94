//! A letter's parts, from which both its text and its HTML are made. All of them are plain text.

use doorbuster_shared::shopper::Look;

use super::formats::one_line;
use super::html;
use super::words::Words;
use crate::model::mail::Letter;

pub struct Page {
    pub subject: String,
    pub heading: &'static str,
    /// Its title.
    pub sale: Option<String>,
    pub blocks: Vec<Block>,
    pub unsubscribe_url: Option<String>,
}

pub enum Block {
    Paragraph(String),
    Warning(String),
    Code(String),
    /// A label, and the lines under it.
    Fact(&'static str, Vec<String>),
    Bill {
        rows: Vec<Sum>,
        total: Sum,
    },
    Button {
        label: &'static str,
        url: String,
    },
    /// Small print.
    Note(String),
}

pub struct Sum {
    pub label: String,
    pub amount: String,
}

impl Page {
    pub fn new(subject: String, heading: &'static str) -> Self {
        Self {
            subject,
            heading,
            sale: None,
            blocks: Vec::new(),
            unsubscribe_url: None,
        }
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Paragraph(text.into()));
    }

    /// Adds none if there is nowhere to lead.
    pub fn button(&mut self, label: &'static str, url: Option<String>) {
        self.blocks
            .extend(url.map(|url| Block::Button { label, url }));
    }

    pub fn into_letter(self, look: &Look, words: &Words) -> Letter {
        Letter {
            text: self.text(look, words),
            html: html::document(&self, look, words),
            // A mail reader would decode an RFC 2047 word in a title, line breaks and all.
            subject: self.subject.replace("=?", "= ?"),
            unsubscribe_url: self.unsubscribe_url,
        }
    }

    fn text(&self, look: &Look, words: &Words) -> String {
        let mut parts = vec![self.heading.to_owned()];
        parts.extend(self.sale.clone());
        parts.extend(self.blocks.iter().map(Block::text));
        if let Some(url) = &self.unsubscribe_url {
            parts.push(format!("{}\n{url}", words.unsubscribe));
        }
        if let Some(name) = &look.name {
            parts.push(format!("-- \n{}", one_line(name.as_str())));
        }
        parts.join("\n\n") + "\n"
    }
}

impl Block {
    fn text(&self) -> String {
        match self {
            Self::Paragraph(text) | Self::Warning(text) | Self::Code(text) | Self::Note(text) => {
                text.clone()
            }
            Self::Fact(label, lines) => format!("{label}\n{}", lines.join("\n")),
            Self::Bill { rows, total } => {
                let line = |sum: &Sum| format!("{}: {}", sum.label, sum.amount);
                let lines: Vec<_> = rows.iter().chain([total]).map(line).collect();
                lines.join("\n")
            }
            Self::Button { label, url } => format!("{label}\n{url}"),
        }
    }
}
