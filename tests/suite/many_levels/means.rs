//! The means and effects of every level, against predictions and coefficients that must equal them.

use super::{SAME_FIT, table};
use crate::support::{Desk, assert_close};

const ERRORS: [&str; 6] = [
    "se=classic",
    "se=hc3",
    "se=hac",
    "cluster=unit",
    "cluster=ceil(row() / 2)",
    "cluster=[unit, ceil(row() / 9)]",
];

#[track_caller]
fn assert_equal(desk: &mut Desk, got: &str, expected: &str, errors: &str) {
    let label = format!("{got} under {errors}");
    assert_close(
        &desk.numbers(got),
        &desk.numbers(expected),
        SAME_FIT,
        &label,
    );
}

#[test]
fn a_level_s_mean_is_its_prediction_at_the_mean_of_a_number() {
    let mut desk = table();
    for terms in ["year + g", "year * g", "0 + g + year"] {
        for errors in ERRORS {
            desk.text(&format!(
                "m = ols y ~ {terms}, {errors}, data=filter(k > 0)
                 adjusted = means m, by=g
                 middle = predict m, table(g=adjusted.g, year=mean(filter(k > 0).year))"
            ));
            assert_equal(&mut desk, "adjusted.estimate", "middle.fit", errors);
            assert_equal(&mut desk, "adjusted.se", "middle.se", errors);
        }
    }
}

#[test]
fn a_level_s_effect_is_its_coefficient_or_is_missing_with_it() {
    let mut desk = table();
    for errors in ERRORS {
        desk.text(&format!(
            "m = ols y ~ a + C(k, ref=1), {errors}
             changes = effects m, k
             levels = tail 119, data=m.coef"
        ));
        assert_equal(&mut desk, "changes.estimate", "levels.estimate", errors);
        assert_equal(&mut desk, "changes.se", "levels.se", errors);
    }
}
