//! A sheet gives the values that it shows, in whichever format it was saved.

use crate::support::{Desk, assert_mentions, assert_omits, project};
use rust_xlsxwriter::{Format, Workbook};
use std::io::{Cursor, Write};
use zip::write::{SimpleFileOptions, ZipWriter};

/// LibreOffice saved these from `uncalculated.xlsx`, which openpyxl wrote. `mac.xls` counts its
/// dates from 1904.
const FORMATS: [&str; 4] = ["kinds.xlsx", "kinds.xls", "kinds.ods", "mac.xls"];

fn load(name: &str) -> String {
    format!(
        "load {:?}",
        project(&format!("tests/files/workbooks/{name}"))
    )
}

fn archive(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn ods(rows: &str) -> Vec<u8> {
    let content = format!("<spreadsheet><table name='s'>{rows}</table></spreadsheet>");
    archive(&[
        ("META-INF/manifest.xml", "<manifest/>"),
        ("content.xml", &content),
    ])
}

#[test]
fn every_format_gives_the_same_values() {
    let mut desk = Desk::after("");
    for name in FORMATS {
        let receipt = desk.words(&load(name));
        assert_mentions(&receipt, &["sheet \"kinds\"", "\"draft\" (hidden)"]);
        assert_mentions(&receipt, &["row 3 and column B", "1 error cell", "H2"]);
        assert_omits(&receipt, &["formula"]);
        for (column, expected) in [
            ("share", "[7,10,28.5]"),
            ("sign", "[5,6,7]"),
            ("zip", r#"["00501","02134","10001"]"#),
            ("day", r#"["2024-02-27","2024-02-28","2024-02-29"]"#),
            ("at[2]", r#""2024-01-02 08:20:10""#),
            ("hours[2] / hours[1]", "2.5"),
            ("ok", "[true,false,true]"),
            ("ratio", "[null,6,3]"),
            ("zero", "[0,0,0]"),
            ("blank", r#"["x",null,"x"]"#),
            ("note", r#"["a & b","two  blanks","é"]"#),
        ] {
            assert_eq!(desk.json(column), expected, "{column} in {name}");
        }
    }
}

#[test]
fn a_merged_cell_covers_its_rows() {
    let mut desk = Desk::after("");
    for name in FORMATS {
        let receipt = desk.words(&format!("{}, sheet=\"merged\"", load(name)));
        assert_mentions(&receipt, &["merged cells", "A5:A7 and A8:A9"]);
        assert_eq!(desk.strings("farm"), ["a", "a", "a", "b", "b"], "{name}");
    }
}

#[test]
fn formulas_that_were_never_calculated_are_missing() {
    let mut desk = Desk::after("");
    let receipt = desk.words(&load("uncalculated.xlsx"));
    assert_mentions(&receipt, &["9 formulas never calculated", "H2:H4"]);
    assert_eq!(desk.json("zero"), "[null,null,null]");

    // By xlwt and by XlsxWriter, which was given the results of one column.
    for name in ["placeholders.xls", "placeholders.xlsx"] {
        assert_mentions(&desk.words(&load(name)), &["never calculated", "B2:B4"]);
        assert_eq!(desk.json("never"), "[null,null,null]");
    }
    assert_eq!(desk.json("array"), "[null,null,null]");
    assert_eq!(desk.json("given"), "[0,2,4]");
}

#[test]
fn far_cells_and_vast_merges_cost_nothing() {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet.write_row(0, 0, ["x", "y"]).unwrap();
    sheet.write_column(1, 0, [1, 2, 3]).unwrap();
    sheet.write_column(1, 1, [4, 5, 6]).unwrap();
    sheet
        .merge_range(1_048_570, 16_383, 1_048_575, 16_383, "end", &Format::new())
        .unwrap();
    let mut desk = Desk::after("");
    desk.write("far.xlsx", workbook.save_to_buffer().unwrap());
    assert_eq!(desk.numbers("load \"far.xlsx\"; y"), [4.0, 5.0, 6.0]);

    let rows = "<table-row><table-cell><p>x</p></table-cell></table-row>\
        <table-row><table-cell value-type='float' value='2' number-rows-spanned='1000000' \
        number-columns-spanned='16000'/></table-row>";
    desk.write("vast.ods", ods(rows));
    assert_eq!(desk.numbers("load \"vast.ods\"; x"), [2.0]);
}

#[test]
fn what_is_no_readable_workbook_is_named() {
    let mut desk = Desk::after("");
    // By msoffcrypto-tool.
    assert_mentions(&desk.refusal(&load("locked.xlsx")), &["password"]);
    let endless = "<table-row number-rows-repeated='4000000000'>\
        <table-cell><p>x</p></table-cell></table-row>";
    let binary = [("[Content_Types].xml", ""), ("xl/workbook.bin", "")];
    for (bytes, cause) in [
        (archive(&binary), "xlsb"),
        (ods(endless), "beyond the last row"),
        (ods(""), "empty"),
    ] {
        desk.write("file", bytes);
        assert_mentions(&desk.refusal("load \"file\""), &[cause]);
    }
}

#[test]
fn saved_times_load_back_equal() {
    let mut desk = Desk::after("");
    desk.write(
        "times.csv",
        "milli,micro,midnight,old\n\
         2024-01-02 03:04:05.678,2024-01-02 03:04:05.000001,2024-01-02 00:00:00,1850-01-01\n\
         9999-12-31 23:59:59.999,2024-01-02 03:04:05.000002,2024-01-03 00:00:00,1900-03-01\n",
    );
    let saved = desk.json("t = load \"times.csv\"; t");
    assert_mentions(
        &desk.words("save t, \"t.xlsx\""),
        &["times in micro are written as text"],
    );
    assert_eq!(desk.json("back = load \"t.xlsx\"; back"), saved);
}

#[cfg(unix)]
#[test]
fn saving_without_a_temporary_folder_is_an_error() {
    use crate::support::{binary, finish};
    let desk = Desk::after("");
    desk.write("save.rgs", "save table(a=1), \"t.xlsx\"");
    let mut command = binary(desk.folder());
    let finished = finish(command.env("TMPDIR", desk.path("absent")).arg("save.rgs"));
    assert_mentions(&finished.err, &["temporary", "TMPDIR"]);
    assert!(!desk.path("t.xlsx").exists());
}
