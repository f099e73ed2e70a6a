//! `check` finds each fault, blames the right assumption, seldom cries wolf, and gives advice that
//! mends.

use crate::support::{Desk, assert_fits_screen, assert_mentions, assert_omits};

const MOST_FALSE_ALARMS: f64 = 0.05;

/// Anscombe (1973).
const ANSCOMBE: &str = "use table(
    x=[10, 8, 13, 9, 11, 14, 6, 4, 12, 7, 5], x4=[8, 8, 8, 8, 8, 8, 8, 19, 8, 8, 8],
    y1=[8.04, 6.95, 7.58, 8.81, 8.33, 9.96, 7.24, 4.26, 10.84, 4.82, 5.68],
    y2=[9.14, 8.14, 8.74, 8.77, 9.26, 8.1, 6.13, 3.1, 9.13, 7.26, 4.74],
    y3=[7.46, 6.77, 12.74, 7.11, 7.81, 8.84, 6.08, 5.39, 8.15, 6.42, 5.73],
    y4=[6.58, 5.76, 7.71, 8.84, 8.47, 7.04, 5.25, 12.5, 5.56, 7.91, 6.89])";

/// Two normal predictors, a positive one, a skewed one, a factor, and normal errors.
fn columns(rows: usize) -> String {
    format!(
        "use table(x=normal({rows}), z=normal({rows}), u=uniform({rows}, 1, 5))
         derive s = exp(normal()), g = row() % 4, e = normal()"
    )
}

/// Poisson counts `y` with a mean of up to about 15: the arrivals before that time.
fn counts(mean: &str) -> String {
    format!(
        "derive mu = {mean}, y = 0, time = 0
         for k in seq(1, 30) {{ derive time = time - log(uniform()), y = y + (time < mu) }}"
    )
}

fn events(log_odds: &str) -> String {
    format!("derive y = uniform() < 1 / (1 + exp(-({log_odds})))")
}

/// The names of the assumptions that fail, each with its place in the table.
fn failures(desk: &mut Desk, call: &str) -> Vec<(usize, String)> {
    let names = desk.strings(&format!("found = {call}; found.tests.name"));
    let fails = desk.numbers("1 * fill(not found.tests.ok, false)");
    let named = names.into_iter().enumerate();
    named.filter(|(place, _)| fails[*place] == 1.0).collect()
}

fn failed(desk: &mut Desk, call: &str) -> Vec<String> {
    let failures = failures(desk, call).into_iter();
    failures.map(|(_, name)| name).collect()
}

/// The model fails on `fault` alone, the report has these words, and the advice leaves no failure.
/// Gives the advice.
fn assert_mended(setup: &str, model: &str, fault: &str, words: &[&str]) -> String {
    let mut desk = Desk::after(&format!("{setup}\nm = {model}"));
    let order = if fault == "independence" {
        ", order=row()"
    } else {
        ""
    };
    let call = format!("check(m{order})");
    let report = desk.words(&call);
    let found = failures(&mut desk, &call);
    assert!(found.len() == 1 && found[0].1 == fault, "{model}: {report}");
    assert_mentions(&report, words);
    let advice = desk.strings("found.next").swap_remove(found[0].0);
    desk.text(&advice);
    let again = format!("check({})", order.trim_start_matches(", "));
    assert!(
        failed(&mut desk, &again).is_empty(),
        "{advice}: {}",
        desk.words(&again)
    );
    advice
}

/// The share of samples in which `event`, about the result `c`, happens.
fn share(samples: usize, setup: &str, call: &str, event: &str) -> f64 {
    Desk::after("").number(&format!(
        "r = repeat {samples} {{
           {setup}
           c = {call}
           {event}
         }}
         mean(r.value)"
    ))
}

