//! Least squares on scanned tables.

use super::Trio;
use crate::support::assert_mentions;

/// Sorted, so that no part has every level, or the means of the whole.
const CREDIT: &str = "load credit
sort Ethnicity, Rating
derive w = 1 + Cards / 3, f = Cards % 3, g = Education % 5, h = Age % 40
derive gappy = ifelse(Age % 11 == 0, NA, Income), late = ifelse(row() > 390, NA, Age)";

#[test]
fn every_kind_of_term_gives_the_loaded_summary() {
    let mut trio = Trio::of(CREDIT);
    for formula in [
        "Balance ~ Income + Rating * Student + Ethnicity",
        "Balance ~ 0 + Income + Age",
        "Balance ~ 0 + Ethnicity + Income",
        "Balance ~ 1",
        "log(Limit) ~ poly(Income, 4) + poly(Age, Cards, degree=2) + offset(log(Rating))",
        "Balance ~ poly(Income, 2, raw=true) + C(Education, Sum) + C(Ethnicity, ref=\"Asian\")",
        "Balance ~ bs(Income, df=5) + ns(Age, df=3) + bs(Rating, knots=quantile(Rating, [0.3]))",
        "Balance ~ scale(Income) + center(log(Age)) + poly(standardize(Rating), 2)",
        "scale(Balance) ~ I(Income / max(Income)) + I(Age > median(Age)) + I(Cards * n())",
        "Balance ~ cut(Age, 4) + cut(Income, [0, 50, 200]) + lump(text(Cards), 3)",
        "Balance ~ I(factor(Education) > \"9\") + I(Ethnicity in [\"Asian\"]) + paste(Gender, Married)",
        "Balance ~ late + gappy + fill(late, mean(late)):Cards",
        "Balance ~ Income + I(2 * Income) + Age",
        "I(1 + 2 * Age) ~ Age",
    ] {
        trio.run(&format!("m = {formula}"));
        trio.agree_within("m.coef.estimate", super::ROUNDING.with_floor(1e-9));
        trio.agree("[m.n, m.dropped, m.r2, m.rse, m.aic, m.cond_scaled, m.durbin_watson]");
        trio.agree_within(
            "[m.skew, m.kurtosis, m.f]",
            super::ROUNDING.with_floor(1e-9),
        );
        trio.show_alike("m.notes; m.coef.term");
    }
    trio.show_alike("Balance ~ late + gappy + Ethnicity");
}

#[test]
fn weights_and_robust_errors_are_the_loaded_ones() {
    let mut trio = Trio::of(CREDIT);
    for terms in [
        "gappy + Student + poly(Age, 2)",
        "Income + C(Education)",
        "Income + C(Cards) + C(g)",
    ] {
        for options in [
            "weights=w / mean(w)",
            "freq=f, weights=Cards - 1",
            "se=hc0",
            "se=hc1, freq=f",
            "se=hc2, weights=w",
            "se=hc3",
            "cluster=h, weights=w, freq=f",
            "cluster=g",
            "cluster=Education",
            "cluster=cut(Age, 9)",
            "cluster=[h, Ethnicity]",
        ] {
            trio.run(&format!("m = ols Balance ~ {terms}, {options}"));
            trio.agree_within("[m.coef.estimate, m.coef.se, m.n, m.f, m.loglik]", 1e-7);
            trio.show_alike("m.notes");
        }
    }
}

#[test]
fn a_group_that_is_fitted_exactly_has_the_errors_that_it_has_when_loaded() {
    let mut trio = Trio::of(
        "use table(i = seq(1, 40))
         derive g = ifelse(i % 13 == 0, \"few\", ifelse(i % 2 == 0, \"flat\", \"rest\"))
         derive y = ifelse(g == \"rest\", i^2 % 7, ifelse(g == \"few\", 3, 0))",
    );
    trio.run("m = ols y ~ 0 + g, se=hc1");
    trio.agree("m.coef.se");
    trio.show_alike("m.notes");
}

#[test]
fn a_fit_takes_no_more_passes_than_it_needs() {
    // A very small problem goes straight to the ladder's last rung.
    let mut trio = Trio::of("load credit\nsample 8000, replace=true\nderive h = Age % 40");
    for (script, passes) in [
        ("m = Balance ~ Income + log(Age)", 1),
        ("m", 1),
        ("m; m.coef; m.durbin_watson", 0),
        ("n = update(m, se=hc3)", 1),
        (
            "m = Balance ~ poly(Age, 3) + scale(Income) + bs(Rating, df=4) + Ethnicity",
            2,
        ),
        ("m = ols Balance ~ Income, cluster=h", 2),
    ] {
        assert_eq!(trio.passes(script), passes, "{script}");
    }
}

#[test]
fn an_error_names_the_file_and_its_row() {
    let mut trio = Trio::of("use table(x = seq(1, 20))\nderive y = x % 3, w = 14 - x");
    let refusal = trio.refusal("y ~ log(13 - x)");
    assert_mentions(&refusal, &["row 3 of", "3.parquet", "x is 13"]);
    assert_mentions(
        &trio.refusal("ols y ~ x, weights=w"),
        &["negative in row 5 of"],
    );
}

#[test]
fn having_no_usable_row_is_refused_as_when_loaded() {
    let mut trio = Trio::of("use table(x = seq(1, 20))\nderive y = x % 3, z = x * NA, g = \"a\"");
    for script in [
        "y ~ scale(x) + z",
        "ols y ~ x, weights=0 * x",
        "ols y ~ x, cluster=g",
        "y ~ g",
        "g ~ x",
        "y ~ poly(y, 3)",
    ] {
        assert_eq!(trio.refusal(script), trio.loaded.refusal(script));
    }
}

#[test]
fn what_needs_all_the_rows_at_once_offers_a_sample() {
    let mut trio = Trio::of(CREDIT);
    trio.run("m = Balance ~ Income");
    for script in [
        "Balance ~ lag(Income)",
        "Balance ~ rank(Income)",
        "Balance ~ I(Age in Cards)",
        "Balance ~ s(Income)",
        "Balance ~ Income | Ethnicity",
        "Balance ~ Income + (1 | Ethnicity)",
        "ols Balance ~ Income, se=hac",
        "wls Balance ~ Income, variance= ~ Income",
        "svr Balance ~ Income",
        "svr m",
        "check m",
        "m.resid",
    ] {
        assert_mentions(&trio.refusal(script), &["scanned", "sample"]);
    }
}

#[test]
fn a_list_is_never_taken_for_a_batch_of_its_length() {
    let mut trio = Trio::of("use table(x = seq(1, 20))\nderive y = x % 3");
    trio.run("v = [1, 2, 3, 4]");
    for script in ["y ~ I(x * v)", "ols y ~ x, weights=v"] {
        assert_mentions(&trio.refusal(script), &["v is a list"]);
    }
}
