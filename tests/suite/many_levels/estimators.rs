//! The estimators other than least squares.

use super::{LEVELS, OF_ANY_MODEL, SAME_FIT, assert_same, table, written_out};
use crate::support::{Desk, Tolerance, assert_mentions};

/// As [`assert_same`], for models that keep no solution.
#[track_caller]
fn assert_alike(desk: &mut Desk, call: &str, figures: &[&str], tolerance: Tolerance) {
    let columns = written_out(usize::from(!call.contains("0 + "))..LEVELS);
    desk.text(&format!("m = {}", call.replace("{g}", "g")));
    desk.text(&format!("full = {}", call.replace("{g}", &columns)));
    for figure in figures {
        desk.agree(
            &figure.replace('M', "m"),
            &figure.replace('M', "full"),
            tolerance,
        );
    }
}

#[test]
fn other_estimators_are_the_same() {
    let mut desk = table();
    for call in [
        "poisson c ~ a + {g} + b",
        "huber y ~ a + {g}",
        "iv y ~ {g} + (a ~ z)",
    ] {
        assert_same(&mut desk, call, &OF_ANY_MODEL, SAME_FIT.with_floor(1e-7));
    }
}

#[test]
fn smooths_are_the_same() {
    let mut desk = table();
    desk.text("derive y = y + sin(2 * b)");
    for call in [
        "gam y ~ a + s(b) + {g}",
        "gam y ~ a + {g} + s(b), se=hc1",
        "gam y ~ a + s(same) + {g}",
        "gam c ~ a + s(b) + {g}, family=poisson",
    ] {
        let figures = [&OF_ANY_MODEL[2..], &["m.smooths.edf[1]", "m.aic"]].concat();
        assert_same(&mut desk, call, &figures, SAME_FIT.with_floor(1e-5));
    }
}

#[test]
fn many_instruments_are_tested_alike() {
    let mut desk = table();
    desk.text("filter k > 0; derive a = a + same, b = b + sin(3 * k)");
    for errors in ["se=classic", "se=hc1", "cluster=ceil(row() / 2)"] {
        for instrumented in ["a", "a + b"] {
            let of = |factor| format!("iv y ~ w + ({instrumented} ~ {factor}), {errors}");
            desk.text(&format!("m = {}; full = {}", of("g"), of("C(g, sum)")));
            for figure in ["M.tests.statistic", "M.tests.df", "M.tests.effective_f"] {
                desk.agree(
                    &figure.replace('M', "m"),
                    &figure.replace('M', "full"),
                    SAME_FIT,
                );
            }
        }
    }
}

#[test]
fn quantiles_are_the_same_with_ties_and_without() {
    let mut desk = table();
    for call in [
        "quantreg y ~ a + {g} + b",
        "quantreg y ~ 0 + a + {g}, tau=0.3, weights=w",
        "quantreg y ~ a + h + {g}, freq=1 + row() % 3",
        "quantreg y ~ b * ({g})",
    ] {
        assert_alike(&mut desk, call, &["M.coef.estimate"], SAME_FIT);
    }
    let tied = "quantreg round(y) ~ round(a) + {g}";
    let figures = ["sum(abs(M.resid))", "mean(M.fitted)"];
    assert_alike(&mut desk, tied, &figures, SAME_FIT);
}

#[test]
fn a_baseline_with_no_density_leaves_the_other_levels_their_intervals() {
    for levels in [20, LEVELS] {
        let mut desk = table();
        desk.text(&format!(
            "derive g = factor(ifelse(k == 0, 0, 1 + k % {levels}))
             m = quantreg y ~ a + g, weights=w
             others = filter k > 0; rest = quantreg y ~ a + g, weights=w, data=others"
        ));
        // One row fewer moves the bandwidth a little.
        let width = |model| {
            format!("mean(predict({model}, others).conf_upper - predict({model}, others).fit)")
        };
        desk.agree(&width("m"), &width("rest"), 0.02);
    }
}

#[test]
fn penalties_are_the_same() {
    let mut desk = table();
    let figures = ["M.lambda", "M.coef.estimate"];
    for penalty in ["ridge", "lasso", "enet"] {
        for rest in [
            "y ~ a + {g} + same, lambda=[40, 10, 1], folds=row() % 3",
            "y ~ 0 + a + {g}, weights=w, lambda=2",
            "y ~ b * ({g}), lambda=5",
            "c ~ a + {g}, family=poisson, lambda=4",
            "c ~ 0 + a + {g}, family=poisson, lambda=4",
        ] {
            assert_alike(
                &mut desk,
                &format!("{penalty} {rest}"),
                &figures,
                SAME_FIT.with_floor(1e-8),
            );
        }
    }
}

#[test]
fn ridge_has_the_same_grid_and_degrees_of_freedom() {
    let mut desk = table();
    let call = "ridge y ~ a + z + {g}, folds=row() % 2";
    assert_alike(&mut desk, call, &["M.path.lambda", "M.df"], 1e-6.into());
}

#[test]
fn a_fit_of_no_column_at_all_has_no_standard_error() {
    let mut desk = table();
    desk.text("derive zero = 0 * a");
    for call in ["quantreg(y ~ 0 + zero)", "gam(y ~ 0 + zero:g, se=hc1)"] {
        assert!(desk.number(&format!("{call}.coef.se[1]")).is_nan());
    }
}

#[test]
fn a_median_beside_small_levels_is_no_surer_than_a_mean() {
    let mut desk = table();
    let ratio = desk.number("quantreg(y ~ a + g).coef.se[2] / ols(y ~ a + g).coef.se[2]");
    // Under normal errors and in large levels it is √(π/2).
    assert!((1.0..1.7).contains(&ratio), "{ratio}");
}

#[test]
fn a_lasso_and_a_bootstrap_fold_what_is_too_long_to_list() {
    let mut desk = table();
    for call in ["lasso y ~ a + g, lambda=20", "bootstrap y ~ a + g, draws=5"] {
        assert!(desk.text(call).lines().count() < 40, "{call}");
    }
    let few_left = desk.text("lasso y ~ a + g, lambda=170");
    assert!(
        few_left.contains("g[") && !few_left.contains("folded"),
        "{few_left}"
    );
}

#[test]
fn a_quantile_beyond_the_rows_of_small_levels_has_no_errors() {
    let mut desk = table();
    let summary = desk.text("m = quantreg y ~ a + g, tau=0.9; m");
    assert_mentions(&summary, &["There are no standard errors", "lump()"]);
    assert!(desk.number("predict(m, head(1)).fit").is_finite());
}
