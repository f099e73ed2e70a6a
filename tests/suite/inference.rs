//! Intervals, diagnostics, comparisons, explanations and allocation.

use crate::support::{Desk, assert_mentions, assert_omits};
use std::ops::Range;

/// Four binomial standard errors either side of 95%, in 2,000 samples.
const COVERAGE: Range<f64> = 0.93..0.97;

/// The usual level of one test, here for all of `check`'s together.
const MOST_FALSE_ALARMS: f64 = 0.05;

/// The same arithmetic by two routes.
const ROUNDING: f64 = 1e-12;

/// Two fits of the same model, or a figure worked out from a fit in two ways.
const SAME_FIT: f64 = 1e-10;

/// The terms of a polynomial in raw powers cancel some digits.
const RAW_POLYNOMIAL: f64 = 1e-9;

/// The difference of two close predictions cancels more.
const FINITE_DIFFERENCE: f64 = 1e-8;

/// How near `allocate` must come to its optimum and its budget.
const ALLOCATION: f64 = 1e-9;

#[test]
fn intervals_cover_about_95_percent() {
    let mut desk = Desk::after(
        "use table(x=seq(0.1, 4, length=60), g=floor(seq(0, 59) / 2))
         r = repeat 2000 {
           derive even = 1 + 2 * x + normal(), fan = 1 + 2 * x + normal(sd=x)
           plain = even ~ x
           classic = plain.coef[2]
           robust = ols(fan ~ x, se=hc3).coef[2]
           clustered = ols(even ~ x, cluster=g).coef[2]
           at_3 = predict plain, table(x=3)
           weighted_at_3 = predict wls(fan ~ x, weights=1 / x^2), table(x=3)
           new_even = 7 + normal(1)
           new_fan = 7 + normal(1, sd=3)
           table(lower=[classic.lower, robust.lower, clustered.lower,
                        at_3.conf_lower, at_3.pred_lower, weighted_at_3.pred_lower],
                 upper=[classic.upper, robust.upper, clustered.upper,
                        at_3.conf_upper, at_3.pred_upper, weighted_at_3.pred_upper],
                 truth=[2, 2, 2, 7, new_even, new_fan],
                 kind=seq(1, 6))
         }",
    );
    let coverage: [f64; 6] =
        desk.array("summarize(c = mean(lower < truth and truth < upper), by=kind, data=r).c");
    assert!(
        coverage.iter().all(|share| COVERAGE.contains(share)),
        "{coverage:?}"
    );
}

/// The share of true models in which `check` finds a fault.
fn false_alarms(rows: usize, models: usize) -> f64 {
    Desk::after("").number(&format!(
        "r = repeat {models} {{
           use table(a=normal({rows}), b=uniform({rows}), y=1 + a + 2 * b + normal({rows}))
           check(y ~ a + b, order=row()).ok
         }}
         1 - mean(r.value)"
    ))
}

#[test]
fn check_rarely_cries_wolf_at_fifty_rows() {
    let share = false_alarms(50, 3000);
    assert!(share < MOST_FALSE_ALARMS, "{share}");
}

#[test]
fn check_rarely_cries_wolf_at_a_hundred_thousand_rows() {
    assert_eq!(false_alarms(100_000, 60), 0.0);
}

#[test]
fn check_catches_each_fault_and_its_advice_runs() {
    let mut desk = Desk::after(
        "use table(x=uniform(300, min=1, max=5), day=date(\"2024-01-01\") + seq(1, 300))
         derive curved = x^2 + normal(), fan = x + normal(sd=x^2), \
                skewed = exp(x / 3 + normal()), drifting = x + sin(row() / 9) + normal(sd=0.4)
         sample",
    );
    for (fit, fault) in [
        ("curved ~ x", "linearity"),
        ("fan ~ x", "variance"),
        ("ols fan ~ x, weights=x", "variance"),
        ("skewed ~ x", "normality"),
        ("drifting ~ x", "independence"),
        (
            "ols Balance ~ Limit + Rating, data=load(credit)",
            "collinearity",
        ),
    ] {
        assert_eq!(
            desk.json(&format!("m = {fit}; check(m).tests[\"{fault}\"].ok")),
            "false",
            "{fit}"
        );
        for call in ["check(m)", "check()"] {
            for advice in desk.strings(&format!("m = {fit}; {call}.next")) {
                let output = desk.text(&format!("m = {fit}; {advice}"));
                assert!(!output.is_empty(), "{fit}: {advice}");
            }
        }
    }
    assert_eq!(
        desk.json("check(wls(fan ~ x, weights=1 / x^4)).tests[\"variance\"].ok"),
        "true"
    );
    assert_eq!(
        desk.json("check(curved ~ I(x + 50) + I((x + 50)^2)).tests[\"collinearity\"].ok"),
        "true"
    );
}

