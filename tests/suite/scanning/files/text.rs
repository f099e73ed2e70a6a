//! Delimited text that is longer than its first block.

use super::{
    SMALL, assert_as_loaded, batches, contents, desk_with, lines, loaded, part_count, refusal, scan,
};
use crate::loading::everyday::{tables::any_table, ways::any_way};
use crate::support::{Desk, assert_mentions, seeded};
use proptest::test_runner::{TestError, TestRunner};
use proptest::{prop_assert, prop_assert_eq};
use rgs::table::scan::Sizes;
use std::cell::Cell;

const FILE: &str = "\"t.csv\"";

/// 600 rows of `usual`, but for the 500th, which is on line 501.
fn with_late_row(header: &str, usual: &str, late: &str) -> Desk {
    let row = |number| match number {
        500 => late.to_owned(),
        _ => usual.replace('#', &format!("{number}")),
    };
    desk_with(&[("t.csv", &lines(header, 600, row))])
}

#[test]
fn everyday_files_are_read_as_they_are_loaded() {
    const CASES: u32 = 150;
    const COPIES: usize = 30;
    let sizes = Sizes {
        block_bytes: 3000,
        part_bytes: 5000,
        reach_bytes: 1000,
        ..SMALL
    };
    let [cut, refused] = [Cell::new(0), Cell::new(0)];
    let mut runner = TestRunner::new(seeded(CASES));
    let outcome = runner.run(&(any_table(), any_way()), |(mut table, way)| {
        for column in &mut table {
            column.cells = vec![column.cells.clone(); COPIES].concat();
        }
        let mut desk = desk_with(&[]);
        desk.write("t.csv", way.write(&table));
        if desk.attempt("load \"t.csv\"").is_err() {
            return Ok(());
        }
        let expected = loaded(&mut desk, FILE);
        match scan(&mut desk, FILE, sizes).and_then(|(table, _)| Ok((contents(&table)?, table))) {
            Ok((found, table)) => {
                prop_assert_eq!(found, expected);
                cut.set(cut.get() + u32::from(part_count(&table) > 1));
            }
            Err(error) => {
                prop_assert!(error.message.contains("do not show"), "{error}");
                refused.set(refused.get() + 1);
            }
        }
        Ok(())
    });
    if let Err(TestError::Fail(reason, _) | TestError::Abort(reason)) = outcome {
        panic!("{reason}");
    }
    assert!(
        cut.get() > CASES / 5 && refused.get() < CASES / 10,
        "{cut:?} {refused:?}"
    );
}

#[test]
fn no_cut_falls_inside_quotes() {
    // Each line of the cell looks like a row.
    let cell = |row: usize| format!("\"{}\"\"\"", "7,x,8\n".repeat(row % 9));
    for line_break in ["\n", "\r\n", "\r"] {
        let text = lines("a,note,b", 300, |row| match row < 100 {
            true => format!("{row},plain,2"),
            false => format!("{row},{},2", cell(row)),
        });
        let mut desk = desk_with(&[("t.csv", &text.replace('\n', line_break))]);
        for part_bytes in [700, 901, 1500] {
            let (table, _) = assert_as_loaded(
                &mut desk,
                FILE,
                Sizes {
                    part_bytes,
                    ..SMALL
                },
            );
            assert!(part_count(&table) > 3);
        }
    }
}

#[test]
fn a_cell_that_is_longer_than_the_reach_is_refused_and_not_split() {
    let cell = format!("1,\"{}\"", "7,x\n".repeat(1000));
    let mut desk = with_late_row("a,note", "#,plain", &cell);
    assert_mentions(
        &refusal(&mut desk, FILE),
        &["t.csv", "line 501", "never closed"],
    );
}

#[test]
fn what_comes_late_and_fits_just_works() {
    for (header, usual, late) in [
        ("a,b", "#,1", "2.5,1"),
        ("a,b", "#,", "1,2.5"),
        ("a,b", "#,1", "?,n/a"),
        ("a,b", "#,0.5", "\"1,234.5\",1"),
        ("a,b", "#,1", "9007199254740993,1"),
        ("a;b", "#;0,5", "1.234;2"),
        ("a;b", "#;1", "1,5;2"),
        ("a,b", "#,x", "1,007"),
        ("a,b", "#,x", "a,b"),
        ("a,b", "#,x", "\n\n1,y"),
        ("a,b", "#,25/01/2024", "1,02/03/2024"),
        ("a,b", "#,2024-01-25", "1,2024-01-25 10:30"),
        ("a b", "#  1", " 2\t3"),
    ] {
        let mut desk = with_late_row(header, usual, late);
        let expected = loaded(&mut desk, FILE);
        let (table, _) = scan(&mut desk, FILE, SMALL).expect(late);
        assert_eq!(contents(&table).expect(late), expected, "{late}");
    }
}

