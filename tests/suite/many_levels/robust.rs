//! Robust and clustered errors, and the tests under them.

use super::{OF_ANY_MODEL, SAME_FIT, assert_same, table};
use crate::support::assert_close;
use rgs::context::Context;

#[test]
fn robust_errors_are_the_same() {
    let mut desk = table();
    for errors in [
        "se=hc3",
        "se=hac",
        "se=hac, lags=200",
        "cluster=unit",
        "cluster=k",
        "cluster=ceil(k / 7)",
        "cluster=ceil(row() / 2)",
        "cluster=[unit, ceil(row() / 9)]",
    ] {
        for terms in ["a + {g} + b", "a + b * ({g})"] {
            let call = format!("ols y ~ {terms}, {errors}");
            assert_same(&mut desk, &call, &OF_ANY_MODEL, SAME_FIT.with_floor(1e-8));
        }
    }
}

#[test]
fn robust_errors_hold_for_a_predictor_that_varies_almost_only_between_levels() {
    let mut desk = table();
    for errors in ["se=hc1", "se=hac", "cluster=unit"] {
        let of = |slope: &str| format!("ols(y ~ {slope} + g, {errors}).coef.se[2]");
        for scale in ["1e6", "1e7", "3e7", "1e8", "3e8"] {
            desk.agree(&of(&format!("I(a + {scale} * same)")), &of("a"), 1e-5);
        }
    }
}

#[test]
fn the_whole_factor_is_tested_as_under_that_coding() {
    let mut desk = table();
    desk.text("filter k > 0");
    for errors in [
        "se=classic",
        "se=hc1",
        "cluster=unit",
        "cluster=ceil(row() / 2)",
    ] {
        let [got, expected] = ["g", "C(g, sum)"].map(|factor| {
            let model = desk.model(&format!("ols y ~ a + {factor} + b, {errors}"));
            model
                .test_terms(&[1], &Context::default())
                .unwrap()
                .unwrap()
        });
        assert_eq!((got.df, got.obstacle), (expected.df, expected.obstacle));
        assert_close(
            &[got.f, got.ss],
            &[expected.f, expected.ss],
            SAME_FIT,
            errors,
        );
    }
}

#[test]
fn every_term_and_the_whole_model_are_tested_as_under_that_coding() {
    let mut desk = table();
    desk.text("filter k > 0");
    for errors in [
        "se=hc2",
        "se=hac",
        "cluster=unit",
        "cluster=ceil(row() / 2)",
    ] {
        desk.text(&format!(
            "m = ols y ~ a + b * g, {errors}; full = ols y ~ a + b * C(g, sum), {errors}"
        ));
        for figure in ["M.f", "anova(M).f", "anova(M, type=1).f", "anova(M).ss"] {
            desk.agree(
                &figure.replace('M', "m"),
                &figure.replace('M', "full"),
                SAME_FIT,
            );
        }
    }
}

#[test]
fn levels_that_are_fitted_exactly_leave_no_joint_test() {
    let mut desk = table();
    desk.text("filter k > 0; derive flat = ifelse(k <= 3, 1, y)");
    for factor in ["g", "C(g, sum)"] {
        assert!(
            desk.number(&format!("ols(flat ~ {factor}, se=hc1).f"))
                .is_nan()
        );
        assert!(desk.number(&format!("ols(y ~ {factor}, se=hc1).f")) > 1.0);
    }
}

#[test]
fn two_levels_that_share_their_only_two_clusters_leave_no_joint_test() {
    let mut desk = table();
    desk.text("filter k > 0; derive shared = ifelse(k <= 3, -(ceil(row() / 119) % 2), row())");
    for factor in ["g", "C(g, sum)"] {
        assert!(
            desk.number(&format!("ols(y ~ {factor}, cluster=shared).f"))
                .is_nan()
        );
    }
}

#[test]
fn two_ways_are_clipped_rightly_where_the_variances_differ_by_many_digits() {
    let mut desk = table();
    desk.text("filter k > 0; m = ols y ~ year * g, cluster=[row() % 6, ceil(row() / 4)]");
    // R's sandwich 3.0.2: vcovCL with type="HC0", cadjust=FALSE and fix=TRUE, times Stata's factor.
    let expected = [705.585614549, 0.352991044, 881.302999056, 0.440809538];
    assert_close(
        &desk.numbers("m.coef.se[[1, 2, 3, 121]]"),
        &expected,
        1e-6,
        "se",
    );
}

#[test]
fn dependent_columns_leave_each_term_s_test_as_under_that_coding() {
    let mut desk = table();
    desk.text(
        "filter k > 0; derive twice = 2 * a, region = factor(k % 4), strong = y + 3 * sin(k)",
    );
    for call in [
        "ols strong ~ a + same + {g}",
        "ols strong ~ {g} + region + a + twice",
        "ols strong ~ a + I(a + same) + {g} + b",
        "iv strong ~ same + {g} + (a ~ z)",
        "iv strong ~ {g} + w + (a ~ z)",
    ] {
        for errors in ["se=hc2", "cluster=ceil(row() / 2)"] {
            for (name, factor) in [("m", "g"), ("full", "C(g, sum)")] {
                desk.text(&format!(
                    "{name} = {}, {errors}",
                    call.replace("{g}", factor)
                ));
            }
            for figure in [
                "anova(M).df",
                "anova(M).f",
                "anova(M, type=1).df",
                "anova(M, type=1).f",
            ] {
                let [got, expected] =
                    ["m", "full"].map(|it| desk.numbers(&figure.replace('M', it)));
                assert_close(
                    &got,
                    &expected,
                    1e-6,
                    &format!("{call}, {errors}: {figure}"),
                );
            }
        }
    }
}

#[test]
fn dependent_columns_of_any_size_give_each_term_its_true_degrees_of_freedom() {
    let mut desk = table();
    desk.text("filter k > 0; derive region = factor(k % 4)");
    for time in ["a", "100 * a + 1.7e9", "a + 1e9"] {
        desk.text(&format!(
            "derive t = {time}; m = ols y ~ region * t + g * t, se=hc1"
        ));
        assert_eq!(
            desk.numbers("anova(m).df")[..5],
            [0.0, 1.0, 115.0, 0.0, 115.0],
            "{time}"
        );
        assert_eq!(
            desk.numbers("anova(m, type=1).df")[..5],
            [3.0, 1.0, 115.0, 3.0, 115.0],
            "{time}"
        );
    }
    for (first, second) in [("a", "a + 1e-7 * b"), ("1e6 * a", "b")] {
        desk.text(&format!(
            "derive u = {first}, v = {second}; derive both = u + v"
        ));
        for errors in ["classic", "hc1"] {
            let df = desk.numbers(&format!("anova(ols(y ~ u + v + both + g, se={errors})).df"));
            assert_eq!(df[..4], [0.0, 0.0, 0.0, 118.0], "{second}, {errors}");
        }
    }
}
