use super::*;

fn read(saved: &str, heading: Option<&str>) -> Result<Vec<String>, String> {
    Ok(super::read(File::new(saved.as_bytes()), heading)?
        .buyers
        .iter()
        .map(BuyerId::to_string)
        .collect())
}

#[test]
fn the_same_ids_are_read_however_they_were_saved() {
    for saved in [
        "007\nauth0|王",
        "\u{feff} 007 \r\n\r\n\"auth0|王\"\r\n",
        "# From support, 3 March\n007;;\nauth0|王;;\n;;",
        "ID\n'007\nauth0|王",
        "BUYER\n007\n\nBUYER\nauth0|王",
        "Blocked in March\nBuyer ID\n=\"007\"\nauth0|王",
        "Scalpers\nid;Customer-ID;note\n1;007;a, b\n2;;erased\n3;auth0|王;\"two\nlines\"",
        "sep=^\nnote^buyer\nx^007\ny^auth0|王",
        "E-mail\n007\nauth0|王",
        "Customer ID,Name\n007.0,Ada\nauth0|王,Wang\n007,Ada",
        "Here you are:\n```csv\nCustomer ID,Note\n007,resells\nauth0|王,two cards\n```\n",
        "```json\n[\"007\", \"auth0|王\"]\n```",
        "| Buyer | Note |\n|:--|---|\n| 007 | a |\n| \"auth0|王\" | b |",
        r#"["007", "auth0|王"]"#,
        r#"{"buyers": ["007", "auth0|王"]}"#,
    ] {
        assert_eq!(
            read(saved, None),
            Ok(vec!["007".into(), "auth0|王".into()]),
            "{saved}"
        );
    }
    assert_eq!(
        read("buyer,E-mail\n1,a@shop.example", Some("email")).unwrap(),
        ["a@shop.example"]
    );
}

#[test]
fn a_doubtful_file_is_refused_with_its_row() {
    for (saved, words) in [
        ("ada\nbob,eve", "row 2 has several cells"),
        ("id,email\n1,a@shop.example", "--column"),
        ("buyer,user id\n1,2", "row 1: several columns"),
        ("ada\nbuyer\nbob", "row 1 looks like an id"),
        ("buyer\nada,bob", "row 2 has more cells"),
        (
            "ada\n\n1.38001E+10",
            "row 3: \"1.38001E+10\" is a long number",
        ),
        ("\"ada\nbob", "row 1: a quote is never closed"),
        (&format!("ada\n{}", "x".repeat(129)), "row 2: the id must"),
        ("501 502 503", "row 1: \"501 502 503\" has spaces"),
        ("ada\nbob、eve", "row 2: \"bob、eve\" has spaces"),
        ("buyer\n501 502", "row 2: \"501 502\" has spaces"),
        (
            "buyer,note\n501,x\nHope this helps",
            "row 3: \"Hope this helps\"",
        ),
        ("- ada\n- bob", "row 1: \"- ada\" has spaces"),
        ("Kunde\n501\n502", "row 1: \"Kunde\" looks like a heading"),
        ("Scalpers\na@shop.example", "looks like a heading"),
        ("buyer\n12345678901234568.0", "may have rounded"),
        ("buyer,orders\n501,2\nTotal:,2", "row 3: a row of totals"),
        ("1.38e+10", "has rounded"),
        ("buyer\n", "holds no id"),
        ("[7]", "each id in quotes"),
    ] {
        let fault = read(saved, None).unwrap_err();
        assert!(fault.contains(words), "{saved}: {fault}");
    }
    assert_eq!(
        read("ada", Some("email")).unwrap_err(),
        "no column is headed \"email\""
    );
}

#[test]
fn an_id_that_looks_wrong_can_be_insisted_on() {
    let ids = ["Email", "Ada King", "Bo Lin", "501.0", "'x"];
    let saved = "'Email\n'Ada King\n\"Bo Lin\"\n'501.0\n''x";
    assert_eq!(read(saved, None).unwrap(), ids);
}

#[test]
fn what_was_dropped_is_noted() {
    let found = super::read(File::new(b"Email\n501.0\n502.00"), None).unwrap();
    assert_eq!(
        found.notes,
        [
            "The ids are those under the heading \"Email\".",
            "The .0 that a spreadsheet adds to a number is dropped: rows 2-3."
        ]
    );
}

#[test]
fn ids_are_read_back_from_a_printed_table_and_from_an_export() {
    let ids = [
        "007", "'007", "'ada", "''", "501.0", "1.5E+10", "12 34", "Ada King", "=1+1", "a;=b", "3-4",
    ];
    let table = ids.map(printed).join("\n");
    assert_eq!(read(&format!("BUYER\n{table}"), None).unwrap(), ids);
    let cells = ids.map(|id| crate::spreadsheet::text_cell(id, ';'));
    let export = format!("buyer,sku\n{},a", cells.join(",a\n"));
    assert_eq!(read(&export, None).unwrap(), ids);
}
