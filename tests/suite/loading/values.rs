//! Each value of a file stays what it was, and the receipt names what was decided.

use crate::support::{Desk, assert_mentions, assert_omits};

/// A desk whose table is the file, and the receipt in one line.
fn loaded(text: &str, options: &str) -> (Desk, String) {
    let mut desk = Desk::after("");
    desk.write("file", text);
    let receipt = desk.words(&format!("load \"file\"{options}"));
    (desk, receipt)
}

/// A file whose column `x` has these cells, beside whole numbers `y`.
fn column(cells: &[&str], options: &str) -> (Desk, String) {
    let mut text = String::from("y,x\n");
    for (row, cell) in cells.iter().enumerate() {
        text += &format!("{},\"{cell}\"\n", row * row % 7);
    }
    loaded(&text, options)
}

fn assert_reads(cells: &[&str], options: &str, expected: &str, says: &[&str]) {
    let (mut desk, receipt) = column(cells, options);
    assert_eq!(desk.json("x"), expected, "{cells:?}");
    assert_mentions(&receipt, says);
}

fn assert_stays_text(cells: &[&str], says: &[&str]) {
    assert_reads(cells, "", &serde_json::to_string(cells).unwrap(), says);
}

#[test]
fn codes_stay_as_typed_and_are_factors() {
    assert_stays_text(&["250.0", "003.1"], &["codes kept as text in x"]);
    assert_reads(&["01", "12"], "", "[1,12]", &[]);
    let (mut desk, _) = column(&["02134", "10001", "02134", "10001", "00501"], "");
    assert_eq!(desk.number("ols(y ~ x).df_model"), 2.0);
    assert_eq!(desk.number("ols(y ~ number(x)).df_model"), 1.0);
}

#[test]
fn long_identifiers_keep_their_digits() {
    let (mut desk, _) = column(&["-9007199254740993", "-9007199254740992"], "");
    assert_eq!(desk.json("x - x[2]"), "[-1,0]");
    assert_stays_text(&["1", "18446744073709551616"], &["lose digits"]);
    assert_stays_text(&["0.5", "-9007199254740993"], &["lose digits"]);
}

