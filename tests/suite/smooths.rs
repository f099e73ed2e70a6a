//! Additive models: mgcv's answers, and what is said where there is none.

use crate::support::{Desk, assert_close, assert_fits_screen, assert_mentions, assert_omits};

/// mgcv stops with its smoothing parameters good to about this.
const PEER: f64 = 2e-4;

/// In R, with `i = 1:300`: `x = (i * 0.6180339887) %% 1`, and so on.
fn desk() -> Desk {
    Desk::after(
        r#"use table(i=seq(1, 300))
           derive x = (i * 0.6180339887) % 1, z = (i * 0.4142135624) % 1 * 4, w = 1 + i % 4
           derive u = 0.002 + 0.996 * ((i * i * 0.7320508076) % 1), t = w + 3
           derive g = ifelse(i % 3 == 0, "a", ifelse(i % 3 == 1, "b", "c"))
           derive f = sin(6 * x) + 0.15 * (z - 2)^2
           derive y = f + 0.5 * qnorm(u) + (g == "b") * 2 * x^2, amount = -log(u) * exp(f)
           derive b = u < 1 / (1 + exp(0.3 - 1.5 * f)), k = floor(3 * amount)
           new = table(x=[0.25, 1.1], z=[1, 3], g=["b", "b"], t=[1, 1])"#,
    )
}

/// `gam(…, method="REML")` with `bs="cr"` in each smooth: `summary(m)$edf`, then
/// `predict(m, new, type="response")`.
const MGCV: [(&str, &[f64]); 9] = [
    (
        "y ~ g + s(x) + s(z)",
        &[6.161575, 3.077066, 1.653504, 1.690883],
    ),
    ("y ~ s(x, k=15), weights=w", &[6.421431, 1.266255, 1.545511]),
    (
        "y ~ g + s(x):g",
        &[5.314902, 5.498353, 6.026894, 1.33562, 2.668625],
    ),
    (
        "b ~ s(x) + s(z), family=binomial",
        &[4.790104, 2.27994, 0.7846009, 0.5412121],
    ),
    (
        "b ~ s(x), family=binomial, link=cloglog",
        &[4.961098, 0.7901998, 0.5168824],
    ),
    (
        "pmin(k, t) ~ s(x), trials=t",
        &[6.275681, 0.6931881, 0.4017441],
    ),
    (
        "k ~ s(x) + offset(z / 9), family=poisson",
        &[6.326512, 8.331899, 2.907252],
    ),
    (
        "amount ~ s(x) + s(z), family=gamma",
        &[4.774776, 2.550411, 3.171519, 0.8424532],
    ),
    (
        "k ~ s(x) + s(z), family=negbin",
        &[4.702168, 2.32906, 9.182786, 2.182953],
    ),
];

#[test]
fn every_family_has_the_smoothness_and_the_predictions_of_mgcv() {
    let mut desk = desk();
    for (model, expected) in MGCV {
        let mut got = desk.numbers(&format!("m = gam({model}); m.smooths.edf"));
        got.extend(desk.numbers("predict(m, new).fit"));
        assert_close(&got, expected, PEER, model);
    }
}

#[test]
fn errors_are_those_of_the_posterior_and_theta_is_by_reml() {
    let mut desk = desk();
    // predict(m, new, se.fit=TRUE)$se.fit, and logLik(m)
    let errors = desk.numbers("m = y ~ g + s(x) + s(z); predict(m, new).se");
    assert_close(&errors, &[0.107110264, 0.384839222], PEER, "se");
    assert_close(&desk.numbers("m.loglik"), &[-255.03778], PEER, "loglik");
    // m$family$getTheta(TRUE), under nb()
    let theta = desk.numbers("gam(k ~ s(x) + s(z), family=negbin).theta");
    assert_close(&theta, &[0.9820964], PEER, "theta");
    // summary(m)$s.table gives 0.1454, from a closer approximation.
    let p = desk.number("gam(b ~ s(x) + s(z), family=binomial).smooths.p[2]");
    assert!((p - 0.1454).abs() < 0.005, "{p}");
}

#[test]
fn the_test_of_a_flat_curve_keeps_its_level_and_bands_their_coverage() {
    let [rejected, covered] = Desk::after("").array(
        "r = repeat 200 {
           use table(x=uniform(100), z=uniform(100))
           derive truth = sin(5 * x), y = truth + normal(sd=0.5)
           m = y ~ s(x) + s(z)
           fits = predict(m)
           table(p=m.smooths.p[2], covered=mean(fits.conf_lower < truth and truth < fits.conf_upper))
         }
         [mean(r.p < 0.05), mean(r.covered)]",
    );
    assert!((0.01..0.11).contains(&rejected), "{rejected}");
    assert!((0.93..0.985).contains(&covered), "{covered}");
}

#[test]
fn frequencies_give_the_fit_of_the_expanded_table() {
    let mut desk = desk();
    desk.text("expanded = stack(filter(w > 1), filter(w > 2), filter(w > 3))");
    for model in [
        "y ~ s(x)",
        "amount ~ s(x), family=gamma",
        "k ~ s(x), family=negbin",
    ] {
        let answer = |rows: &str| format!("predict(gam({model}, {rows}), new).conf_upper");
        desk.agree(&answer("freq=w"), &answer("data=expanded"), 1e-6);
    }
}

