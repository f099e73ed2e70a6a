//! A folder or a pattern.

use super::{SMALL, assert_as_loaded, desk_with, lines, refusal};
use crate::support::{Desk, assert_mentions};

#[test]
fn files_come_in_natural_order_with_the_columns_of_their_folders() {
    let mut desk = desk_with(&[
        ("d/year=2021/zone=b/p10.csv", "b,a\nz,10\n"),
        ("d/year=2021/zone=b/p2.csv", "a,b\n2.5,y\n"),
        ("d/year=2021/zone=b/p3.csv", "a,b\n"),
        ("d/year=2020/zone=a/empty.csv", ""),
        ("d/year=2020/zone=a/p1.csv", "a,b\nNA,7\n"),
        ("d/_SUCCESS", ""),
    ]);
    let (_, receipt) = assert_as_loaded(&mut desk, "\"d\"", SMALL);
    assert_mentions(&receipt, &["4 files", "empty.csv", "year and zone"]);
    assert_as_loaded(&mut desk, "\"d\", text=year", SMALL);
}

#[test]
fn the_types_are_those_of_one_big_file() {
    for (header, first, second) in [
        ("zip,n", "10001,1", "02134,2"),
        ("id,n", "x,1", "1.50,2"),
        ("g,n", "?,1", "x,2"),
        ("x,n", "NA,1", "2024-01-02,2"),
        (",n", "0,5\n1,7\n2,4", "3,6\n4,9\n5,1"),
    ] {
        let mut desk = desk_with(&[
            ("d/1.csv", &format!("{header}\n{first}\n")),
            ("d/2.csv", &format!("{header}\n{second}\n")),
        ]);
        assert_as_loaded(&mut desk, "\"d\"", SMALL);
    }
}

#[test]
fn stored_types_widen_as_they_do_when_loaded() {
    let mut desk = Desk::after(
        r#"save table(x=[1, 2], t=[1, 2], d=[NA, NA], g=factor(["b", "c"])), "1.parquet"
           save table(g=factor(["a", "b"]), d=date(["2024-01-02", NA]), t=["u", "v"], x=[0.5, 3]), "2.parquet"
           save table(x=4, t=3, d=date("2024-03-04"), g="e"), "3.csv""#,
    );
    assert_as_loaded(&mut desk, "\"*.parquet\"", SMALL);
    assert_as_loaded(&mut desk, "\"[13].*\"", SMALL);
}

#[test]
fn a_file_with_other_columns_or_types_is_named() {
    let mut desk = Desk::after(
        r#"save table(x=1, y=2), "a1.parquet"
           save table(x=1, z=2), "a2.parquet"
           save table(x=1), "b1.parquet"
           save table(x=date("2024-01-02")), "b2.parquet""#,
    );
    assert_mentions(
        &refusal(&mut desk, "\"a*\""),
        &["a1.parquet has a column y, and a2.parquet has not"],
    );
    assert_mentions(
        &refusal(&mut desk, "\"b*\""),
        &["date in b2.parquet", "scan \"b*\", text="],
    );
}

#[test]
fn a_file_past_the_samples_is_held_to_them() {
    let mut desk = desk_with(&[]);
    for number in 1..=5 {
        desk.write(
            &format!("{number}.csv"),
            lines("x,g", 200, |row| format!("{row},g{row}")),
        );
    }
    desk.write("6.csv", "g,x\n1.50,2.5\n007,NA\n");
    desk.write("7.csv", lines("g,x", 300, |row| format!("{row}.0,{row}")));
    assert_as_loaded(&mut desk, "\"*.csv\"", SMALL);
    desk.write("8.csv", "x,g\n1,a\noops,b\n3,c\n");
    assert_mentions(
        &refusal(&mut desk, "\"*.csv\""),
        &["row 2 of 8.csv", "\"oops\"", "na=", "text="],
    );
    desk.write("8.csv", "x,g,h\n1,a,2\n");
    assert_mentions(
        &refusal(&mut desk, "\"*.csv\""),
        &["8.csv has a column h, and 1.csv has not"],
    );
}

#[test]
fn what_cannot_be_scanned_is_refused_with_the_way_on() {
    let mut desk = Desk::after("load credit\nsave \"c.xlsx\"\nsave \"c.json\"\nsave \"c.parquet\"");
    for source in ["c.xlsx", "c.json", "-", "https://example.invalid/c.csv"] {
        let refusal = refusal(&mut desk, &format!("{source:?}"));
        assert_mentions(&refusal, &["cannot be scanned", "`load` it"]);
    }
    assert_mentions(
        &refusal(&mut desk, "\"c.parquet\", skip=1"),
        &["skip", "Parquet"],
    );
    assert_mentions(&refusal(&mut desk, "\"c.csv\""), &["there is no file"]);
}

/// The files are holes, which take no room.
#[cfg(unix)]
#[test]
fn load_offers_scan_for_what_is_too_large() {
    let mut desk = desk_with(&[("d/a.csv", "x,y\n1,2\n"), ("b.parquet", "PAR1\x15")]);
    desk.write("d/b.csv", lines("x,y", 1000, |row| format!("{row},2")));
    for name in ["d/b.csv", "b.parquet"] {
        let file = std::fs::File::options().write(true).open(desk.path(name));
        file.unwrap().set_len(1 << 42).unwrap();
    }
    for arguments in ["\"b.parquet\"", "\"d/b.csv\", na=9", "\"d\""] {
        let refusal = desk.refusal(&format!("load {arguments}"));
        assert_mentions(&refusal, &["memory", &format!("scan {arguments}")]);
    }
}
