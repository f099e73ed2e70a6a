//! A factor whose levels are eliminated gives all that its columns give when they are written out.

use crate::support::{Desk, Tolerance, assert_close, assert_mentions, project};
use rgs::context::Context;
use rgs::numeric::solve::Rung;

/// Two routes to the same fit round differently, and some estimates are near zero.
const SAME_FIT: Tolerance = Tolerance::relative(1e-8).with_floor(1e-10);
const LEVELS: usize = 120;

/// The factor `g`, and `same` that is constant within its levels. Level 0 has one row.
fn table() -> Desk {
    Desk::after(&format!(
        "seed 4
         use table(a=normal(900), b=normal(900), w=1 + uniform(900))
         derive k = ifelse(row() == 900, 0, 1 + row() % {}), g = factor(k), same = cos(k)
         derive h = cut(uniform(), 9), y = a + sin(k) + normal(), c = 1 + round(exp(y / 3))
         derive year = 2000 + round(3 * b), unit = row() % 31, z = a + b",
        LEVELS - 1
    ))
}

/// The indicators of these levels, each as a term.
fn written_out(levels: std::ops::Range<usize>) -> String {
    let indicator = |level: usize| format!("number(k == {level})");
    Vec::from_iter(levels.map(indicator)).join(" + ")
}

fn is_compact(desk: &mut Desk) -> bool {
    let model = desk.model("m");
    model.details.inference().unwrap().bread().is_compact()
}

/// Compares these figures of the model `m`, with `g` in the call and with its indicators.
#[track_caller]
fn assert_same(desk: &mut Desk, call: &str, figures: &[&str], tolerance: Tolerance) {
    let first_level = usize::from(!call.contains("0 + "));
    let mut answers = Vec::new();
    for factor in ["g".into(), written_out(first_level..LEVELS)] {
        desk.text(&format!("m = {}", call.replace("{g}", &factor)));
        assert_eq!(is_compact(desk), factor == "g", "{call}");
        answers.push(Vec::from_iter(figures.iter().map(|it| desk.numbers(it))));
    }
    for ((got, expected), figure) in answers[0].iter().zip(&answers[1]).zip(figures) {
        assert_close(got, expected, tolerance, &format!("{call}: {figure}"));
    }
}

const OF_ANY_MODEL: [&str; 4] = [
    "m.coef.estimate",
    "m.coef.se",
    "predict(m).conf_lower",
    "test(m, a == 1).p",
];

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
fn robust_errors_are_the_same() {
    let mut desk = table();
    for errors in ["se=hc3", "se=hac", "cluster=unit", "cluster=k"] {
        let call = format!("ols y ~ a + {{g}} + b, {errors}");
        assert_same(&mut desk, &call, &OF_ANY_MODEL, SAME_FIT);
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
    assert!(is_compact(&mut desk));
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
fn the_kept_model_file_gives_the_errors_of_the_fit() {
    let mut desk = table();
    let path = project("tests/models/format-1/levels.rgsm");
    desk.text(&format!(
        "m = y ~ a + g; kept = load {path:?}; rows = head(5)"
    ));
    assert!(is_compact(&mut desk));
    for figure in ["M.coef.se", "predict(M, rows).conf_upper"] {
        desk.agree(
            &figure.replace('M', "m"),
            &figure.replace('M', "kept"),
            SAME_FIT,
        );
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
fn its_file_grows_with_the_levels_and_gives_the_same_intervals() {
    let mut desk = table();
    desk.text(r#"m = y ~ a + g; save m, "m.rgsm"; back = load "m.rgsm"; all = head(900)"#);
    desk.agree("predict(back, all).se", "predict(m, all).se", 0.0);
    desk.agree("back.coef.se", "m.coef.se", 0.0);
    assert!(desk.read("m.rgsm").len() < 1000 * LEVELS);
}

#[test]
fn scanned_rows_give_the_loaded_fit_on_either_rung() {
    let mut desk = table();
    desk.text(r#"save "t.parquet"; scanned = scan "t.parquet""#);
    for terms in ["a + g", "year + I(year^2) + I(year^3) + g"] {
        let errors = |data: &str| format!("ols(y ~ {terms}{data}).coef.se");
        desk.agree(&errors(", data=scanned"), &errors(""), SAME_FIT);
    }
}
