//! A folder or a pattern of files loads as one table.

use crate::support::{Desk, assert_mentions};

fn desk_with(files: &[(&str, &str)]) -> Desk {
    let desk = Desk::after("");
    for (name, text) in files {
        std::fs::create_dir_all(desk.path(name).parent().unwrap()).unwrap();
        desk.write(name, text);
    }
    desk
}

#[test]
fn files_come_in_natural_order_and_columns_by_name() {
    let mut desk = desk_with(&[
        ("d/p10.csv", "b,a\nz,10\n"),
        ("d/p2.csv", "a,b\n2,y\n"),
        ("d/p3.csv", "a,b\n"),
        ("d/.p2.csv.crc", "crc"),
        ("d/_SUCCESS", ""),
        ("d/~$p2.csv", "lock"),
    ]);
    for source in ["d", "d/", "d/*", "./d/*.csv", "*/p*.csv", "**/*.csv"] {
        let table = desk.json(&format!("t = load {source:?}; t"));
        assert_eq!(table, r#"{"a":[2,10],"b":["y","z"]}"#, "{source}");
    }
    assert_mentions(&desk.text("load \"d\""), &["3 files"]);
    assert_mentions(&desk.refusal("load \"d/*.tsv\""), &["no file matches"]);
}

#[test]
fn a_name_that_exists_is_no_pattern() {
    let mut desk = desk_with(&[("[a]/t[1].csv", "a\n1\n"), ("[a]/t1.csv", "a\n2\n")]);
    assert_eq!(desk.numbers("load(\"[a]/t[1].csv\").a"), [1.0]);
    assert_eq!(desk.numbers("load(\"[a]/t?.csv\").a"), [2.0]);
    desk.session.folder = desk.path("[a]");
    assert_eq!(desk.numbers("load(\"t?.csv\").a"), [2.0]);
}

#[test]
fn the_types_are_those_of_one_big_file() {
    for (header, first, second) in [
        ("zip,n", "10001,1", "02134,2"),
        ("id,n", "1.50,1", "x,2"),
        ("g,n", "?,1", "x,2"),
        ("x,n", "NA,1", "2.5,2"),
        (",n", "0,5\n1,7\n2,4", "3,6\n4,9\n5,1"),
    ] {
        let mut desk = desk_with(&[
            ("d/1.csv", &format!("{header}\n{first}\n")),
            ("d/2.csv", &format!("{header}\n{second}\n")),
            ("whole.csv", &format!("{header}\n{first}\n{second}\n")),
        ]);
        let whole = desk.json("t = load \"whole.csv\"; t");
        assert_eq!(desk.json("t = load \"d\"; t"), whole, "{first} {second}");
    }
}

#[test]
fn what_one_file_leaves_open_is_asked() {
    for (first, second, option, expected) in [
        ("1,234", "2,5", "decimal=\",\"", "[1.234,2.5]"),
        ("1.234", "1.002,5", "decimal=\",\"", "[1234,1002.5]"),
        (
            "03/04/2024",
            "25/04/2024",
            "dates=dmy",
            r#"["2024-04-03","2024-04-25"]"#,
        ),
        (
            "9007199254740993",
            "0.5",
            "text=",
            r#"["9007199254740993","0.5"]"#,
        ),
    ] {
        let mut desk = desk_with(&[
            ("1.csv", &format!("x;n\n{first};1\n")),
            ("2.csv", &format!("x;n\n{second};2\n")),
        ]);
        let refusal = desk.refusal("load \"*.csv\"");
        desk.text(refusal.lines().find(|line| line.contains(option)).unwrap());
        assert_eq!(desk.json("x"), expected);
    }
}

#[test]
fn unnamed_years_are_not_row_numbers() {
    let mut desk = desk_with(&[
        ("a.csv", ",n\n0,5\n1,7\n2,4\n"),
        ("b.csv", ",n\n2001,6\n2002,9\n2003,1\n"),
    ]);
    assert_mentions(&desk.refusal("load \"*.csv\""), &["b.csv has a column V1"]);
}

#[test]
fn a_decimal_comma_says_nothing_of_a_file_with_another_separator() {
    let mut desk = desk_with(&[("1.csv", "x,n\n1.234,1\n"), ("2.csv", "x;n\n2,5;2\n")]);
    assert_eq!(desk.numbers("load(\"*.csv\").x"), [1.234, 2.5]);
}

#[test]
fn stored_types_that_differ_become_text_or_are_refused() {
    let mut desk = Desk::after(
        r#"save table(zip=10001, d=date("2024-01-02")), "1.parquet"
           save table(zip="02134", d=5), "2.parquet""#,
    );
    let refusal = desk.refusal("load \"*.parquet\"");
    assert_mentions(&refusal, &["d is date in 1.parquet", "2.parquet"]);
    desk.text(refusal.lines().last().unwrap());
    assert_eq!(desk.strings("zip"), ["10001", "02134"]);
}

#[test]
fn a_readme_is_passed_over_and_other_columns_are_refused() {
    let mut desk = desk_with(&[("d/1.txt", "a,b\n1,2\n"), ("d/README.md", "About\n")]);
    assert_mentions(&desk.words("load \"d\""), &["passed over README.md"]);
    desk.write("d/2.txt", "a,b,c\n1,2,3\n");
    assert_mentions(&desk.refusal("load \"d\""), &["2.txt has a column c"]);
}

#[test]
fn partition_folders_give_their_columns() {
    let mut desk = desk_with(&[
        ("d/year=2020/city=New%20York/part-0.csv", "y\n1\n2\n"),
        (
            "d/year=2021/city=__HIVE_DEFAULT_PARTITION__/part-0.csv",
            "y\n3\n",
        ),
    ]);
    for source in ["d", "d/year=*", "d/**/*.csv"] {
        assert_eq!(
            desk.json(&format!("t = load {source:?}; t")),
            r#"{"y":[1,2,3],"year":[2020,2020,2021],"city":["New York","New York",null]}"#
        );
    }
    assert_eq!(desk.strings("load(\"d\", text=year).year")[0], "2020");
}

#[test]
fn the_receipt_of_many_files_is_short() {
    let mut desk = Desk::after("");
    for index in 0..60 {
        let title = "A title\n".repeat(1 + index % 2);
        desk.write(
            &format!("{index}.csv"),
            format!("{title}\na,b\n{index},2\n3,4\n"),
        );
    }
    let receipt = desk.text("load \"*.csv\"");
    assert_mentions(&receipt, &["120 rows", "60 files"]);
    assert!(receipt.lines().count() < 8, "{receipt}");
}
