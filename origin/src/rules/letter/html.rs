//! A letter as HTML, in the shop's look. It has tables and inline styles, since many mail readers
//! take nothing else. maud escapes every value.

use doorbuster_shared::shopper::Look;
use maud::{DOCTYPE, Markup, html};

use super::formats::one_line;
use super::page::{Block, Page, Sum};
use super::words::Words;

const PLAIN_COLOR: [u8; 3] = [0x1f, 0x29, 0x37];
/// WCAG's least for ordinary text.
const LEAST_CONTRAST: f64 = 4.5;

const BODY: &str = "margin:0;padding:24px 12px;background:#f4f4f5;color:#18181b;\
    font:16px/1.5 -apple-system,'Segoe UI',Roboto,Helvetica,Arial,sans-serif";
const CARD: &str = "max-width:520px;margin:0 auto;background:#ffffff;border-radius:8px";
const PANEL: &str = "margin:0 0 20px;padding:12px 16px;border-radius:6px";
const QUIET: &str = "color:#52525b;font-size:14px";

/// A button's fill, and the text on it.
#[derive(Debug, PartialEq, Eq)]
pub struct Colors {
    pub fill: String,
    pub text: &'static str,
}

impl Colors {
    pub fn of(color: Option<&str>) -> Self {
        let hex = color.and_then(|color| color.strip_prefix('#'));
        let fill = hex.and_then(|hex| const_hex::decode_to_array(hex).ok());
        let fill = fill.unwrap_or(PLAIN_COLOR);
        let [red, green, blue] = fill.map(|part| match f64::from(part) / 255.0 {
            share if share <= 0.04045 => share / 12.92,
            share => ((share + 0.055) / 1.055).powf(2.4),
        });
        let luminance = 0.2126 * red + 0.7152 * green + 0.0722 * blue;
        let suits_white = 1.05 / (luminance + 0.05) >= LEAST_CONTRAST;
        Self {
            fill: format!("#{}", const_hex::encode(fill)),
            text: if suits_white { "#ffffff" } else { "#000000" },
        }
    }
}

pub fn document(page: &Page, look: &Look, words: &Words) -> String {
    let colors = Colors::of(look.color.as_deref());
    let markup = html! {
        (DOCTYPE)
        html lang=(words.language) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width,initial-scale=1";
                title { (page.subject) }
            }
            body style=(BODY) {
                table role="presentation" width="100%" cellpadding="0" cellspacing="0"
                    style={ (CARD) ";border-top:4px solid " (colors.fill) } {
                    tr { td style="padding:28px 28px 16px;word-break:break-word" {
                        (masthead(look))
                        h1 style="margin:0 0 12px;font-size:24px;line-height:1.25" { (page.heading) }
                        @if let Some(title) = &page.sale {
                            p style="margin:0 0 12px;font-size:18px;font-weight:600" { (title) }
                        }
                        @for part in &page.blocks { (block(part, &colors)) }
                        @if let Some(url) = &page.unsubscribe_url {
                            p style="margin:0 0 12px" {
                                a href=(url) style=(QUIET) { (words.unsubscribe) }
                            }
                        }
                    } }
                }
            }
        }
    };
    markup.into_string()
}

/// The name is there beside the logo, since many readers show no pictures until they are asked to.
fn masthead(look: &Look) -> Markup {
    html! {
        @if look.name.is_some() || look.logo_url.is_some() {
            p style="margin:0 0 24px;font-weight:700" {
                @if let Some(url) = &look.logo_url {
                    img src=(url.as_str()) alt="" height="36"
                        style="max-width:200px;margin-right:10px;vertical-align:middle;border:0";
                }
                @if let Some(name) = &look.name {
                    span style="vertical-align:middle" { (one_line(name.as_str())) }
                }
            }
        }
    }
}

fn block(block: &Block, colors: &Colors) -> Markup {
    html! {
        @match block {
            Block::Paragraph(text) => p style="margin:0 0 20px" { (text) },
            Block::Note(text) => p style={ "margin:0 0 12px;" (QUIET) } { (text) },
            Block::Warning(text) => p style={ (PANEL) ";background:#fef3c7" } { (text) },
            Block::Code(digits) => {
                p style={
                    (PANEL) ";background:#f4f4f5;text-align:center;letter-spacing:4px;"
                    "font:700 30px/1.4 Menlo,Consolas,monospace"
                } { (digits) }
            },
            Block::Fact(label, lines) => {
                p style={ (PANEL) ";background:#f4f4f5" } {
                    span style=(QUIET) { (label) }
                    @for line in lines { br; (line) }
                }
            },
            Block::Bill { rows, total } => {
                table width="100%" cellpadding="0" cellspacing="0" style="margin:0 0 20px" {
                    @for row in rows { (sum(row, "border-bottom:1px solid #e4e4e7")) }
                    (sum(total, "font-weight:700"))
                }
            },
            Block::Button { label, url } => {
                p style="margin:0 0 20px" {
                    a href=(url) style={
                        "display:block;padding:12px 24px;border-radius:6px;text-align:center;"
                        "font-weight:600;text-decoration:none;"
                        "background:" (colors.fill) ";color:" (colors.text)
                    } { (label) }
                }
            },
        }
    }
}

fn sum(sum: &Sum, style: &str) -> Markup {
    html! {
        tr {
            td style={ "padding:8px 12px 8px 0;" (style) } { (sum.label) }
            td align="right" valign="top" style={ "padding:8px 0;white-space:nowrap;" (style) } {
                (sum.amount)
            }
        }
    }
}