#[test]
fn each_of_anscombes_sets_gets_its_own_verdict() {
    let mut desk = Desk::after(ANSCOMBE);
    assert!(failed(&mut desk, "check(y1 ~ x)").is_empty());
    assert_eq!(failed(&mut desk, "check(y2 ~ x)"), ["linearity"]);
    assert_mentions(&desk.words("found"), &["a curve in x", "+ I(x^2))"]);
    // The parabola leaves only the data's rounding, which a logarithm would not improve on.
    assert_omits(
        &desk.words("check y2 ~ x + I(x^2)"),
        &["✗ Linearity", "log("],
    );
    assert_mended(ANSCOMBE, "y3 ~ x", "influence", &["row 3", "0.5 to 0.345"]);
    assert_mended(
        ANSCOMBE,
        "y4 ~ x4",
        "influence",
        &["Row 8 has a leverage of 1:"],
    );
}

#[test]
fn the_outlier_test_has_the_studentised_residual_of_r() {
    // R: rstudent(lm(y3 ~ x3, anscombe))[3]
    let t = Desk::after(ANSCOMBE).number("check(y3 ~ x).tests[\"influence\"].statistic");
    assert!((t - 1203.539).abs() < 1e-2, "{t}");
}

#[test]
fn a_pass_names_its_test_and_fits_a_screen() {
    let text = Desk::after(ANSCOMBE).text("check y1 ~ x");
    assert_fits_screen(&text);
    assert!(text.lines().count() <= 24, "{text}");
    assert_mentions(
        &text,
        &[
            "no evidence of",
            "Shapiro-Wilk test, p = 0.546 (threshold 0.01)",
        ],
    );
}

#[test]
fn curves_are_named_and_mended() {
    let table = columns(300);
    for (response, model, words) in [
        ("100 * x + z^2 + e", "y ~ x + z", "a curve in z"),
        ("x + 3 * log(s) + e", "y ~ x + s", "- s + log(s)"),
        ("x + 2 * sin(3 * u) + e", "y ~ x + u", "+ s(u)"),
        (
            "x + z + x * z + e",
            "y ~ x + z + u",
            "an interaction of x and z",
        ),
        ("x * g + e", "y ~ x + C(g)", "x:C(g)"),
        ("x^2 + z^2 + e", "y ~ x + z", "also lacks a curve in"),
        ("exp(x / 2 + z / 2 + e / 10)", "y ~ x + z", "log(y) ~ ."),
        ("exp(x + z^2 / 2 + e)", "log(y) ~ x + z", "I(z^2)"),
        ("10 + u + e", "y ~ 0 + u", "+ 1"),
        ("u + e / 5", "y ~ log(u)", "- log(u) + u"),
        (
            "z^2 + e / sqrt(u)",
            "ols(y ~ z, weights=u, se=hc1)",
            "I(z^2)",
        ),
        ("z^2 + e", "ols(y ~ z, cluster=row() % 30)", "I(z^2)"),
        ("z^2 + u + e", "y ~ z + offset(u)", "I(z^2)"),
        ("3 * z + z^2 + e", "select(y ~ x + z + u)", "I(z^2)"),
    ] {
        let setup = format!("{table}\nderive y = {response}");
        assert_mended(&setup, model, "linearity", &[words]);
    }
    let setup = format!("{table}\nderive `a b` = z, y = z^2 + e");
    assert_mended(&setup, "y ~ `a b`", "linearity", &["I(`a b`^2)"]);
}

#[test]
fn a_curve_is_judged_against_its_own_predictor() {
    let setup = format!("{}\nderive y = 50 * x + 0.04 * z^2 + e", columns(30_000));
    assert_mended(&setup, "y ~ x + z", "linearity", &["a curve in z"]);
    let trifle = Desk::after(&setup).words("derive y = y + 50 * z; check y ~ x + z");
    assert_mentions(
        &trifle,
        &["Linearity: significant, but too small to matter"],
    );
}