#[test]
fn what_comes_late_and_does_not_fit_is_refused_by_its_line() {
    for (usual, late, pieces) in [
        (
            "#,1",
            "1,oops",
            &["\"oops\" in b", "na=[\"oops\"]", "text=[\"b\"]"][..],
        ),
        ("#,1", "1,007", &["\"007\" in b", "text="]),
        ("#,1", "1,5%", &["\"5%\" in b"]),
        ("#,1.5", "1,\"1,5\"", &["\"1,5\" in b", "decimal="]),
        ("#,1", "1,\"1,5\"", &["\"1,5\" in b", "decimal="]),
        ("#,", "1,25/01/2024", &["empty", "text=", "date(b)"]),
        ("#,", "1,word", &["\"word\" in b", "empty", "text="]),
        ("#,true", "1,maybe", &["\"maybe\" in b"]),
        (
            "#,01/01/2024",
            "1,01/02/2024",
            &["\"01/02/2024\" in b", "dates="],
        ),
        ("#,25/01/2024", "1,01/25/2024", &["\"01/25/2024\" in b"]),
        ("#,1", "1,2,3", &["3 cells where the table has 2"]),
        ("#,1", "1", &["1 cell where the table has 2"]),
    ] {
        let refusal = refusal(&mut with_late_row("a,b", usual, late), FILE);
        assert_mentions(&refusal, &["t.csv: line 501 "]);
        assert_mentions(&refusal, pieces);
    }
}

#[test]
fn the_fixes_work() {
    let mut desk = with_late_row("a,b", "#,#", "1,oops");
    assert_as_loaded(&mut desk, "\"t.csv\", na=\"oops\"", SMALL);
    assert_as_loaded(&mut desk, "\"t.csv\", text=b", SMALL);

    let mut desk = with_late_row("a,b", "#,01/02/2024", "1,01/25/2024");
    assert_mentions(
        &refusal(&mut desk, FILE),
        &["order of day and month in b", "dates=mdy"],
    );
    assert_as_loaded(&mut desk, "\"t.csv\", dates=mdy", SMALL);

    let mut desk = with_late_row("a,b", "#,x", "1,caf@");
    let latin = desk
        .read("t.csv")
        .bytes()
        .map(|it| if it == b'@' { 0xE9 } else { it })
        .collect::<Vec<_>>();
    desk.write("t.csv", latin);
    assert_mentions(
        &refusal(&mut desk, FILE),
        &["line 501 is not UTF-8", "encoding="],
    );
    let (table, _) = assert_as_loaded(&mut desk, "\"t.csv\", encoding=\"windows-1252\"", SMALL);
    assert!(part_count(&table) > 1);
}

#[test]
fn the_options_of_load_hold() {
    let rows = lines("x|t\nm|s", 600, |row| format!("\"{row}|3:45"));
    let mut desk = desk_with(&[("t.csv", &format!("one\ntwo\n{rows}"))]);
    let options = "sep=\"|\", quotes=false, skip=2, units=1, times=ms";
    for rows in ["all", "0", "7", "450", "600"] {
        assert_as_loaded(&mut desk, &format!("{FILE}, {options}, rows={rows}"), SMALL);
    }
    assert_as_loaded(
        &mut desk,
        &format!("{FILE}, quotes=false, skip=4, header=false"),
        SMALL,
    );
    assert_mentions(
        &refusal(&mut desk, &format!("{FILE}, {options}, rows=601")),
        &["only 600 rows"],
    );
}

#[test]
fn nothing_under_the_table_is_lost_or_kept_unsaid() {
    let rows = lines("town,n,m", 600, |row| format!("t{row},{row},2"));
    let mut desk = desk_with(&[("t.csv", &format!("{rows}\nSource: made up\n"))]);
    let (_, receipt) = assert_as_loaded(&mut desk, FILE, SMALL);
    assert_mentions(&receipt, &["dropped a footer of 1 line from line 603"]);

    for ending in [
        "Total,180300,1200\n",
        "\n,180300,1200\n",
        "\nriver,km,mouths\nElbe,1094,1\n",
    ] {
        desk.write("t.csv", format!("{rows}{ending}"));
        assert_mentions(&refusal(&mut desk, FILE), &["scan \"t.csv\", rows=600"]);
    }
}

#[test]
fn a_row_is_named_by_its_place_in_the_file_here_and_on_a_cluster() {
    let mut desk = with_late_row("a,b", "#,1\n", "500,1");
    let (table, _) = scan(&mut desk, FILE, SMALL).unwrap();
    for batch in batches(&table).unwrap() {
        let number = batch.column_at(0).values()[0];
        assert_eq!(batch.place_of(0), format!("row {number} of t.csv"));
    }

    let mut desk = with_late_row("a;b", "#;#,5", "1;oops");
    scan(&mut desk, "\"t.csv\", spark=\"loopback\"", SMALL).unwrap();
    assert_mentions(&desk.refusal("b ~ a"), &["line 501", "na="]);
    scan(
        &mut desk,
        "\"t.csv\", na=\"oops\", encoding=\"utf-8\", spark=\"loopback\"",
        SMALL,
    )
    .unwrap();
    crate::support::assert_close(
        &desk.numbers("ols(b ~ a).coef.estimate"),
        &[0.5, 1.0],
        1e-9,
        "b",
    );
}
