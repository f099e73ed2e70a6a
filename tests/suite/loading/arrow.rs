//! Parquet and Arrow IPC as other programs write them.

use crate::support::{Desk, assert_mentions, assert_omits, project};

/// pyarrow 27 wrote one table as Parquet in two row groups, as an IPC file of two lz4 batches, and
/// as an IPC stream with zstd.
const EVERY_TYPE: [&str; 3] = ["types.parquet", "types.arrow", "types.arrows"];

fn contents(name: &str) -> Vec<u8> {
    std::fs::read(project(&format!("tests/files/arrow/{name}"))).unwrap()
}

/// A desk with the file loaded as `t`, and the receipt.
fn loaded(name: &str, options: &str) -> (Desk, String) {
    let mut desk = Desk::after("");
    desk.write(name, contents(name));
    let receipt = desk.words(&format!("t = load {name:?}{options}"));
    (desk, receipt)
}

#[test]
fn every_type_keeps_its_values() {
    for file in EVERY_TYPE {
        let (mut desk, _) = loaded(file, "");
        for (name, expected) in [
            ("half", "[0.5,-2,null]"),
            ("single", "[0.10000000149011612,1,null]"),
            ("small", "[-128,127,null]"),
            ("u32", "[4294967295,0,null]"),
            ("u64", r#"["18446744073709551615","1",null]"#),
            ("id", "[9007199254740993,-9007199254740993,null]"),
            ("price", "[1.1,-12345.678,null]"),
            ("uuid[1]", r#""80000000-0000-0000-0000-000000000001""#),
            ("json", r#"["{}","[1]",null]"#),
            ("nothing", "[null,null,null]"),
            ("words", r#"["é","a",null]"#),
            ("clock", "[0.25,0.75,null]"),
            ("wait", "[1.5,-0.25,null]"),
            ("day", r#"["0001-01-01","2024-02-29",null]"#),
            ("tokyo", r#"["2024-01-01","1970-01-01 09:00:00",null]"#),
            ("fixed[1]", r#""1969-12-31 20:30:00.000001""#),
            ("size > \"mid\"", "[true,null,false]"),
            ("dose > \"2\"", "[true,false,null]"),
            ("V23", "[true,false,null]"),
        ] {
            assert_eq!(
                desk.json(&format!("t.{name}")),
                expected,
                "{name} of {file}"
            );
        }
    }
}

#[test]
fn the_receipt_names_what_was_decided() {
    for file in EVERY_TYPE {
        let notes = [
            "left out list, pair, vast and blob",
            "clock times of Asia/Tokyo in tokyo",
            "times cut to the microsecond in fixed",
            "times as days (06:00:00 is 0.25) in clock and wait",
            "past 64 bits as text in u64",
        ];
        assert_mentions(&loaded(file, "").1, &notes);
    }
}

/// pyarrow wrote it with `flavor="spark"`, which stores times as INT96.
#[test]
fn sparks_far_times_are_not_wrapped() {
    let (mut desk, receipt) = loaded("spark.parquet", "");
    let expected = concat!(
        r#"["0001-01-01","1500-03-01 12:00:00","2024-01-01 00:00:00.000001","#,
        r#""9999-12-31 23:59:59.999"]"#
    );
    assert_eq!(desk.json("t.at"), expected);
    assert_omits(&receipt, &["microsecond"]);
}

/// DuckDB wrote it, with intervals, a variant and the date `infinity`.
#[test]
fn duckdbs_types_load() {
    let (mut desk, receipt) = loaded("duckdb.parquet", "");
    let expected = concat!(
        r#"{"huge":[12,-1],"uuid":["80000000-0000-0000-0000-000000000001",null],"#,
        r#""enum":["b","a"],"json":["[1]",null],"price":[1.15,-2],"until":[null,"2024-01-05"],"#,
        r#""stamp":["2023-12-31 23:30:00",null],"clock":[0.25,null]}"#
    );
    assert_eq!(desk.json("t"), expected);
    let notes = [
        "left out wait, months, map and variant",
        "clock times of UTC",
        "past any calendar",
    ];
    assert_mentions(&receipt, &notes);
}

/// pandas 3 wrote frames indexed by shuffled rows, by unnamed ages, and by `set_index("year")`.
#[test]
fn pandas_index_stays_unless_it_is_row_numbers() {
    for (file, index, note) in [
        ("index_rows.parquet", "", "dropped pandas' index"),
        (
            "index_ages.parquet",
            r#","index":[18,25,65]"#,
            "kept pandas' index in index",
        ),
        (
            "index_years.parquet",
            r#","year":[2001,2002,2003]"#,
            "kept pandas' index in year",
        ),
    ] {
        let (mut desk, receipt) = loaded(file, ", na=-999");
        assert_eq!(desk.json("t"), format!("{{\"y\":[1.5,null,3.5]{index}}}"));
        assert_mentions(&receipt, &[note]);
    }
}

/// pandas wrote the levels z, b and a with `engine="fastparquet"`.
#[test]
fn fastparquets_categories_keep_their_order() {
    let (mut desk, _) = loaded("fastparquet.parquet", "");
    assert_eq!(desk.json("t.g > \"b\""), "[false,true,false]");
}

/// pandas wrote it, with the levels b and a.
#[test]
fn a_category_in_feather_may_have_missing_values() {
    let (mut desk, _) = loaded("pandas.feather", "");
    assert_eq!(desk.json("t.g > \"b\""), "[true,null,false]");
}

/// pyarrow wrote them.
#[test]
fn a_repeated_name_is_refused() {
    let mut desk = Desk::after("");
    for file in ["twins.parquet", "twins.arrow"] {
        desk.write(file, contents(file));
        assert_mentions(&desk.refusal(&format!("load {file:?}")), &["same name"]);
    }
}

#[test]
fn text_applies_to_stored_types() {
    let (mut desk, _) = loaded("types.parquet", ", text=[\"id\"]");
    assert_eq!(desk.json("t.id[1]"), r#""9007199254740993""#);
    let refusal = desk.refusal("load \"types.parquet\", text=[\"prise\"]");
    assert_mentions(&refusal, &["did you mean price"]);
}

/// pyarrow wrote it with `write_page_checksum=True`.
#[test]
fn a_changed_value_fails_its_checksum() {
    let (mut desk, _) = loaded("checksums.parquet", "");
    let mut bytes = contents("checksums.parquet");
    let value = bytes.windows(8).position(|it| it == 3.5_f64.to_le_bytes());
    bytes[value.unwrap()] = 1;
    desk.write("changed.parquet", bytes);
    let refusal = desk.refusal("load \"changed.parquet\"");
    assert_mentions(&refusal, &["values of y", "checksum"]);
}

#[test]
fn a_footer_that_claims_billions_of_columns_is_refused() {
    // In Thrift's compact encoding: the version, and a schema of 2³¹ - 1 entries.
    let footer = b"\x15\x02\x19\xfc\xff\xff\xff\xff\x07";
    let length = (footer.len() as u32).to_le_bytes();
    let mut desk = Desk::after("");
    desk.write(
        "a.parquet",
        [&b"PAR1"[..], footer, &length, b"PAR1"].concat(),
    );
    assert_mentions(&desk.refusal("load \"a.parquet\""), &["damaged"]);
}

#[test]
fn a_cut_file_is_refused_and_a_garbled_one_is_no_fault() {
    /// Coprime with the formats' alignment, so that every byte of a field has its turn.
    const STRIDE: usize = 7;
    let mut desk = Desk::after("");
    for file in EVERY_TYPE {
        let bytes = contents(file);
        let load = format!("t = load {file:?}");
        for position in (64..bytes.len()).step_by(STRIDE) {
            desk.write(file, &bytes[..position]);
            desk.refusal(&load);
            let mut garbled = bytes.clone();
            garbled[position] ^= 0x7f;
            desk.write(file, garbled);
            if let Err(error) = desk.attempt(&load) {
                assert_omits(&error.message, &["internal fault"]);
            }
        }
    }
}

/// pyarrow wrote it with `version=1`.
#[test]
fn the_first_feather_is_named() {
    let mut desk = Desk::after("");
    desk.write("old.feather", contents("v1.feather"));
    assert_mentions(&desk.refusal("load \"old.feather\""), &["Feather"]);
}
