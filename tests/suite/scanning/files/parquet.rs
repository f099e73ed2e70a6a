//! Parquet.

use super::{SMALL, assert_as_loaded, batches, desk_with, part_count, refusal, scan};
use crate::support::{Desk, assert_mentions, files_under, project};
use rgs::table::scan::Sizes;

#[test]
fn every_writers_files_are_read_as_they_are_loaded() {
    let mut desk = desk_with(&[]);
    let mut paths = files_under(&project("tests/files"));
    paths.retain(|path| path.extension().is_some_and(|it| it == "parquet"));
    assert!(paths.len() > 10);
    for path in paths {
        let source = format!("'{}'", path.display());
        if desk.attempt(&format!("load {source}")).is_err() {
            refusal(&mut desk, &source);
            continue;
        }
        for sizes in [SMALL, Sizes::USUAL] {
            assert_as_loaded(&mut desk, &source, sizes);
            assert_as_loaded(&mut desk, &format!("{source}, na=[1, \"a\"]"), sizes);
        }
    }
}

#[test]
fn numbers_asked_for_as_text_are_a_category_with_all_its_levels() {
    let mut desk = Desk::after("load credit\nsave \"credit.parquet\"");
    assert_as_loaded(
        &mut desk,
        "\"credit.parquet\", text=[Age, Student], na=[2, \"No\"]",
        SMALL,
    );
}

#[test]
fn a_row_group_of_many_pages_comes_in_bounded_batches() {
    let mut desk = Desk::after("use table(x=seq(1, 270000) / 4)\nsave \"long.parquet\"");
    let sizes = Sizes {
        batch_rows: 50_000,
        ..SMALL
    };
    let (table, _) = scan(&mut desk, "\"long.parquet\"", sizes).unwrap();
    let batches = batches(&table).unwrap();
    assert!(batches.len() > part_count(&table));
    let mut rows = 0;
    for batch in batches {
        assert!(batch.height() <= sizes.batch_rows);
        assert_eq!(
            batch.place_of(0),
            format!("row {} of long.parquet", rows + 1)
        );
        for value in batch.column_at(0).values() {
            rows += 1;
            assert_eq!(*value, rows as f64 / 4.0);
        }
    }
    assert_eq!(rows, 270_000);
}

#[test]
fn only_the_columns_that_are_used_are_read() {
    let mut desk = Desk::after("load credit\nsave \"credit.parquet\"");
    let expected = desk.numbers("ols(Balance ~ Rating).coef.estimate");
    let mut bytes = std::fs::read(desk.path("credit.parquet")).unwrap();
    // The first page of the first column.
    bytes[5..40].fill(0xff);
    let modified = std::fs::metadata(desk.path("credit.parquet"))
        .unwrap()
        .modified()
        .unwrap();
    assert_mentions(&desk.text("scan \"credit.parquet\""), &["400 rows"]);
    desk.write("credit.parquet", bytes);
    let file = std::fs::File::options()
        .write(true)
        .open(desk.path("credit.parquet"));
    file.unwrap().set_modified(modified).unwrap();

    let scanned = desk.numbers("ols(Balance ~ Rating).coef.estimate");
    crate::support::assert_close(&scanned, &expected, 1e-9, "estimates");
    assert_mentions(&desk.refusal("Balance ~ ."), &["credit.parquet", "damaged"]);
}

#[test]
fn a_file_that_is_cut_short_is_named() {
    let mut desk = Desk::after("load credit\nsave \"a.parquet\"");
    let bytes = std::fs::read(desk.path("a.parquet")).unwrap();
    desk.write("b.parquet", &bytes[..bytes.len() / 2]);
    assert_mentions(
        &refusal(&mut desk, "\"*.parquet\""),
        &["b.parquet", "cut short"],
    );
}

#[test]
fn a_page_of_doubles_with_one_missing_is_not_taken_for_a_full_one() {
    let mut desk = Desk::after(
        "use table(full=sqrt(seq(2, 3000)))
         derive first = ifelse(row() == 1, NA, full), last = ifelse(row() == n(), NA, full)
         save \"doubles.parquet\"",
    );
    assert_as_loaded(&mut desk, "\"doubles.parquet\"", Sizes::USUAL);
}
