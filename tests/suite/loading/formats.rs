//! JSON, Stata and SPSS.

use crate::support::{Desk, assert_mentions, project};

/// Written by R's haven 2.5 from one data frame; the SPSS files have two more columns.
const SURVEYS: [&str; 3] = ["survey.dta", "survey.sav", "survey.zsav"];
/// Written by pandas, the first with the high byte first and the second with long strings.
const OLD_RELEASES: [&str; 2] = ["pandas_114.dta", "pandas_117.dta"];

const LOADED: &str = "t = load(\"f\")\nt";

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(project(&format!("tests/files/{name}"))).unwrap()
}

fn desk_with(contents: impl AsRef<[u8]>) -> Desk {
    let desk = Desk::after("");
    desk.write("f", contents);
    desk
}

#[test]
fn json_of_each_shape_gives_the_same_table() {
    for text in [
        r#"[{"x": 1.5, "s": "a"}, {"s": "b"}]"#,
        "\u{feff}{\"x\": 1.5, \"s\": \"a\"}\r\n\r\n{\"s\": \"b\", \"x\": []}\r\n",
        r#"{"n": 2, "errors": [], "data": [{"x": 1.5, "s": "a"}, {"s": "b"}]}"#,
        r#"{"schema": {"fields": [{"name": "x"}]}, "data": [{"x": 1.5, "s": "a"}, {"s": "b"}]}"#,
        r#"[{"page": 1}, [{"x": 1.5, "s": "a"}, {"s": "b"}]]"#,
        r#"{"x": [1.5, null], "s": ["a", "b"]}"#,
    ] {
        let table = desk_with(text).json(LOADED);
        assert_eq!(table, r#"{"x":[1.5,null],"s":["a","b"]}"#, "{text}");
    }
}

#[test]
fn json_loses_no_value_in_silence() {
    for (text, expected, note) in [
        (
            r#"[{"a": null, "l": [1]}, {"a": {"b": {"c": true}}}]"#,
            r#"{"a.b.c":[null,true]}"#,
            "l, which holds lists",
        ),
        (
            r#"[{"a": 1, "a": 2}, {"a": 3}]"#,
            r#"{"a":[1,3],"a_2":[2,null]}"#,
            "a_2",
        ),
        (
            r#"{"data": [{"a": 9007199254740993, "b": 18446744073709551615, "c": 1e30}]}"#,
            r#"{"a":[9007199254740993],"b":["18446744073709551615"],"c":[1e+30]}"#,
            "\"data\"",
        ),
        (r#"{"a": 1}"#, r#"{"a":[1]}"#, "1 row"),
    ] {
        let mut desk = desk_with(text);
        assert_eq!(desk.json(LOADED), expected);
        assert_mentions(&desk.words(r#"load "f""#), &[note]);
    }
}

#[test]
fn json_in_utf16_takes_the_options_for_values() {
    let text = "\u{feff}[{\"é\": -9, \"on\": \"2024-02-29\", \"n\": 7}, {\"é\": 2}]";
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut desk = desk_with(bytes);
    desk.text(r#"load "f", na=-9, text=[n]"#);
    assert_eq!(desk.json("`é`"), "[null,2]");
    assert_eq!(desk.json("month(on)"), "[2,null]");
    assert_eq!(desk.json("n"), r#"["7",null]"#);
}

#[test]
fn a_table_saved_as_json_loads_back() {
    let mut desk = Desk::after(
        r#"t = table(x=[0.1, NA], s=["a\"", "b"], b=[true, false], d=date("2024-02-29"))
        save t, "t.json""#,
    );
    assert_eq!(desk.json("u = load(\"t.json\")\nu"), desk.json("t"));
    assert_eq!(desk.json("day(u.d)"), "[29,29]");
    let receipt = desk.words(r#"save table(x=[1, 1 / 0]), "t.json""#);
    assert_mentions(&receipt, &["infinite", "null"]);
}

#[test]
fn json_that_is_no_table_is_refused_with_the_cause() {
    for (text, pieces) in [
        ("{\"a\": 1}\n\n{\"a\": 2,\n{\"a\": 3}\n", &["line 3:"][..]),
        ("{\"a\": 1\n{\"a\": 3}\n", &["malformed", "line 2"]),
        ("{\"a\": 1}\n7\n", &["line 2:", "not a record"]),
        (r#"[{"a": 1}, {"a""#, &["cut short"]),
        ("[{\"a\": 1},\n{a: 2}]", &["malformed", "line 2"]),
        (r#"{"a": [{"x": 1}], "b": [{"x": 2}]}"#, &[r#""a" and "b""#]),
        (r#"{"a": [1, 2], "b": [1]}"#, &[r#""b" has 1 value"#]),
        (r#"[{"a": 1}, {"a": NaN}]"#, &["NaN", "null"]),
        ("{\"a\": 1}\n{\"a\": -Infinity}", &["Infinity", "line 2"]),
        (r#"[{"a": 123456789012345678901234}]"#, &["lose digits"]),
        (r#"{"x": {"0": 1.5, "1": 2}}"#, &[r#"orient="records""#]),
        (r#"{"columns": ["x"], "data": [[1]]}"#, &["records"]),
        ("[[1, 2], [3, 4]]", &["records"]),
        ("[1, 2]", &["array of records"]),
    ] {
        assert_mentions(&desk_with(text).refusal(r#"load "f""#), pieces);
    }
}

#[test]
fn records_whose_keys_all_differ_are_refused_for_their_size() {
    let lines: String = (0..100_000)
        .map(|key| format!("{{\"{key}\":1}}\n"))
        .collect();
    let refusal = desk_with(lines).refusal(r#"load "f""#);
    assert_mentions(&refusal, &["100,000 different keys", "memory"]);
}

#[test]
fn a_survey_keeps_its_labels_dates_and_text() {
    for name in SURVEYS {
        let mut desk = desk_with(fixture(name));
        let receipt = desk.words(r#"load "f""#);
        assert_mentions(&receipt, &["99 or more", "na=[99]", "values missing, in g"]);
        for (expression, expected) in [
            ("g", r#"["high","low","high","mid",null]"#),
            (r#"g > "low""#, "[true,false,true,true,null]"),
            (r#"g < "top""#, "[true,true,true,true,null]"),
            ("age", "[20,99,35,40,null]"),
            ("income[seq(1, 4)]", "[1.5,null,2,3]"),
            ("twice[seq(1, 3)]", r#"["other (1)","other (2)","yes"]"#),
            ("day[seq(1, 3)]", r#"["2020-02-29","1959-12-31",null]"#),
            (
                "at[seq(1, 3)]",
                r#"["2020-02-29 13:14:15",null,"1950-01-01 00:00:01"]"#,
            ),
            ("town", r#"["Łódź","Köln",null,"NA","Köln"]"#),
            ("essay[seq(2, 5)]", r#"["short",null,"short","x"]"#),
        ] {
            assert_eq!(desk.json(expression), expected, "{name}");
        }
        assert_eq!(desk.json("essay[1]"), format!("\"{}\"", "é".repeat(1500)));
    }
}

#[test]
fn options_reach_codes_and_labels() {
    for name in SURVEYS {
        let mut desk = desk_with(fixture(name));
        for (expression, expected) in [
            (r#"load("f", labels=false).g"#, "[3,1,3,2,null]"),
            (
                r#"load("f", labels=true).age"#,
                r#"["20","99 or more","35","40",null]"#,
            ),
            (r#"load("f", na=[99, "x"]).age"#, "[20,null,35,40,null]"),
            (
                r#"load("f", na=-9).vote"#,
                r#"["no","yes",null,"no","yes"]"#,
            ),
            (
                r#"load("f", na="skipped").vote"#,
                r#"["no","yes",null,"no","yes"]"#,
            ),
        ] {
            assert_eq!(desk.json(expression), expected, "{name}");
        }
    }
}

#[test]
fn labels_made_into_numbers_are_said_to_be_missing() {
    let mut desk = desk_with(fixture("survey.dta"));
    let receipt = desk.words(r#"load "f"; derive e=number(g)"#);
    assert_mentions(&receipt, &["e is missing in every row"]);
}

#[test]
fn waves_do_not_mix_labels_with_codes() {
    // Written by R's haven 2.5. Both label 1 and 2, and the second also has a 4.
    let mut desk = Desk::after("");
    for name in ["wave1.sav", "wave2.sav"] {
        desk.write(name, fixture(name));
    }
    let refusal = desk.refusal(r#"load "*.sav""#);
    assert_mentions(&refusal, &["q is category in wave1.sav", "labels=false"]);
    desk.text(refusal.lines().last().unwrap());
    assert_eq!(desk.strings("q"), ["low", "high", "low", "4"]);
}

#[test]
fn spss_has_missing_ranges_labelled_strings_and_times() {
    let mut desk = desk_with(fixture("survey.sav"));
    assert_mentions(&desk.words(r#"load "f""#), &["4 values", "days"]);
    assert_eq!(desk.json("income"), "[1.5,null,2,3,null]");
    assert_eq!(desk.json("sex[seq(1, 3)]"), r#"["male","female",null]"#);
    assert_eq!(desk.json("clock"), "[0.25,null,0,1.5,0.5]");
}

#[test]
fn old_stata_files_read_as_in_pandas() {
    for name in OLD_RELEASES {
        let mut desk = desk_with(fixture(name));
        desk.text(r#"load "f""#);
        for (column, expected) in [
            ("f", "[0.10000000149011612,null]"),
            ("b", "[1,-3]"),
            ("town", r#"["Besançon","Orléans à côté"]"#),
            ("g", r#"["z","a"]"#),
            ("tw", r#"["2020-02-12","1959-11-26"]"#),
            ("tq", r#"["2020-01-01","1959-10-01"]"#),
            ("ty", "[2020,1959]"),
        ] {
            assert_eq!(desk.json(column), expected, "{name}");
        }
    }
}

/// Enough of each file for its format to be known.
const SIGNATURE_BYTES: usize = 12;
/// A prime, so that every place in a four-byte count is met.
const STRIDE: usize = 23;

#[test]
fn a_cut_file_is_refused_or_whole() {
    for name in SURVEYS.into_iter().chain(OLD_RELEASES) {
        let bytes = fixture(name);
        let mut desk = desk_with(&bytes);
        let whole = desk.json(LOADED);
        for length in (SIGNATURE_BYTES..bytes.len()).step_by(STRIDE) {
            desk.write("f", &bytes[..length]);
            match desk.attempt(r#"t = load("f")"#) {
                Ok(_) => assert_eq!(desk.json("t"), whole, "{name} at {length}"),
                Err(error) => assert_mentions(&error.message, &["cut short"]),
            }
        }
    }
}

#[test]
fn a_damaged_count_is_no_fault_and_costs_no_row() {
    for name in SURVEYS.into_iter().chain(OLD_RELEASES) {
        let mut desk = desk_with(fixture(name));
        let rows = desk.number(r#"nrow(load("f"))"#);
        for place in (SIGNATURE_BYTES..fixture(name).len()).step_by(STRIDE) {
            let mut bytes = fixture(name);
            bytes[place] = 0xFF;
            desk.write("f", bytes);
            match desk.attempt(r#"t = load("f")"#) {
                Ok(_) => assert_eq!(desk.number("nrow(t)"), rows, "{name} at {place}"),
                Err(error) => assert_mentions(&error.message, &["damaged"]),
            }
        }
    }
}