#[test]
fn unlike_models_are_never_compared_as_alike() {
    let mut desk = Desk::after(
        "load hitters; a = Hits ~ Years; b = Hits ~ Years + Salary; c = log(Hits) ~ Years",
    );
    for (statement, cause) in [
        ("anova a, b", "different rows (322 and 263)"),
        ("anova a, c", "different responses"),
        (
            "anova a, wls(Hits ~ Years + Runs, weights=AtBat)",
            "different weights",
        ),
        ("anova a, ols(Hits ~ Runs + RBI)", "not nested"),
        (
            "compare a, ols(Runs ~ Years), folds=5",
            "different responses",
        ),
    ] {
        assert_mentions(&desk.refusal(statement), &[cause]);
    }
    assert_eq!(desk.json("compare(a, c)[\"aic\"].a"), "null");
    desk.agree(
        "compare(a, b, c, folds=row() % 4)[\"a\"].mse",
        "cv(Hits ~ Years, folds=k, data=dropna(data=derive(k = row() % 4))).mse",
        SAME_FIT,
    );
}

#[test]
fn a_row_of_leverage_one_is_named() {
    let text = Desk::after("load auto").words("influence mpg ~ weight + I(row() == 7)");
    assert_mentions(&text, &["Leverage 1 in 1 row: 7."]);
    assert_omits(&text, &["NaN", " NA"]);
}

#[test]
fn explanations_and_equations_match_the_predictions() {
    let mut desk = Desk::after("load auto; m = mpg ~ poly(horsepower, 3) * year + scale(weight)");
    let equation: String = serde_json::from_str(&desk.json("equation m")).unwrap();
    desk.agree(
        equation.trim_start_matches("mpg = "),
        "m.fitted",
        RAW_POLYNOMIAL,
    );
    assert_mentions(
        &desk.words("m = mpg ~ weight * year; explain m"),
        &["At year = 73, when weight is 1 higher"],
    );
    desk.agree(
        "explain(m).estimate[1]",
        "diff(predict(m, table(weight=[2000, 2001], year=73)).fit)[2]",
        FINITE_DIFFERENCE,
    );
    desk.agree(
        "m = log(mpg) ~ log(weight); explain(m).lower",
        "100 * (1.1^m.coef.lower[2] - 1)",
        SAME_FIT,
    );
    desk.agree(
        "m = logit I(origin == 1) ~ year; explain(m).upper",
        "exp(m.coef.upper[2])",
        SAME_FIT,
    );
    desk.agree(
        "m = log(mpg + 1) ~ weight; predict(m).fit",
        "exp(m.fitted) - 1",
        ROUNDING,
    );
}

/// A response with several peaks in `a`, `b` and `c`, which run from 0 to 10, and a `fine` grid.
fn bumpy_surface() -> Desk {
    Desk::after(
        "use table(a=[0, 10, uniform(400, max=10)], b=[10, 0, uniform(400, max=10)],
                   c=[0, 10, uniform(400, max=10)])
         derive y = sin(1.3 * a) * 2 + cos(b) * a / 4 + 0.2 * c + 0.03 * b * c + normal(sd=0.1)
         fine = grid(a=seq(0, 10, by=0.05), b=seq(0, 10, by=0.05))",
    )
}

#[test]
fn allocate_finds_the_best_split_and_not_a_local_one() {
    let mut desk = bumpy_surface();
    for fit in [
        "y ~ a * b * c",
        "y ~ poly(a, b, degree=7) + b * c",
        "tree y ~ ., depth=4, prune=0",
        "svr y ~ ., gamma=2",
    ] {
        desk.text(&format!("m = {fit}"));
        for budget in [4.0, 13.0, 26.0] {
            let case = format!("{fit} at {budget}");
            let best_on_grid = desk.number(&format!(
                "splits = filter(c >= 0 and c <= 10, data=derive(c = {budget} - a - b, data=fine))
                 max(predict(m, splits).fit)"
            ));
            let found = desk.number(&format!("r = allocate m, budget={budget}; r.fit"));
            assert!(
                found >= best_on_grid - ALLOCATION,
                "{case}: {found} < {best_on_grid}"
            );
            let amounts = desk.numbers("r.spend.amount");
            let total: f64 = amounts.iter().sum();
            let is_in_range = amounts.iter().all(|amount| (0.0..=10.0).contains(amount));
            assert!((total - budget).abs() < ALLOCATION, "{case}: {amounts:?}");
            assert!(is_in_range, "{case}: {amounts:?}");
        }
    }
}

