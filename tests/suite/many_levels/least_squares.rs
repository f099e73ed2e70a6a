//! Fits, and the questions that are asked of them, under classic errors.

use super::{OF_ANY_MODEL, SAME_FIT, assert_same, has_eliminated_levels, table};
use crate::support::{assert_close, assert_mentions};
use rgs::analysis::collinearity::centred_inflations;
use rgs::context::Context;
use rgs::numeric::solve::Rung;

#[test]
fn least_squares_is_the_same_wherever_the_factor_stands() {
    let mut desk = table();
    let own = ["[m.r2, m.f]", "influence(m).leverage", "vif(m).vif[1]"];
    for call in [
        "y ~ a + {g} + b",
        "ols y ~ a + h + {g}, weights=w, freq=1 + row() % 2",
        "ols y ~ 0 + a + {g} + b",
    ] {
        assert_same(
            &mut desk,
            call,
            &[&OF_ANY_MODEL[..], &own].concat(),
            SAME_FIT,
        );
    }
    let conditions = ["[m.cond, m.cond_scaled]"];
    assert_same(&mut desk, "y ~ a + {g} + year", &conditions, 1e-6.into());
}

#[test]
fn the_same_column_is_left_out_of_a_dependence() {
    let mut desk = table();
    for call in ["y ~ a + same + {g}", "y ~ a + {g} + same"] {
        assert_same(&mut desk, call, &OF_ANY_MODEL, SAME_FIT);
        assert_eq!(desk.number("sum(is_na(m.coef.estimate))"), 1.0);
    }
}

#[test]
fn nearly_dependent_columns_keep_their_digits() {
    let mut desk = table();
    let call = "y ~ a + year + I(year^2) + I(year^3) + {g}";
    assert_same(&mut desk, call, &OF_ANY_MODEL[..2], SAME_FIT);
    let model = desk.model(&call.replace("{g}", "g"));
    let solution = &model.details.sums_of_squares().unwrap().solution;
    assert_eq!(solution.rung, Rung::ExtendedProducts);
}

#[test]
fn an_exact_fit_is_recognised() {
    let mut desk = table();
    assert_mentions(&desk.text("I(3 * a + same) ~ a + g"), &["The fit is exact"]);
}

#[test]
fn terms_are_tested_as_under_a_coding_that_is_not_eliminated() {
    let mut desk = table();
    desk.text("m = y ~ a * b + g; full = y ~ a * b + C(g, sum)");
    assert!(has_eliminated_levels(&mut desk));
    for kind in 1..=3 {
        for column in ["df", "ss", "p"] {
            let of = |model: &str| format!("anova({model}, type={kind}).{column}");
            desk.agree(&of("m"), &of("full"), SAME_FIT);
        }
    }
    desk.agree("vif(m).vif", "vif(full).vif", SAME_FIT);
    desk.agree("cv(m).mse", "cv(full).mse", SAME_FIT);
}

#[test]
fn a_weak_term_keeps_its_sum_of_squares_ahead_of_strong_levels() {
    let mut desk = table();
    desk.text("derive strong = y + 1e7 * same");
    let of = |factor: &str| {
        format!("anova(ols(strong ~ a + b + {factor}, weights=w, freq=1 + k % 2), type=1).ss")
    };
    desk.agree(&of("g"), &of("C(g, sum)"), 1e-6);
    // Each level has the same values of `even`, which therefore owes nothing to the levels.
    desk.text(
        "use table(e=normal(480))
         derive k = row() % 120, g = factor(k), even = ceil(row() / 120), y = 1e7 * sin(k) + e",
    );
    let first = |response: &str| format!("anova({response} ~ even + g, type=1).ss[1]");
    desk.agree(&first("y"), &first("e"), 1e-6);
}

#[test]
fn best_subsets_are_the_same_among_few_terms_and_among_many() {
    let mut desk = table();
    let noise = Vec::from_iter((1..=9).map(|index| format!("sin({index} * row())")));
    for others in ["b".into(), noise.join(" + ")] {
        let of = |factor: &str| {
            format!("select(y ~ a + {factor} + {others}, method=best, by=bic).steps.score")
        };
        desk.agree(&of("g"), &of("C(g, sum)"), SAME_FIT);
    }
}

#[test]
fn selection_takes_the_same_steps_as_under_that_coding() {
    let mut desk = table();
    desk.text("filter k > 0");
    for options in [
        "by=bic",
        "by=aic, method=best",
        "folds=row() % 4, method=both",
    ] {
        let scores = |factor| format!("select(y ~ a + {factor} + b + w, {options}).steps.score");
        desk.agree(&scores("g"), &scores("C(g, sum)"), SAME_FIT);
    }
}

#[test]
fn each_level_may_have_slopes_of_its_own() {
    let mut desk = table();
    let figures = [&OF_ANY_MODEL[..], &["influence(m).leverage"]].concat();
    for call in [
        "y ~ a + b * ({g})",
        "y ~ ({g}) * b + a + same",
        "ols y ~ a + year * ({g}), weights=w",
        "y ~ a + poly(b, 2) * ({g})",
    ] {
        assert_same(&mut desk, call, &figures, SAME_FIT.with_floor(1e-8));
    }
}

#[test]
fn a_baseline_is_left_out_ahead_of_a_later_column() {
    let mut desk = table();
    desk.text("m = y ~ 0 + g + a + same");
    assert!(has_eliminated_levels(&mut desk));
    assert_eq!(desk.numbers("number(is_na(m.coef.estimate))[1]"), [1.0]);
    desk.agree("m.fitted", "ols(y ~ a + g).fitted", SAME_FIT);
    desk.agree("predict(m).se", "predict(y ~ a + g).se", SAME_FIT);
}

#[test]
fn a_product_with_the_factor_is_centred_as_under_that_coding() {
    let mut desk = table();
    desk.text("filter k > 0; derive a = 5 + a, z = z + normal()");
    let [got, expected] = ["g", "C(g, sum)"].map(|factor| {
        let model = desk.model(&format!("y ~ a * {factor} + z"));
        let inflations = centred_inflations(&model, &Context::default()).unwrap();
        Vec::from_iter(inflations.iter().map(|it| it.per_column()))
    });
    assert_close(&got[..3], &expected[..3], SAME_FIT, "the main effects");
    assert_close(&got[3..], &expected[3..], 0.06, "the product");
}

#[test]
fn a_rare_baseline_is_not_called_collinear() {
    let mut desk = table();
    assert!(desk.number("ols(y ~ a + g).cond_scaled") > 30.0);
    for call in ["y ~ a + g", "y ~ a * g + b"] {
        assert!(!desk.text(call).contains("collinear"), "{call}");
    }
    assert_mentions(
        &desk.text("y ~ a * g + I(a + b / 100)"),
        &["nearly collinear"],
    );
    assert_mentions(
        &desk.text("y ~ I(same + a / 100) + g"),
        &["nearly collinear"],
    );
}
