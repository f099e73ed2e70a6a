//! Folds of scanned tables, and the searches that use them.

mod penalties;
mod selection;

use super::Trio;
use crate::support::assert_mentions;

/// Sorted, so that no part has every level, or the means of the whole.
const CREDIT: &str = "load credit
sort Ethnicity, Rating
derive w = 1 + Cards / 3, f = Cards % 3, g = Education % 5, h = Age % 40
derive gappy = ifelse(Age % 11 == 0, NA, Income), rare = ifelse(row() == 300, \"one\", Gender)
derive twice = 2 * Income + Age, owes = Balance > 0";

const RIDGE: &str = "m = ridge Balance ~ gappy + Student + Ethnicity, lambda=[1, 50]";

fn agree_on_folds(trio: &mut Trio, script: &str) {
    trio.run(script);
    trio.agree("[m.path.mse, m.path.se]");
    trio.show_alike("m.notes");
}

#[test]
fn shuffled_folds_are_the_loaded_ones() {
    let mut trio = Trio::of(CREDIT);
    for options in [
        "seed=1",
        "folds=3, seed=7",
        "weights=w",
        "freq=f",
        "freq=Limit / 7, folds=4",
    ] {
        agree_on_folds(&mut trio, &format!("{RIDGE}, {options}"));
    }
    // Most of these rows are alike, and text orders them.
    agree_on_folds(
        &mut trio,
        "m = ridge g ~ Married + Ethnicity, lambda=[1, 50]",
    );
}

#[test]
fn folds_by_a_column_or_by_clusters_are_the_loaded_ones() {
    let mut trio = Trio::of(CREDIT);
    for options in [
        "folds=g",
        "folds=Married, freq=f",
        "folds=Age > mean(Age)",
        "folds=g, cluster=h",
        "folds=g, cluster=g",
        "cluster=h, seed=3",
        "cluster=[text(h), g]",
        "cluster=g, folds=loo",
    ] {
        agree_on_folds(&mut trio, &format!("{RIDGE}, {options}"));
    }
}

#[test]
fn a_few_rows_are_each_a_fold() {
    let mut trio = Trio::of("load credit\nfilter row() <= 9");
    agree_on_folds(&mut trio, "m = ridge Balance ~ Income, lambda=[1, 50]");
}

#[test]
fn folds_that_need_the_rows_in_memory_refuse() {
    let mut trio = Trio::of(CREDIT);
    for folds in ["folds=loo", "folds=rolling"] {
        let refusal = trio.refusal(&format!("{RIDGE}, {folds}"));
        assert_mentions(&refusal, &[folds, "sample"]);
    }
    let refusal = trio.refusal(&format!("{RIDGE}, folds=1001"));
    assert_mentions(&refusal, &["1,000 folds", "sample"]);
}

#[test]
fn a_row_without_a_fold_is_named_by_its_file() {
    let mut trio = Trio::of("load credit\nderive k = ifelse(row() == 83, NA, Cards % 2)");
    let refusal = trio.refusal("lasso Balance ~ Income, folds=k");
    assert_mentions(&refusal, &["row 2 of ", "2.parquet has no fold"]);
}
