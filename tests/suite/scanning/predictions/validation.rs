//! Cross-validation on scanned rows.

use super::{CREDIT, Trio};
use crate::support::assert_mentions;

#[test]
fn every_model_that_scans_has_its_loaded_errors() {
    let mut trio = Trio::of(CREDIT);
    for model in [
        "late ~ gappy + poly(Age, 2) + Student",
        "ols(log(Limit) ~ Income + offset(log(Rating)), weights=w, freq=f)",
        "Balance ~ ns(Income, df=3) + cut(Age, 3)",
        "Balance ~ Income + C(Cards) + I(g == 1)",
        "Balance ~ Income + ifelse(g == 1, \"one\", \"other\")",
        "logit(Student ~ Balance + gappy)",
        "logit(Cards ~ Income, trials=tries)",
        "poisson(Cards ~ Age)",
        "ridge(Balance ~ Income + Rating, lambda=3)",
        "lasso(Balance ~ Income + Rating + Age, folds=Married)",
        "enet(Balance ~ Income + Rating + Age, folds=Married)",
        "select(Balance ~ Income + Rating + Age + Gender, by=bic)",
    ] {
        trio.run(&format!("v = cv({model}, folds=g)"));
        let tolerance = crate::support::Tolerance::relative(1e-7);
        trio.agree_within("[v.mse, v.se, v.mae, v.r2, v.n, v.unscored]", tolerance);
        trio.show_alike("v\nv.folds");
    }
}

#[test]
fn least_squares_takes_as_many_passes_for_any_number_of_folds() {
    let mut trio = Trio::of(CREDIT);
    trio.run("m = Balance ~ Income + poly(Age, 2) + Student");
    assert_eq!(trio.passes("cv m, folds=g"), 3);
    assert_eq!(trio.passes("cv m, folds=Education"), 3);
}

#[test]
fn shuffled_folds_hold_every_row_out_once() {
    let mut trio = Trio::of(CREDIT);
    trio.run("v = cv(ols(Balance ~ Income + Rating, freq=f), folds=5)");
    trio.agree("[v.n, v.unscored, nrow(v.folds)]");
    trio.agree_within("v.mse", crate::support::Tolerance::relative(0.05));
}

#[test]
fn folds_that_need_the_rows_refuse() {
    let mut trio = Trio::of(CREDIT);
    for folds in ["loo", "rolling"] {
        let refusal = trio.refusal(&format!("cv Balance ~ Income, folds={folds}"));
        assert_mentions(&refusal, &["scanned", "sample"]);
    }
}
