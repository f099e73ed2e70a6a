//! Ridge, the lasso and the elastic net.

use super::{CREDIT, Trio};
use crate::support::Tolerance;

/// The far end of a path is less well conditioned than a plain fit.
const ALONG_A_PATH: Tolerance = Tolerance::relative(1e-7).with_floor(1e-8);

fn agree(trio: &mut Trio, model: &str) {
    trio.run(&format!("m = {model}"));
    let fields = "[m.coef.estimate, m.lambda, m.glmnet_lambda, m.sklearn_alpha, m.df, m.n]";
    trio.agree_within(fields, ALONG_A_PATH);
    trio.agree_within("[m.path.lambda, m.path.se, m.path.nonzero]", ALONG_A_PATH);
    trio.show_alike("m");
}

#[test]
fn least_squares_paths_are_the_loaded_ones() {
    let mut trio = Trio::of(CREDIT);
    for model in [
        "lasso Balance ~ gappy + Limit + Rating + Student + Ethnicity",
        "ridge Balance ~ Income + Age + twice + Student, weights=w, freq=f, rule=one_se",
        "enet log(Limit) ~ Income + Cards + offset(log(Rating)), mix=0.5, standardize=false",
        "lasso Balance ~ Income + Limit, glmnet_lambda=20, weights=w",
        "ridge Balance ~ Income + Age + twice, lambda=0",
        "ridge Balance ~ poly(Limit, 7, raw=true), lambda=1e-9",
    ] {
        agree(&mut trio, model);
    }
}

#[test]
fn each_fold_learns_for_itself_where_one_design_would_not_serve() {
    let mut trio = Trio::of(CREDIT);
    for model in [
        "ridge Balance ~ poly(Income, 3) + scale(Age), folds=3, freq=f",
        "lasso Balance ~ Income + rare, folds=3",
        "lasso Balance ~ 0 + Income + Limit, folds=3",
        "lasso Balance ~ Income + Limit, folds=3, weights=w / mean(w)",
    ] {
        agree(&mut trio, model);
    }
}

#[test]
fn more_columns_than_rows_give_the_loaded_path() {
    let mut trio = Trio::of("load hitters\ndropna\nfilter row() <= 12");
    agree(&mut trio, "ridge Salary ~ ., folds=3");
}

#[test]
fn one_pass_serves_all_the_folds() {
    let mut trio = Trio::of(CREDIT);
    assert_eq!(trio.passes("m = lasso Balance ~ Income + Age, lambda=9"), 1);
    // One more settles the folds.
    assert_eq!(trio.passes("m = lasso Balance ~ Income + Age"), 3);
    assert_eq!(trio.passes("m = ridge Balance ~ Income + Age, folds=h"), 3);
}

#[test]
fn other_families_give_the_loaded_path() {
    let mut trio = Trio::of(CREDIT);
    for model in [
        "lasso Student ~ gappy + Balance + Ethnicity, family=binomial, folds=3",
        "ridge Student ~ poly(Income, 2) + Balance, family=binomial, folds=Married, freq=f",
        "enet Cards ~ Age + Income + offset(log(Education)), family=poisson, weights=w, folds=g",
        "lasso Limit ~ Income + Age, family=gamma, lambda=0.5",
        "ridge Balance ~ Income + Student, family=negbin, lambda=[1, 50], folds=2",
    ] {
        trio.run(&format!("m = {model}"));
        // Each λ of a path is solved only as closely as choosing among them needs.
        let tolerance = Tolerance::relative(1e-4).with_floor(1e-8);
        trio.agree_within(
            &format!("[m.coef.estimate, m.lambda, m.df] # {model}"),
            tolerance,
        );
        trio.show_alike("m.notes");
    }
}
