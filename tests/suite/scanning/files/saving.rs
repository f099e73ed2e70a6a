//! `save` of a scanned table.

use super::{SMALL, desk_with, lines, loaded, scan};
use crate::support::{Desk, assert_mentions};

/// Saving `source` scanned gives what saving it loaded does.
#[track_caller]
fn assert_saved_alike(desk: &mut Desk, source: &str) {
    let save = |stem| {
        format!("save \"{stem}.csv\"\nsave \"{stem}.tsv\"\nsave \"{stem}.parquet\"\nsave \"-\"")
    };
    desk.text(&format!("load {source}"));
    let expected = desk.text(&save("loaded"));
    scan(desk, source, SMALL).unwrap();
    assert_eq!(
        desk.text(&save("copied")),
        expected.replace("loaded.", "copied.")
    );
    assert_eq!(desk.read("copied.csv"), desk.read("loaded.csv"));
    assert_eq!(desk.read("copied.tsv"), desk.read("loaded.tsv"));
    assert_eq!(
        loaded(desk, "\"copied.parquet\""),
        loaded(desk, "\"loaded.parquet\"")
    );
}

#[test]
fn every_type_is_saved_as_it_is_from_memory() {
    let mut desk = Desk::after(
        r#"load credit
           derive g = factor(Cards), is_old = Age > 60, day = date("2024-01-01") + Age
           save head(40), "in.parquet"
           save head(0), "none.parquet""#,
    );
    assert_saved_alike(&mut desk, "\"in.parquet\"");
    assert_saved_alike(&mut desk, "\"none.parquet\"");
}

#[test]
fn a_late_row_can_change_how_all_are_written() {
    let text = lines("n,at,note,late", 300, |row| match row {
        250 => "2.5,2024-01-02 10:30,a;b,7".to_owned(),
        _ => format!("{row},2024-01-02,plain,"),
    });
    let mut desk = desk_with(&[("in.txt", &text.replace(",7", ",7.5"))]);
    assert_saved_alike(&mut desk, "\"in.txt\"");
}

#[test]
fn a_failure_leaves_the_old_file() {
    let text = lines("n,m", 600, |row| format!("{row},2")) + "oops,2\n";
    let mut desk = desk_with(&[("in.txt", &text), ("out.csv", "old")]);
    scan(&mut desk, "\"in.txt\"", SMALL).unwrap();
    assert_mentions(&desk.refusal("save \"out.csv\""), &["line 602"]);
    assert_eq!(desk.read("out.csv"), "old");
    assert_eq!(std::fs::read_dir(desk.folder()).unwrap().count(), 2);
}

#[test]
fn a_scanned_file_is_not_written_over_and_a_new_one_is_not_read() {
    let mut desk = desk_with(&[("a.csv", "x\n1\n"), ("b.csv", "x\n2\n")]);
    desk.text("scan \"*.csv\"");
    assert_mentions(
        &desk.refusal("save \"./b.csv\""),
        &["is being scanned", "another name"],
    );
    for _ in 0..2 {
        assert_mentions(&desk.text("save \"c.csv\""), &["2 rows", "scanned again"]);
        assert_eq!(desk.read("c.csv"), "x\n1\n2\n");
    }
    for extension in ["xlsx", "json", "md", "html"] {
        let refusal = desk.refusal(&format!("save \"c.{extension}\""));
        assert_mentions(&refusal, &[".parquet", "sample"]);
    }
}
