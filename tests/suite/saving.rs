use crate::support::{Desk, assert_mentions, seeded};
use proptest::prelude::*;
use rgs::table::{Kind, Table, Vector};

fn column(rows: usize) -> impl Strategy<Value = Vector> {
    let values = |value: BoxedStrategy<f64>| {
        prop::collection::vec(prop_oneof![4 => value, 1 => Just(f64::NAN)], rows)
    };
    let number = prop_oneof![
        prop::num::f64::NORMAL,
        (-99_999..99_999).prop_map(|thousandths| f64::from(thousandths) / 1000.0),
        (0..3000).prop_map(f64::from)
    ];
    prop_oneof![
        values(number.boxed()).prop_map(Vector::numbers),
        values((0..2).prop_map(f64::from).boxed())
            .prop_map(|values| Vector::new(Kind::Bool, values)),
        values(
            (-200_000..200_000)
                .prop_map(|quarters| f64::from(quarters) / 4.0)
                .boxed()
        )
        .prop_map(|values| Vector::new(Kind::Date, values)),
        prop::collection::vec(
            prop::option::weighted(0.8, "['=+@-]{0,2}[g-mé漢][a-z0-9 ,;|\t\"'\n=]{0,8}[wxz]"),
            rows
        )
        .prop_map(Vector::optional_texts),
    ]
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn what_is_saved_loads_back_equal(columns in (1..12usize).prop_flat_map(|rows| prop::collection::vec(column(rows), 1..5))) {
        let mut desk = Desk::after("");
        let names = ["first", "=second", "a, \"b\"", "größe 2"];
        desk.session.state.variables.insert("t".into(), Table::new(names.into_iter().zip(columns)).unwrap().into());
        for extension in ["csv", "tsv", "xlsx", "parquet"] {
            let back = desk.json(&format!("save t, \"t.{extension}\"; back = load \"t.{extension}\"; back"));
            prop_assert_eq!(back, desk.json("t"), "{}", extension);
        }
    }
}

#[test]
fn text_that_a_spreadsheet_would_run_stays_text() {
    let mut desk = Desk::after(
        r#"use table(`=h`=["=1+1", "@SUM(A1)", "-x", "plain"], n=-1); save "t.csv"; save "t.xlsx""#,
    );
    assert_eq!(
        desk.read("t.csv"),
        "'=h,n\n'=1+1,-1\n'@SUM(A1),-1\n'-x,-1\nplain,-1\n"
    );
    let mut workbook: calamine::Xlsx<_> = calamine::open_workbook(desk.path("t.xlsx")).unwrap();
    assert!(
        calamine::Reader::worksheet_formula(&mut workbook, "Sheet1")
            .unwrap()
            .is_empty()
    );
    assert_mentions(
        &desk.text("save table(code=[\"007\", \"010\"]), \"t.csv\""),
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
        "use table(`<script>&_$x|%`=[1, 2, 4], y=[1, 3, 4]); m = y ~ .; for f in [\"m.html\", \"m.md\", \"m.tex\"] { save m, f }; save plot(y ~ .), \"f.svg\"",
    );
    for (file, escaped) in [
        ("m.html", "&lt;script&gt;&amp;_$x|%"),
        ("f.svg", "&lt;script&gt;&amp;_$x|%"),
        ("m.md", r"&lt;script&gt;&amp;\_\$x\|%"),
        ("m.tex", r"$<$script$>$\&\_\$x$|$\%"),
    ] {
        assert!(
            desk.read(file).contains(escaped) && !desk.read(file).contains("<script>"),
            "{file}"
        );
    }
    desk.write(
        "t.csv",
        "y,\u{1b}[2Jx\n1,\u{1b}]0;a\u{7}\n2,b\u{202e}\n".to_owned() + &"4,b\u{202e}\n".repeat(20),
    );
    let shown =
        desk.text("load \"t.csv\"; head; describe; y ~ .; explain; plot y ~ .; print names()");
    assert!(!shown.contains(['\u{1b}', '\u{7}', '\u{202e}']) && shown.contains("␛[2Jx"));
}

#[test]
fn a_comparison_is_ready_for_a_paper() {
    let desk = Desk::after(
        "load auto; a = mpg ~ weight; b = ols mpg ~ weight + year, se=hc3; for f in [\"t.md\", \"t.tex\"] { save compare(a, b), f }",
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
    assert_eq!(
        (
            std::fs::read(desk.path("t.xlsx")).unwrap(),
            std::fs::read_dir(desk.path("")).unwrap().count()
        ),
        (old, 1)
    );
}

/// A limit on file size fails the write as a full disk does, and by default also kills the process in mid-write.
#[cfg(unix)]
#[test]
fn a_full_disk_or_a_killed_process_leaves_the_old_file_whole() {
    use crate::support::{finish, isolated};
    let desk = Desk::after("save table(a=1), \"t.csv\"");
    for (prelude, status) in [("trap '' XFSZ;", Some(1)), ("", None)] {
        let line = format!(
            "{prelude} ulimit -c 0; ulimit -f 64; exec \"$0\" -e 'save table(a=normal(1e5)), \"t.csv\"'"
        );
        let done = finish(
            isolated(std::process::Command::new("sh"), &desk.path("")).args([
                "-c",
                &line,
                env!("CARGO_BIN_EXE_rgs"),
            ]),
        );
        assert_eq!(
            (done.status, desk.read("t.csv")),
            (status, "a\n1\n".to_owned()),
            "{}",
            done.err
        );
    }
}

#[test]
fn the_history_replays_from_another_folder() {
    let mut desk = Desk::after("save load(auto), \"cars.csv\"");
    std::fs::create_dir(desk.path("deeper")).unwrap();
    desk.text("load \"cars.csv\"; help; filter year > 75; sample 50");
    desk.refusal("drop absent");
    let expected = desk.json("m = mpg ~ weight; history \"deeper/again.rgs\"; m.r2");
    let script = desk.read("deeper/again.rgs");
    assert!(!script.contains("absent") && !script.contains("help"));
    assert_eq!(
        Desk::after("").json(&format!("source {:?}; m.r2", desk.path("deeper/again.rgs"))),
        expected
    );
}