#[test]
fn tables_name_a_smooth_and_not_its_columns() {
    let mut desk = desk();
    desk.text("m = y ~ g + s(x):g + s(z)");
    for question in [
        "m",
        "m.coef",
        "compare m, y ~ z",
        "equation m",
        "bootstrap m, draws=5",
    ] {
        let shown = desk.text(question);
        assert_fits_screen(&shown);
        assert_omits(&shown, &[")[1]"]);
    }
    let terms = desk.strings("m.smooths.term");
    assert_eq!(terms, ["s(z)", "s(x):g[a]", "s(x):g[b]", "s(x):g[c]"]);
    let figure = desk.text("plot m");
    assert_mentions(&figure, &["s(x):g[c]", "95% confidence band"]);
    desk.text(r#"save m, "m.rgsm"; loaded = load "m.rgsm""#);
    assert_eq!(desk.text("plot loaded"), figure);
}

#[test]
fn notes_say_when_the_knots_are_too_few_or_too_many() {
    let mut desk = desk();
    assert_omits(&desk.words("y ~ g + s(x) + s(z)"), &["knots"]);
    let stiff = desk.words("y ~ s(x, k=4)");
    assert_mentions(&stiff, &["of its 3 degrees", "try s(x, k=8)"]);
    let quick = desk.words("I(sin(40 * x) + 0.3 * qnorm(u)) ~ s(x)");
    assert_mentions(&quick, &["residuals still follow x", "try s(x, k=20)"]);
    assert_mentions(&desk.words("y ~ s(w)"), &["only 4 distinct values"]);
    assert_mentions(&desk.words("y ~ s(x):g"), &["add g to the formula"]);
    desk.agree("gam(y ~ s(x), k=5).edf", "gam(y ~ s(x, 5)).edf", 1e-12);
}

#[test]
fn a_separated_level_has_no_estimate_and_leaves_the_others_theirs() {
    let mut desk = desk();
    let summary = desk.words(r#"m = gam I(k * (g != "c")) ~ g + s(x), family=poisson; m"#);
    assert_mentions(&summary, &["Separation: the outcome of 100 rows"]);
    let [_, level_b, level_c] = desk.array("m.coef.estimate");
    assert!(level_b.is_finite() && level_c.is_nan());
}

#[test]
fn what_cannot_be_smoothed_is_refused_with_what_can() {
    let mut desk = desk();
    for (statement, words) in [
        ("ols y ~ s(x)", "ns(x, df=4)"),
        ("logit b ~ s(x)", "use gam with family=binomial"),
        (
            "lasso y ~ s(x)",
            "lasso cannot choose the smoothness of s(x)",
        ),
        ("select y ~ s(x) + z", "use gam"),
        ("ols y ~ x, variance = ~ s(x)", "ns(x, df=4)"),
        ("y ~ s(x, by=g)", "write g + s(x):g"),
        ("y ~ s(x):s(z)", "s(x):z"),
        ("y ~ s(i % 2)", "at least 3 distinct values"),
        ("y ~ s(x + 1e12 * (i == 1))", "too unevenly"),
        ("y ~ s(x, k=501)", "from 3 to 500 knots"),
        (
            "y ~ s(x, k=4):C(i % 150) + s(z):C(i % 100)",
            "the limit is 1,000",
        ),
        ("gam y ~ s(x, k=5), k=6", "no k of their own"),
        ("gam I(x > 0.5) ~ s(x), family=binomial", "separation"),
        ("anova y ~ s(x)", "the summary tests each smooth"),
    ] {
        assert_mentions(&desk.refusal(statement), &[words]);
    }
}

#[test]
fn a_function_of_ones_own_may_be_called_s() {
    let mut desk = desk();
    desk.text("function s(v) { v^2 }");
    desk.agree("ols(y ~ s(x)).r2", "ols(y ~ I(x^2)).r2", 1e-12);
}

#[test]
fn check_offers_a_smooth_that_keeps_the_family_and_the_options() {
    let mut desk = desk();
    let report = desk.words("m = logit(b ~ x + z, se=hc1); check m");
    assert_mentions(&report, &["update m, ~ . - x + s(x)"]);
    desk.agree(
        "update(m, ~ . - x + s(x)).coef.se",
        "gam(b ~ z + s(x), family=binomial, se=hc1).coef.se",
        1e-12,
    );
    let report = desk.words("load auto; m = mpg ~ horsepower; check m");
    assert_mentions(&report, &["Or: update m, ~ . - horsepower + s(horsepower)"]);
}

#[test]
fn check_crosses_a_factor_with_the_whole_curve() {
    let report = desk().words("m = y ~ s(x) + s(z) + g; check m");
    assert_mentions(&report, &["Try: update m, ~ . + s(x):g"]);
}

#[test]
fn a_smooth_takes_one_predictor() {
    let mut desk = Desk::after("use table(y=[1, 4, 4, 8], x=[9, 12, 8, 10], z=[1, 2, 3, 4])");
    let refusal = desk.refusal("gam y ~ s(x, z)");
    assert_mentions(&refusal, &["one predictor", "s(x) + s(z)"]);
}