#[test]
fn text_names_the_columns_that_stay_text() {
    assert_reads(&["1E5", "2E3"], "", "[100000,2000]", &["text=[x]"]);
    assert_reads(&["1E5", "2E3"], ", text=[X]", r#"["1E5","2E3"]"#, &[]);
    let (mut desk, receipt) = column(&["1.10", "1.1", "1.10", "1.1"], ", text=[x]");
    assert_omits(&receipt, &["looks like"]);
    assert_eq!(desk.number("ols(y ~ x).df_model"), 1.0);
    desk.write("other", "well,y\n1,2\n");
    let refusal = desk.refusal("load \"other\", text=[wel]");
    assert_mentions(&refusal, &["did you mean well?"]);
}

#[test]
fn lists_of_answers_are_not_decimals() {
    let (mut desk, receipt) = loaded("a,x,b\n3.5,1,\"1,234\"\n4.5,\"1,3\",5\n", "");
    assert_eq!(desk.json("x"), r#"["1","1,3"]"#);
    assert_eq!(desk.json("b"), "[1234,5]");
    assert_mentions(&receipt, &["list of answers", "C(x)"]);
    let (mut desk, _) = loaded("a,x\n1.234,1\n2.345,\"1,3\"\n", "");
    assert_eq!(desk.json("a"), r#"["1.234","2.345"]"#);
    let (mut desk, _) = loaded("part;a;x\n1.1;2,5;1,3\n1.2;3,5;2\n", "");
    assert_eq!(desk.json("x"), "[1.3,2]");
}

#[test]
fn missing_marks_are_named_and_can_be_switched_off() {
    let says = ["\"..\" taken as missing in x", "\":\" taken"];
    assert_reads(&["1", "..", ":", "2"], "", "[1,null,null,2]", &says);
    assert_reads(&["1", "#DIV/0!"], "", "[1,null]", &["#DIV/0!"]);
    assert_reads(&["EU", "NA", ""], ", na=[]", r#"["EU","NA",null]"#, &[]);
    assert_reads(&["1,5", "-99,0"], ", na=-99", "[1.5,null]", &[]);
}

#[test]
fn footnote_marks_are_named_and_number_passes_over_them() {
    let cells = ["1.5", "12.5*", "3.4 p", "7[a]", "9¹", ": c"];
    let (mut desk, receipt) = column(&cells, "");
    assert_mentions(&receipt, &["footnote", "row 2", "number(x)"]);
    assert_eq!(desk.json("number(x)"), "[1.5,12.5,3.4,7,9,null]");
    let (mut desk, _) = column(&["21.558", "1.100.896(1)"], "");
    assert_eq!(desk.json("number(x)"), "[21558,1100896]");
    let (mut desk, _) = column(&["3*", "4*", "3*", "4*"], "");
    assert_eq!(desk.number("ols(y ~ x).df_model"), 1.0);
}

#[test]
fn times_keep_their_microseconds() {
    let cells = [
        "2024-01-01 00:00:00.000001",
        "2024-01-02 00:00:00.000001",
        "2024-01-02 00:00:00.000002",
    ];
    let expected = serde_json::to_string(&cells).unwrap();
    let (mut desk, _) = column(&cells, "");
    assert_eq!(desk.json("lag(y, time=x)"), "[null,0,null]");
    assert_eq!(desk.number("nrow(distinct(x))"), 3.0);
    desk.text("t = load \"file\"");
    assert_eq!(desk.number("nrow(join(t, on=x, kind=inner))"), 3.0);
    for file in ["t.csv", "t.parquet"] {
        desk.text(&format!("save t, {file:?}"));
        assert_eq!(desk.json(&format!("load({file:?}).x")), expected);
    }
    let cut = r#"["2024-01-01 00:00:00.123456"]"#;
    assert_reads(
        &["2024-01-01 00:00:00.123456789"],
        "",
        cut,
        &["cut to the microsecond"],
    );
}

#[test]
fn a_zoned_time_keeps_its_own_clock() {
    let night = r#"["2024-01-01 00:30:00"]"#;
    assert_reads(
        &["2024-01-01T00:30+01:00"],
        "",
        night,
        &["time zone dropped"],
    );
    let (_, receipt) = column(&["2024-01-01 02:30+01", "2024-07-01 02:30+02"], "");
    assert_mentions(&receipt, &["offsets that differ"]);
}

#[test]
fn years_of_two_digits_are_past_and_may_come_first() {
    let born = r#"["1952-03-25","1988-01-19"]"#;
    assert_reads(
        &["25/03/52", "19/01/88"],
        "",
        born,
        &["century", "1952 to 1988"],
    );
    let cells = ["24/01/13", "24/01/14"];
    assert_stays_text(&cells, &["dates=dmy or dates=ymd"]);
    assert_reads(
        &cells,
        ", dates=ymd",
        r#"["2024-01-13","2024-01-14"]"#,
        &["year first"],
    );
    assert_reads(
        &cells,
        ", dates=dmy",
        r#"["2013-01-24","2014-01-24"]"#,
        &["day first"],
    );
    assert_stays_text(&["24/01/13", "31/04/13"], &["na=\"31/04/13\""]);
}

#[test]
fn a_model_keeps_the_order_and_the_century_of_its_dates() {
    let mut desk = Desk::after(
        r#"use table(d=["98/01/13", "99/01/14", "01/01/15"], y=[1998, 1999, 2001])
           m = ols(y ~ year(date(d)))
           save m, "m.rgsm""#,
    );
    let script =
        r#"back = load "m.rgsm"; round(predict(back, table(d=["02/03/04", "45/03/04"])).fit)"#;
    assert_eq!(desk.numbers(script), [2002.0, 2045.0]);
}

#[test]
fn statas_dates_are_dates() {
    assert_reads(
        &["01jan2020", "29FEB2024"],
        "",
        r#"["2020-01-01","2024-02-29"]"#,
        &[],
    );
}

#[test]
fn milliseconds_are_not_taken_for_days() {
    let (mut desk, _) = column(&["1577836800000", "1577923200000"], "");
    assert_mentions(&desk.refusal("date(x)"), &["86400000"]);
    assert_eq!(desk.json("date(x / 86400000)[1]"), r#""2020-01-01""#);
}

#[test]
fn the_advice_names_every_stray_word() {
    let (_, receipt) = column(&["1", "2", "DNS", "3", "DNF"], "");
    assert_mentions(&receipt, &[r#"na=["DNF", "DNS"]"#]);
}

#[test]
fn months_are_dates_and_other_periods_are_labels() {
    assert_reads(
        &["2021-01", "2021M02"],
        "",
        r#"["2021-01-01","2021-02-01"]"#,
        &[],
    );
    assert_reads(&["20210115T083000"], "", r#"["2021-01-15 08:30:00"]"#, &[]);
    assert_stays_text(&["2010-11", "2011-12"], &[]);
    let (mut desk, _) = column(&["2010-11", "2011-12", "2012-13", "2010-11"], "");
    assert_eq!(desk.number("ols(y ~ x).df_model"), 2.0);
    let (mut desk, _) = column(&["2021Q1", "2021-Q4"], "");
    assert_eq!(desk.json("date(x)"), r#"["2021-01-01","2021-10-01"]"#);
}

#[test]
fn dates_that_came_as_numbers_are_named_with_their_conversion() {
    for (cell, fix, expected) in [
        ("44211", "date(Date - 25569)", "2021-01-15"),
        (
            "44211.35417",
            "date(round((Date - 25569) * 86400) / 86400)",
            "2021-01-15 08:30:00",
        ),
    ] {
        let (mut desk, receipt) = loaded(&format!("Date,pay\n{cell},44211\n"), "");
        assert_mentions(&receipt, &[&format!("derive Date = {fix}")]);
        assert_omits(&receipt, &["derive pay"]);
        assert_eq!(desk.json(fix), format!("[{expected:?}]"));
    }
}

#[test]
fn times_without_a_date_are_days() {
    assert_reads(
        &["06:00:00", "36:00:00", "6:00 PM"],
        "",
        "[0.25,1.5,0.75]",
        &["times as days"],
    );
    assert_stays_text(&["3:45", "1:10"], &["times=hm", "times=ms"]);
    assert_reads(&["6:00", "12:00"], ", times=hm", "[0.25,0.5]", &[]);
    assert_reads(&["360:00", "12:00:00"], ", times=ms", "[0.25,0.5]", &[]);
    let (mut desk, _) = column(&["3:45", "1:10", "3:45", "1:10"], "");
    assert_eq!(desk.number("ols(y ~ x).df_model"), 1.0);
}

#[test]
fn stored_numbers_and_numbers_as_text_are_one_column() {
    let rows = r#"[{"a":1.234,"b":"1E5","c":1,"d":"007"},{"a":"2.5","b":"2E3","c":"1,3","d":7}]"#;
    let (mut desk, receipt) = loaded(rows, "");
    assert_eq!(desk.json("a"), "[1.234,2.5]");
    assert_eq!(
        desk.json("[b, c, d]"),
        r#"["1E5","2E3","1","1,3","007","7"]"#
    );
    assert_mentions(&receipt, &["numbers stored as text in a"]);
}

#[test]
fn save_warns_of_just_the_text_that_will_not_come_back() {
    let mut desk = Desk::after("");
    let mut receipt = |text: &str| desk.words(&format!("save table(x={text:?}), \"t.csv\""));
    for text in ["08:30:00", "2021-01", "..", "12"] {
        assert_mentions(&receipt(text), &["may load back"]);
    }
    for text in ["007", "2011-12", "3:45", "2021Q1"] {
        assert_omits(&receipt(text), &["may load back"]);
    }
}