#[test]
fn a_curve_on_the_scale_of_the_link_is_mended() {
    let table = columns(600);
    let setup = format!("{table}\n{}", events("x + z^2 - 1"));
    for model in ["logit(y ~ x + z)", "logit(y ~ x + z, weights=u / 1000)"] {
        assert_mended(&setup, model, "linearity", &["I(z^2)"]);
    }
    let setup = format!("{table}\n{}", counts("u * exp(x / 4 - z^2 / 3)"));
    assert_mended(
        &setup,
        "poisson(y ~ x + z + offset(log(u)))",
        "linearity",
        &["I(z^2)"],
    );
}

#[test]
fn unequal_variance_is_named_and_mended() {
    let lesson = "seed 4; use table(x=seq(-4, 4, length=41))
                  derive y = 3 - 2 * x + normal(sd=1 + 0.5 * x^2)";
    assert_mended(
        lesson,
        "y ~ x",
        "variance",
        &["at the extremes of x", "se=hc3"],
    );
    let table = columns(400);
    for (response, model, words) in [
        ("x + e * u^2", "y ~ x + u", "where u is high"),
        (
            "x + e * (1 + 3 * (g == 2))",
            "y ~ x + C(g)",
            "where C(g) is 2",
        ),
        ("x + e", "ols(y ~ x, weights=u^4)", "the weight"),
    ] {
        let setup = format!("{table}\nderive y = {response}");
        assert_mended(&setup, model, "variance", &[words]);
    }
}

#[test]
fn skewed_errors_are_mended_by_a_logarithm() {
    let setup = format!("{}\nderive y = exp(x / 20 + e / 2)", columns(200));
    assert_mended(&setup, "y ~ x", "normality", &["skewed", "log(y) ~ ."]);
}

#[test]
fn wild_rows_are_named_and_left_out() {
    let table = format!("{}\nderive y = x + z + e", columns(200));
    let mistyped = format!("{table}, x = ifelse(row() == 7, 1000, x)");
    for (change, model, words) in [
        ("", "y ~ x + z", "data=filter(row() != 7)"),
        ("filter row() > 2", "y ~ x + z", "row 5 "),
        ("derive z = ifelse(row() < 3, NA, z)", "y ~ x + z", "row 7 "),
        ("", "y ~ x + z + lag(u)", "weights=(row() != 7)"),
        (
            "t = filter(row() > 1); load auto",
            "ols(y ~ x + z, data=t)",
            "weights=(row() != 6)",
        ),
        (
            "derive n = 1 + (row() % 50 == 7)",
            "ols(y ~ x + z, freq=n)",
            "freq=",
        ),
        (
            "derive x = ifelse(row() == 9, 1000, x)",
            "y ~ x + z",
            "rows 7 and 9",
        ),
    ] {
        assert_mended(
            &format!("{mistyped}\n{change}"),
            model,
            "influence",
            &[words],
        );
    }
    let setup = format!("{table} + 12 * (row() == 7)");
    assert_mended(
        &setup,
        "y ~ x + z",
        "influence",
        &["row 7 distorts the fit"],
    );
    let setup = format!("{}\n{}", columns(200), counts("exp(1 + x / 2)"));
    let setup = format!("{setup}\nderive y = y + 80 * (row() == 7)");
    assert_mended(&setup, "poisson(y ~ x)", "influence", &["row 7"]);
    let setup = format!("{}\n{}", columns(200), events("2 * x"));
    let setup = format!("{setup} and row() != 7, x = ifelse(row() == 7, 100, x)");
    assert_mended(&setup, "logit(y ~ x)", "influence", &["row 7"]);
}

#[test]
fn a_mistyped_value_is_not_taken_for_a_curve_under_unequal_variance() {
    let setup = format!(
        "{}\nderive y = 3 * x + e * u, x = ifelse(row() == 7, 40, x)",
        columns(200)
    );
    let blames_the_row = "fill(c.tests[\"linearity\"].ok and not c.tests[\"influence\"].ok, false)";
    let share = share(60, &setup, "check(y ~ x + u)", blames_the_row);
    assert!(share > 0.9, "{share}");
}

