//! `importance`, against what theory gives.

use crate::support::{Desk, assert_fits_screen, assert_mentions};

const DATA: &str = "use table(x=normal(500), z=normal(500), noise=normal(500))
    derive y = 2 * x + z + normal()";

/// Shuffling an independent predictor adds twice the variance of its part of the fit.
#[test]
fn the_rise_is_twice_the_variance_that_a_predictor_explains() {
    let mut desk = Desk::after(&format!("{DATA}; m = y ~ noise + z + x; t = importance m"));
    assert_eq!(desk.strings("t.term"), ["x", "z", "noise"]);
    let theory = "2 * m.coef.estimate[[4, 3]]^2 * [var(x), var(z)]";
    desk.agree("t.estimate[[1, 2]]", theory, 0.08);
    assert!(desk.number("abs(t.estimate[3])") < 0.03);
    assert_fits_screen(&desk.text("t"));
}

#[test]
fn a_predictor_that_was_only_memorised_has_no_importance() {
    let mut desk = Desk::after(&format!("{DATA}; t = importance knn(y ~ noise, k=1)"));
    assert!(desk.number("abs(t.estimate / t.se)") < 3.0);
}

#[test]
fn a_predictor_is_shuffled_in_all_its_terms_at_once() {
    let mut desk = Desk::after(DATA);
    desk.agree(
        "importance(y ~ x + I(x^2) + z).estimate",
        "importance(y ~ poly(x, 2) + z).estimate",
        1e-8,
    );
}

#[test]
fn frequencies_count_as_the_expanded_table() {
    let mut desk = Desk::after(&format!(
        "{DATA}; derive f = 1 + 2 * (abs(x) > 1); more = filter f == 3; expanded = stack more, more"
    ));
    desk.agree(
        "importance(ols(y ~ x + z, freq=f)).estimate",
        "importance(y ~ x + z, data=expanded).estimate",
        0.08,
    );
}

#[test]
fn correlated_predictors_are_named_and_no_predictor_is_refused() {
    let mut desk = Desk::after("load credit");
    let words = desk.words("importance Balance ~ Limit + Rating + Age");
    assert_mentions(&words, &["Strongly correlated: Limit with Rating."]);
    assert_mentions(&desk.refusal("importance Balance ~ 1"), &["no predictors"]);
}
