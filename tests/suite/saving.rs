//! What is saved loads back, stays text, and never spoils the file that was there.

use crate::support::{Desk, assert_mentions, assert_omits, seeded};
use proptest::prelude::*;
use rgs::table::{Kind, Table, Vector};

/// May start as a spreadsheet's formula does, and hold separators, quotes and line ends. The
/// letters at its ends keep it from reading as a number or as missing.
const AWKWARD_TEXT: &str = "['=+@-]{0,2}[g-mé漢][a-z0-9 ,;|\t\"'\n=]{0,8}[wxz]";

/// A column of these values, a fifth of them missing.
fn with_gaps(
    kind: Kind,
    value: impl Strategy<Value = f64>,
    rows: usize,
) -> impl Strategy<Value = Vector> {
    let cell = prop_oneof![4 => value, 1 => Just(f64::NAN)];
    prop::collection::vec(cell, rows).prop_map(move |values| Vector::new(kind.clone(), values))
}

fn any_column(rows: usize) -> impl Strategy<Value = Vector> {
    let number = prop_oneof![
        prop::num::f64::NORMAL,
        (-99_999..99_999).prop_map(|thousandths| f64::from(thousandths) / 1000.0),
        (0..3000).prop_map(f64::from)
    ];
    let flag = (0..2).prop_map(f64::from);
    let date = (-200_000..200_000).prop_map(|quarter_days| f64::from(quarter_days) / 4.0);
    let text = prop::option::weighted(0.8, AWKWARD_TEXT);
    prop_oneof![
        with_gaps(Kind::Number, number, rows),
        with_gaps(Kind::Bool, flag, rows),
        with_gaps(Kind::Date, date, rows),
        prop::collection::vec(text, rows).prop_map(Vector::optional_texts),
    ]
}

fn any_columns() -> impl Strategy<Value = Vec<Vector>> {
    (1..12usize).prop_flat_map(|rows| prop::collection::vec(any_column(rows), 1..5))
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn what_is_saved_loads_back_equal(columns in any_columns()) {
        let names = ["first", "=second", "a, \"b\"", "größe 2"];
        let table = Table::new(names.into_iter().zip(columns)).unwrap();
        let mut desk = Desk::after("");
        desk.session.state.variables.insert("t".into(), table.into());
        for file in ["t.csv", "t.tsv", "t.xlsx", "t.parquet"] {
            let loaded = desk.json(&format!("save t, {file:?}; back = load {file:?}; back"));
            prop_assert_eq!(loaded, desk.json("t"), "{}", file);
        }
    }
}

#[test]
fn text_that_a_spreadsheet_would_run_stays_text() {
    let mut desk = Desk::after(
        r#"use table(`=h`=["=1+1", "@SUM(A1)", "-x", "plain"], n=-1)
           save "t.csv"; save "t.xlsx""#,
    );
    assert_eq!(
        desk.read("t.csv"),
        "'=h,n\n'=1+1,-1\n'@SUM(A1),-1\n'-x,-1\nplain,-1\n"
    );
    let mut workbook: calamine::Xlsx<_> = calamine::open_workbook(desk.path("t.xlsx")).unwrap();
    let formulas = calamine::Reader::worksheet_formula(&mut workbook, "Sheet1").unwrap();
    assert!(formulas.is_empty());
    assert_mentions(
        &desk.text("save table(code=[\"7\", \"10\"]), \"t.csv\""),
        &["code may load back as numbers"],
    );
    for mark in ['\u{a0}', '\u{200b}'] {
        assert_mentions(
            &desk.text(&format!("save table(g=\"a{mark}\"), \"t.csv\"")),
            &["with other blanks"],
        );
    }
}

#[test]
fn users_text_stays_text_in_every_format() {
    let mut desk = Desk::after(
        r#"use table(`<script>&_$x|%`=[1, 2, 4], y=[1, 3, 4])
           m = y ~ .
           for f in ["m.html", "m.md", "m.tex"] { save m, f }
           save plot(y ~ .), "f.svg""#,
    );
    for (file, escaped) in [
        ("m.html", "&lt;script&gt;&amp;_$x|%"),
        ("f.svg", "&lt;script&gt;&amp;_$x|%"),
        ("m.md", r"&lt;script&gt;&amp;\_\$x\|%"),
        ("m.tex", r"$<$script$>$\&\_\$x$|$\%"),
    ] {
        let saved = desk.read(file);
        assert_mentions(&saved, &[escaped]);
        assert_omits(&saved, &["<script>"]);
    }

    // Escape sequences and a right-to-left override must not reach the terminal.
    desk.write(
        "t.csv",
        "y,\u{1b}[2Jx\n1,\u{1b}]0;a\u{7}\n2,b\u{202e}\n".to_owned() + &"4,b\u{202e}\n".repeat(20),
    );
    let shown =
        desk.text("load \"t.csv\"; head; describe; y ~ .; explain; plot y ~ .; print names()");
    assert_omits(&shown, &["\u{1b}", "\u{7}", "\u{202e}"]);
    assert_mentions(&shown, &["␛[2Jx"]);
}