#[test]
fn overlapping_terms_are_dropped_until_none_is_left() {
    let setup = format!(
        "{}\nderive a = x + normal() / 10, b = z + normal() / 10, y = x + z + e",
        columns(100)
    );
    let model = "ols(y ~ x + z + a + b, se=hc3)";
    let advice = assert_mended(&setup, model, "collinearity", &["over 10 for x"]);
    assert_eq!(advice.matches(" - ").count(), 2, "{advice}");
}

#[test]
fn correlation_is_found_at_its_lag_and_allowed_for() {
    for lag in [1, 4, 7, 12] {
        let setup = format!("{}\nderive y = x + e + 0.8 * lag(e, {lag})", columns(240));
        let words = format!("correlated at lag {lag} ");
        assert_mended(&setup, "y ~ x", "independence", &[&words]);
    }
    let table = columns(300);
    let setup = format!("{table}\nderive y = x + e + 0.8 * lag(e), n = 1 + (row() % 20 == 0)");
    assert_mended(&setup, "ols(y ~ x, freq=n)", "independence", &["cluster="]);
    assert_mended(
        &setup,
        "ols(y ~ x, cluster=row() % 30)",
        "independence",
        &["cluster=none"],
    );
    let setup = format!("{table}\n{}", events("3 * sin(row() / 5)"));
    assert_mended(&setup, "logit(y ~ x)", "independence", &["se=hac"]);
}

#[test]
fn dispersion_takes_the_place_of_normality_and_variance() {
    let setup = format!("{}\n{}", columns(300), counts("exp(1 + x / 3 + e / 2)"));
    let advice = assert_mended(&setup, "poisson(y ~ x)", "dispersion", &["overdispersed"]);
    let mut desk = Desk::after(&format!("{setup}\nm = poisson(y ~ x)\n{advice}"));
    assert_mentions(&desk.words("check"), &["Dispersion: allowed for"]);
    assert_eq!(
        desk.strings("c = check(logit(I(y > 2) ~ x)); c.tests.name"),
        [
            "linearity",
            "dispersion",
            "collinearity",
            "independence",
            "influence"
        ]
    );
    assert_eq!(desk.json("c.tests[\"dispersion\"].ok"), "null");
    assert_mentions(&desk.words("c"), &["cannot be overdispersed"]);
}

#[test]
fn frequencies_give_what_the_expanded_table_would() {
    let mut desk = Desk::after(&format!(
        "{}\n{}\nderive day = row(), n = 1 + (u > 3), v = x + z^2 + e
         twice = stack(filter(n > 1))",
        columns(120),
        counts("exp(1 + x / 3)")
    ));
    for model in ["ols(v ~ x + z", "poisson(y ~ x + z"] {
        for field in ["statistic", "p[[1, 2, 4, 5]]"] {
            desk.agree(
                &format!("check({model}, freq=n), order=day).tests.{field}"),
                &format!("check({model}, data=twice), order=day).tests.{field}"),
                1e-6,
            );
        }
    }
}

#[test]
fn degenerate_fits_get_no_false_numbers() {
    let mut desk = Desk::after(&format!("{}\nderive y = x + e, twin = 2 * x", columns(40)));
    for model in [
        "y ~ 1",
        "twin ~ x",
        "y ~ C(g)",
        "ols(y ~ x, data=head(2))",
        "ols(y ~ x, data=head(3))",
        "ols(y ~ x, data=head(4))",
        "logit(I(x > 0) ~ x)",
        "logit(I(e > 0 or g == 1) ~ x + C(g))",
    ] {
        let call = format!("check({model}, order=row())");
        assert_omits(&desk.words(&call), &["NaN", "Inf "]);
        assert!(failed(&mut desk, &call).is_empty(), "{model}");
    }
    assert_eq!(failed(&mut desk, "check(y ~ x + twin)"), ["collinearity"]);
}

