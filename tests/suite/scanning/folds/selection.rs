//! Choosing terms.

use super::{CREDIT, Trio};

const TERMS: &str = "Balance ~ gappy + Limit + Rating + Cards + Student + Ethnicity";

fn agree(trio: &mut Trio, search: &str) {
    trio.run(&format!("m = select {search}"));
    trio.show_alike("m");
    trio.agree("[m.steps.score, m.steps.se, m.candidates.score, m.sizes.bic]");
    trio.agree("[m.coef.estimate, m.coef.se, m.n]");
}

#[test]
fn every_method_and_criterion_takes_the_loaded_steps() {
    let mut trio = Trio::of(CREDIT);
    for options in [
        "by=cv",
        "by=cv, method=backward, weights=w, freq=f",
        "by=cv, method=best, folds=g",
        "by=cv, method=both, cluster=h",
        "by=aic, method=both, weights=w",
        "by=bic, method=best, se=hc3",
        "by=cp, method=backward",
        "by=adj_r2, size=2",
        "by=p",
        "by=p, method=backward, se=hc1",
        "method=corr",
    ] {
        agree(&mut trio, &format!("{TERMS}, {options}"));
    }
}

#[test]
fn subsets_that_cannot_be_swept_are_scored_as_when_loaded() {
    let mut trio = Trio::of(CREDIT);
    for search in [
        "Balance ~ Income + Age + twice + Limit, method=backward, folds=3",
        "Balance ~ Income + rare + cut(Age, 3), folds=3",
        "Balance ~ poly(Income, 2) + Limit, folds=3, freq=f",
        "Balance ~ Limit * Student, hierarchy=none, folds=3",
        "Balance ~ 0 + Limit + Student + Married, by=bic",
        // One row alone breaks the dependence, so its fold cannot predict it.
        "Balance ~ Limit + I(Limit + 100 * (rare == \"one\")) + Age, folds=3",
    ] {
        agree(&mut trio, search);
    }
}

#[test]
fn a_held_out_table_may_be_scanned() {
    let mut trio = Trio::of(CREDIT);
    let search = "Balance ~ gappy + Age + twice + Student, freq=f";
    agree(&mut trio, &format!("{search}, holdout=parts"));
}

#[test]
fn a_search_by_least_squares_takes_no_pass_for_a_candidate() {
    let mut trio = Trio::of(CREDIT);
    let mut passes = |search: &str| trio.passes(&format!("m = select Balance ~ {search}"));
    let few = passes("Income + Limit, by=bic");
    assert_eq!(
        passes("Income + Limit + Age + Cards + w:Age + Rating, by=bic"),
        few
    );
    assert_eq!(passes("Income + Limit + Age, by=cv"), few + 2);
}