#[test]
fn allocate_reaches_a_target_at_least_cost_and_keeps_to_its_limits() {
    let mut desk = bumpy_surface();
    desk.text("m = y ~ poly(a, b, degree=7); p = predict m, fine; r = allocate m, target=4.5");
    let cheapest_on_grid = desk.number("min(filter(fit >= 4.5, data=derive(t = a + b, data=p)).t)");
    assert!(desk.number("r.fit") >= 4.5);
    assert!(desk.number("r.total") <= cheapest_on_grid);
    assert_mentions(&desk.refusal("allocate m, target=1000"), &["out of reach"]);
    assert_mentions(&desk.refusal("allocate m, budget=21"), &["total 0 to 20"]);
    desk.agree(
        "allocate(y ~ b + c, budget=12, max=table(c=3), min=1).spend.amount",
        "[9, 3]",
        ALLOCATION,
    );
    desk.agree(
        "allocate(y ~ b + c, budget=4, at=table(b=2)).fit",
        "predict(y ~ b + c, table(b=2, c=4)).fit",
        ROUNDING,
    );
}

#[test]
fn a_quasi_likelihood_has_f_tests() {
    let mut desk = Desk::after(
        "use table(x=seq(1, 12), k=[0, 7, 2, 9, 1, 14, 3, 8, 21, 5, 12, 30], g=seq(1, 12) % 3)
         m = poisson k ~ x + C(g), se=quasi",
    );
    // From R's car::Anova and anova, with test="F".
    desk.agree("anova(m).p", "[0.024082618688, 0.113284248142]", 1e-6);
    desk.agree(
        "anova(poisson(k ~ x, se=quasi), m).p[2]",
        "0.113284248142",
        1e-6,
    );
    assert_mentions(&desk.words("m"), &["p-value 0.020"]);
    assert_mentions(&desk.words("anova m"), &["a dispersion of", "on 8 df"]);
    assert_mentions(
        &desk.refusal("anova poisson(k ~ x, se=quasi), poisson(k ~ x + C(g))"),
        &["k ~ x has se=quasi"],
    );
}

#[test]
fn notes_and_hints_fit_the_model() {
    let mut desk = Desk::after(
        "use table(x=normal(40), z=normal(40), w=1 + seq(1, 40) % 3)
         derive y = x + normal()",
    );
    for (script, piece) in [
        ("ols y ~ x, weights=w", "inverse variances"),
        ("logit I(y > 0) ~ x, weights=w", "each row's log-likelihood"),
        ("svr y ~ x, weights=w", "the more a row counts"),
        ("ols y ~ x + offset(z)", "the response less the offset"),
        ("ols y ~ x, freq=w / 7", "F (1, 9.42857)"),
        ("ols y ~ x, freq=w / 100", "frequencies sum to 0.8,"),
        ("vcov select(y ~ x + z)", "The same data chose the terms"),
    ] {
        assert_mentions(&desk.words(script), &[piece]);
    }
    for option in ["weights", "freq"] {
        let refusal = desk.refusal(&format!("anova ols(y ~ x, {option}=w), y ~ x + z"));
        assert_mentions(&refusal, &[&format!("the same {option}=")]);
    }
}

#[test]
fn text_is_a_time_only_if_it_starts_with_the_year() {
    let mut desk = Desk::after(
        r#"use table(y=[1, 3, 2, 5], t=[2, 4, 1, 3],
            quarter=["2024 Q2", "2024 Q4", "2024 Q1", "2024 Q3"])"#,
    );
    let errors = |order: &str| format!("ols(y ~ 1, se=hac, order={order}).coef.se");
    desk.agree(&errors("quarter"), &errors("t"), 0.0);
    assert_mentions(&desk.refusal(&errors("text(t)")), &["is text", "date("]);
}