#[test]
fn one_fault_is_seldom_blamed_on_another() {
    for (response, fault) in [
        ("x + u^2 + e", "linearity"),
        ("x + s^2 + e", "linearity"),
        ("x + u + x * u + e", "linearity"),
        ("x + e * u^2", "variance"),
        ("x + e + 10 * (row() == 7)", "influence"),
    ] {
        let setup = format!("{}\nderive y = {response}", columns(150));
        let alone = format!(
            "sum(fill(not c.tests.ok, false)) == 1 and fill(not c.tests[\"{fault}\"].ok, false)"
        );
        let share = share(60, &setup, "check(y ~ x + u + s, order=row())", &alone);
        assert!(share > 0.85, "{response}: {share}");
    }
}

#[test]
fn correct_models_of_counted_rows_seldom_fail() {
    let setup = format!(
        "{}\nderive x = round(x), y = round(x + g + 2 * e, 1)
         counted = summarize(k = n(), by=[x, g, y])",
        columns(300)
    );
    let call = "check(ols(y ~ x + C(g), freq=k, data=counted))";
    let share = share(500, &setup, call, "not c.ok");
    assert!(share < MOST_FALSE_ALARMS, "{share}");
}

#[test]
fn correct_models_seldom_fail() {
    let normal = "derive y = x + s + e";
    for (rows, response, model) in [
        (10, normal, "y ~ x + s"),
        (12, normal, "y ~ x + z + u + s + C(g)"),
        (100, normal, "y ~ x + s + C(floor(u^4 / 20))"),
        (100, "derive y = s + e / u", "ols(y ~ x + s, weights=u^2)"),
        (400, &events("x / 2 - 3"), "logit(y ~ x + s)"),
        (200, &events("x"), "logit(y ~ x + z, weights=5 * s)"),
        (80, &counts("exp(x / 3 - 1)"), "poisson(y ~ x + s)"),
    ] {
        let setup = format!("{}\n{response}", columns(rows));
        let share = share(
            500,
            &setup,
            &format!("check({model}, order=row())"),
            "not c.ok",
        );
        assert!(share < MOST_FALSE_ALARMS, "{model} on {rows} rows: {share}");
    }
}

/// R: MASS::Animals, of Rousseeuw and Leroy (1987).
const ANIMALS: &str = "use table(
    body=[1.35, 465, 36.33, 27.66, 1.04, 11700, 2547, 187.1, 521, 10, 3.3, 529, 207, 62, 6654, 9400,
          6.8, 35, 0.12, 0.023, 2.5, 55.5, 100, 52.16, 0.28, 87000, 0.122, 192],
    brain=[8.1, 423, 119.5, 115, 5.5, 50, 4603, 419, 655, 115, 25.6, 680, 406, 1320, 5712, 70, 179,
           56, 1, 0.4, 12.1, 175, 157, 440, 1.9, 154.5, 3, 180])";

#[test]
fn a_long_tailed_predictor_gets_its_logarithm() {
    let both = ["log(brain) ~ . - body + log(body)"];
    assert_mended(ANIMALS, "brain ~ body", "linearity", &both);
    let mut desk = Desk::after(ANIMALS);
    assert_eq!(failed(&mut desk, "check(log(brain) ~ body)"), ["influence"]);
    let words = ["row 26 decides the slope of body", "- body + log(body)"];
    assert_mentions(&desk.words("found"), &words);
}

#[test]
fn the_outlier_is_that_of_the_model_as_fitted() {
    let mut desk = Desk::after(&format!("{ANIMALS}\nm = brain ~ body"));
    let largest = "max(influence(m).student_resid)";
    desk.agree("check(m).tests[\"influence\"].statistic", largest, 1e-9);
    assert_mentions(&desk.words("check m"), &["5.75 in row 15", "the curve"]);
    let setup = format!(
        "{}\nderive y = z^2 + e / 4 + 6 * (row() == 7)",
        columns(200)
    );
    let report = Desk::after(&setup).words("check y ~ z");
    assert_mentions(&report, &["row 7 distorts", "figures are of the fit with"]);
}