#[test]
fn a_comparison_is_ready_for_a_paper() {
    let desk = Desk::after(
        r#"load auto
           a = mpg ~ weight
           b = ols mpg ~ weight + year, se=hc3
           for f in ["t.md", "t.tex"] { save compare(a, b), f }"#,
    );
    insta::assert_snapshot!(desk.read("t.md") + "\n" + &desk.read("t.tex"));
}

#[test]
fn a_failed_save_leaves_the_old_file_and_nothing_else() {
    let mut desk = Desk::after("save table(a=1), \"t.xlsx\"");
    let old = std::fs::read(desk.path("t.xlsx")).unwrap();
    assert_mentions(
        &desk.refusal("save table(a=seq(1, 2e6)), \"t.xlsx\""),
        &["cannot write", "1,048,575 rows"],
    );
    assert_mentions(
        &desk.refusal("save table(a=1), \"absent/t.csv\""),
        &["no folder"],
    );
    assert_eq!(std::fs::read(desk.path("t.xlsx")).unwrap(), old);
    assert_eq!(std::fs::read_dir(desk.folder()).unwrap().count(), 1);
}

/// A limit on file size fails the write as a full disk does, and by default also kills the process
/// in mid-write.
#[cfg(unix)]
#[test]
fn a_full_disk_or_a_killed_process_leaves_the_old_file_whole() {
    use crate::support::{finish, isolated};
    let desk = Desk::after("save table(a=1), \"t.csv\"");
    for (prelude, status) in [("trap '' XFSZ;", Some(1)), ("", None)] {
        let limit_and_run = format!(r#"{prelude} ulimit -c 0; ulimit -f 64; exec "$0" "$@""#);
        let mut shell = isolated(std::process::Command::new("sh"), desk.folder());
        shell.args(["-c", &limit_and_run, env!("CARGO_BIN_EXE_rgs")]);
        let done = finish(shell.args(["-e", r#"save table(a=normal(1e5)), "t.csv""#]));
        assert_eq!(done.status, status, "{}", done.err);
        assert_eq!(desk.read("t.csv"), "a\n1\n");
    }
}

#[cfg(unix)]
#[test]
fn a_saved_file_keeps_its_owner_its_mode_and_its_other_names() {
    use std::fs;
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
    let mut desk = Desk::after("save table(a=1), \"t.csv\"");
    let path = desk.path("t.csv");
    let identity = || fs::metadata(&path).map(|found| [found.uid(), found.gid(), found.mode()]);
    // Only root may give a file away; for others it stays their own.
    let _ = chown(&path, Some(1234), Some(5678));
    fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
    let before = identity().unwrap();
    desk.text("save table(a=2), \"t.csv\"");
    assert_eq!(identity().unwrap(), before);

    fs::hard_link(&path, desk.path("twin.csv")).unwrap();
    for (values, text) in [("[10, 20]", "a\n10\n20\n"), ("3", "a\n3\n")] {
        desk.text(&format!("save table(a={values}), \"t.csv\""));
        assert_eq!(desk.read("twin.csv"), text);
    }
    assert_eq!(fs::read_dir(desk.folder()).unwrap().count(), 2);
}

#[test]
fn a_read_only_file_is_saved_only_by_whoever_may_write_it() {
    let mut desk = Desk::after("save table(a=1), \"t.csv\"");
    let path = desk.path("t.csv");
    let mut permissions = path.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(&path, permissions).unwrap();
    let may_write = std::fs::File::options().write(true).open(&path).is_ok();
    assert_eq!(
        desk.attempt("save table(a=2), \"t.csv\"").is_ok(),
        may_write
    );
    assert_eq!(desk.read("t.csv") == "a\n2\n", may_write);
}

#[test]
fn the_history_replays_from_another_folder() {
    let mut desk = Desk::after("save load(auto), \"cars.csv\"");
    std::fs::create_dir(desk.path("deeper")).unwrap();
    desk.text("load \"cars.csv\"; help; filter year > 75; sample 50");
    desk.refusal("drop absent");
    let expected = desk.json("m = mpg ~ weight; history \"deeper/again.rgs\"; m.r2");
    let script = desk.read("deeper/again.rgs");
    assert_omits(&script, &["absent", "help"]);
    assert_eq!(
        Desk::after("").json(&format!("source {:?}; m.r2", desk.path("deeper/again.rgs"))),
        expected
    );
}

#[test]
fn a_figure_is_not_saved_where_only_its_title_would_be() {
    let mut desk = Desk::after("load credit");
    for name in ["a.tex", "a.json"] {
        let refusal = desk.refusal(&format!("save plot(Rating), {name:?}"));
        assert_mentions(&refusal, &["cannot hold a figure", ".pdf"]);
        assert!(!desk.path(name).exists());
    }
}

#[cfg(windows)]
#[test]
fn a_file_that_another_program_holds_is_named_so_and_left_whole() {
    use std::os::windows::fs::OpenOptionsExt;
    let mut desk = Desk::after("use table(x=[1, 2]); save table(x=7), \"held.csv\"");
    let mut unshared = std::fs::File::options();
    unshared.read(true).share_mode(0);
    let held = unshared.open(desk.path("held.csv")).unwrap();
    for statement in ["save table(x=8), \"held.csv\"", "load \"held.csv\""] {
        assert_mentions(&desk.refusal(statement), &["another program has it open"]);
    }
    drop(held);
    assert_eq!(desk.read("held.csv"), "x\n7\n");
}
