//! Workbooks for the readers' tests.

use std::io::{Cursor, Write};

use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
/// Style 1 pads a number to five digits, and style 2 shows it as a date.
const STYLES: &str = r#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/></numFmts>
    <cellXfs><xf numFmtId="0"/><xf numFmtId="164"/><xf numFmtId="14"/></cellXfs></styleSheet>"#;

/// A cell that is a number is written as one, in the style that follows an `@`. One that starts
/// with `<` is its own XML.
fn sheet(rows: &[&str]) -> String {
    let cell = |text: &str| {
        let (value, style) = text.split_once('@').unwrap_or((text, "0"));
        if text.starts_with('<') {
            text.into()
        } else if value.parse::<f64>().is_ok() {
            format!(r#"<c s="{style}"><v>{value}</v></c>"#)
        } else {
            format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#)
        }
    };
    let row = |row: &&str| {
        format!(
            "<row>{}</row>",
            row.split('|').map(cell).collect::<String>()
        )
    };
    let rows: String = rows.iter().map(row).collect();
    format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")
}

pub fn archive(parts: &[(String, String)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Deflated);
    for (name, xml) in parts {
        zip.start_file(name, options).unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// `extra` parts come first in the archive, and stand in for those of their name.
pub fn workbook_of(sheets: &[(&str, &[&str])], extra: &[(&str, &str)]) -> Vec<u8> {
    let mut parts: Vec<_> = extra
        .iter()
        .map(|&(name, xml)| (name.into(), xml.into()))
        .collect();
    let mut listed = String::new();
    let mut relations = String::new();
    for (at, (name, rows)) in sheets.iter().enumerate() {
        let state = if *name == "Hidden" {
            "hidden"
        } else {
            "visible"
        };
        listed += &format!(r#"<sheet name="{name}" state="{state}" sheetId="{at}" r:id="r{at}"/>"#);
        relations += &format!(
            r#"<Relationship Id="r{at}" Type="{RELATIONS}/worksheet" Target="worksheets/{at}.xml"/>"#
        );
        parts.push((format!("xl/worksheets/{at}.xml"), sheet(rows)));
    }
    let root = format!(
        r#"<Relationship Id="w" Type="{RELATIONS}/officeDocument" Target="xl/workbook.xml"/>"#
    );
    let book = format!(r#"<workbook xmlns:r="{RELATIONS}"><sheets>{listed}</sheets></workbook>"#);
    for (name, xml) in [
        (
            "_rels/.rels",
            format!("<Relationships>{root}</Relationships>"),
        ),
        (
            "xl/_rels/workbook.xml.rels",
            format!("<Relationships>{relations}</Relationships>"),
        ),
        ("xl/workbook.xml", book),
        ("xl/styles.xml", STYLES.into()),
    ] {
        if !extra.iter().any(|(given, _)| *given == name) {
            parts.push((name.into(), xml));
        }
    }
    archive(&parts)
}

pub fn workbook(rows: &[&str]) -> Vec<u8> {
    workbook_of(&[("Items", rows)], &[])
}