#[test]
fn outliers_among_irregular_residuals_are_named_and_do_not_pass() {
    let mut desk = Desk::after(
        "use table(x=seq(1, 200))
         derive y = x + sin(7 * x) + 9 * (x == 50) + 8 * (x == 90) + 6 * (x % 60 == 0)",
    );
    assert_mentions(
        &desk.words("c = check y ~ x; c"),
        &["in row 50", "in row 90"],
    );
    assert_eq!(desk.json("c.tests[\"influence\"].ok"), "null");
}

#[test]
fn an_empty_cell_is_named_and_no_term_is_dropped_from_under_its_interaction() {
    let table = format!("{}\nderive b = u > 3, y = x + e", columns(200));
    let setup = format!("{table}\nfilter g != 2 or u <= 3");
    let words = ["C(g):b has an empty cell", "C(g) = 2 and b = true"];
    assert_mended(&setup, "y ~ C(g) * b", "collinearity", &words);
    let setup = format!("{table}, twin = x + normal() / 20");
    assert_mended(&setup, "y ~ x * z + twin", "collinearity", &["- twin"]);
}

#[test]
fn what_was_not_tested_is_not_said_to_pass() {
    let mut desk = Desk::after(&columns(40));
    let report = desk.words("m = logit(I(x > 0) ~ x); check m");
    assert_mentions(&report, &["No test could be run. Separation"]);
    assert_eq!(desk.json("check(m).ok"), "null");
    assert_omits(&desk.words("influence m"), &["The 0 of", "leverage"]);
    let report = desk.words("check logit(I(e > 0 or g == 1) ~ x + C(g))");
    assert_mentions(&report, &["Separation: the outcome of 10 rows"]);
    assert_omits(&desk.words("check e ~ 1"), &["inflation"]);
    assert_fits_screen(&desk.text("check ols(e ~ x, weights=u)"));
}

#[test]
fn a_season_that_grows_with_the_trend_is_mended_by_a_logarithm() {
    let mut desk = Desk::after(
        "use table(t=seq(1, 144))
         derive y = exp(t / 100 + sin(t * 0.5236) / 6 + normal() / 15)",
    );
    for model in [
        "y ~ t + I(t^2)",
        "ols(y ~ t + I(t^2), se=hac, lags=36, order=t)",
    ] {
        let report = desk.words(&format!("check({model}, order=t)"));
        assert_mentions(&report, &["where t is high", "log(y) ~ ."]);
    }
}

#[test]
fn correlated_errors_seldom_pass_for_unequal_variance() {
    for errors in [
        "e + lag(e) + lag(e, 2) + lag(e, 3)",
        "e + lag(e, 12) + lag(e, 24)",
    ] {
        let setup = format!("{}\nderive t = row(), y = x + {errors}", columns(150));
        let fails = "fill(not c.tests[\"variance\"].ok, false)";
        let share = share(200, &setup, "check(y ~ x + t, order=t)", fails);
        assert!(share < MOST_FALSE_ALARMS, "{errors}: {share}");
    }
}

#[test]
fn nothing_waits_on_a_fault_that_the_errors_allow_for() {
    let setup = format!("{}\nderive y = x + e * u^3", columns(400));
    let report = Desk::after(&setup).words("check ols(y ~ x + u, se=hc3)");
    assert_mentions(&report, &["the unequal variance can bring about"]);
    assert_omits(&report, &["judged yet"]);
}

#[test]
fn influence_tells_the_leading_rows_from_those_that_are_only_marked() {
    let mut desk = Desk::after(
        "use table(k=seq(1, 31))
         derive x = ifelse(k == 31, 60, k), y = x + (k < 31) * ((k % 4 < 2) - 0.5) * (-1)^(k > 15)",
    );
    let words = desk.words("influence y ~ x");
    assert_mentions(&words, &["The 5 of 31 rows", "then 1 marked row"]);
}
