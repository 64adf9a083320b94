//! A shop's description of a product, as plain text.

use html5gum::{DefaultEmitter, Token, Tokenizer};

const HIDDEN: [&str; 6] = ["script", "style", "template", "title", "iframe", "noscript"];
const PARAGRAPHS: [&str; 12] = [
    "p",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "ul",
    "ol",
    "table",
    "blockquote",
    "hr",
];
const LINES: [&str; 6] = ["br", "div", "li", "tr", "dt", "dd"];

/// What must come before the next word. The largest that was asked for wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    None,
    Space,
    Cell,
    Line,
    Paragraph,
}

struct Writer {
    text: String,
    gap: Gap,
    needs_bullet: bool,
    keeps_line_breaks: bool,
}

/// In HTML a line break is a space. With `keeps_line_breaks` it is a break, as WordPress shows it.
pub fn to_text(html: &str, keeps_line_breaks: bool) -> String {
    let mut writer = Writer {
        text: String::new(),
        gap: Gap::None,
        needs_bullet: false,
        keeps_line_breaks,
    };
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let mut is_hidden = false;
    for Ok(token) in Tokenizer::new_with_emitter(html, emitter) {
        match token {
            Token::StartTag(tag) => {
                let name = String::from_utf8_lossy(&tag.name);
                is_hidden |= HIDDEN.contains(&&*name);
                writer.needs_bullet |= name == "li";
                writer.tag(&name);
            }
            Token::EndTag(tag) => {
                let name = String::from_utf8_lossy(&tag.name);
                is_hidden &= !HIDDEN.contains(&&*name);
                writer.needs_bullet &= name != "li";
                writer.tag(&name);
            }
            Token::String(text) if !is_hidden => writer.write(&String::from_utf8_lossy(&text)),
            _ => {}
        }
    }
    writer.text
}

impl Writer {
    fn tag(&mut self, name: &str) {
        let gap = match name {
            "br" if self.gap == Gap::Line => Gap::Paragraph,
            "td" | "th" => Gap::Cell,
            _ if PARAGRAPHS.contains(&name) => Gap::Paragraph,
            _ if LINES.contains(&name) => Gap::Line,
            _ => Gap::None,
        };
        self.gap = self.gap.max(gap);
    }

    fn write(&mut self, text: &str) {
        let mut line_breaks = 0;
        for c in text.chars() {
            if c == '\n' && self.keeps_line_breaks {
                line_breaks += 1;
                let gap = if line_breaks > 1 {
                    Gap::Paragraph
                } else {
                    Gap::Line
                };
                self.gap = self.gap.max(gap);
            } else if c.is_whitespace() || c.is_control() {
                self.gap = self.gap.max(Gap::Space);
            } else {
                line_breaks = 0;
                self.close_gap();
                self.text.push(c);
            }
        }
    }

    fn close_gap(&mut self) {
        let gap = std::mem::replace(&mut self.gap, Gap::None);
        if !self.text.is_empty() {
            self.text.push_str(match gap {
                Gap::None => "",
                Gap::Space => " ",
                Gap::Cell => " | ",
                Gap::Line => "\n",
                Gap::Paragraph => "\n\n",
            });
        }
        if std::mem::take(&mut self.needs_bullet) {
            self.text.push_str("• ");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_goes_and_its_layout_stays() {
        for (html, text) in [
            (
                "<meta charset=\"utf-8\"><p>Warm &amp;\n <b>so</b>ft</p>\n<p>&nbsp;</p><p>2 < 3</p>",
                "Warm & soft\n\n2 < 3",
            ),
            (
                "<h2>Care</h2><ul>\n<li>30&deg;</li>\n<li><span>No iron</span></li><li></li></ul>Ok",
                "Care\n\n• 30°\n• No iron\n\nOk",
            ),
            (
                "<table><tr><th>S</th><th>M</th></tr><tr><td>48</td><td>50</td></tr></table>",
                "S | M\n48 | 50",
            ),
            (
                "a<br>b<style>p{}</style><script>if (a<b) x()</script><!-- c -->&#7;",
                "a\nb",
            ),
        ] {
            assert_eq!(to_text(html, false), text);
        }
        assert_eq!(to_text("a\nb\n\n\nc", true), "a\nb\n\nc");
    }
}
