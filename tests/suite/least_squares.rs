//! Least squares: its accuracy, and what it says of awkward designs.

use crate::support::{Desk, assert_close, assert_mentions, seeded};
use proptest::prelude::*;
use rgs::numeric::solve::Rung;

/// A few operations on a few rows.
const ROUNDING: f64 = 1e-12;

/// Two routes to the same fit round differently, and these designs cost up to six digits.
const SAME_FIT: f64 = 1e-9;

/// Shifting and rescaling round the data themselves, before any fit.
const SAME_FIT_IN_OTHER_UNITS: f64 = 1e-8;

/// Numbers `a` and `b` (with gaps), factors `g` (of 12 levels) and `h`, and weights `w`.
fn simulated(seed: u64, rows: usize) -> Desk {
    Desk::after(&format!(
        "seed {seed}
         use table(a=normal({rows}), b=uniform({rows}), g=text(floor(uniform({rows}, max=12))), \
                   h=uniform({rows}) > 0.5)
         derive g = replace(g, \"\", \"_\"), w = 1 + b, y = a + a * b + h + normal(), \
                b = ifelse(row() % 17 == 0, NA, b)"
    ))
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_fit_does_not_depend_on_row_order_or_units(
        seed in 0..1000u64,
        rows in 150..9000usize,
        power in -30..30i32,
    ) {
        let mut desk = simulated(seed, rows);
        let statistics = "m = ols y ~ a * b + poly(a, 2):b + g * h, weights=w; \
                          [m.coef.t[seq(2, nrow(m.coef))], m.r2, m.f, m.cond_scaled]";
        let before = desk.numbers(statistics);
        let rescale = format!("derive a = a * 1e{power}, y = (y + 5) / 1e{power}, w = w * 7");
        for change in ["sample", &rescale] {
            desk.text(change);
            assert_close(&desk.numbers(statistics), &before, SAME_FIT_IN_OTHER_UNITS, change);
        }
    }
}

#[test]
fn ordinary_fits_stay_on_the_first_rung() {
    let mut desk = simulated(1, 20_000);
    for formula in [
        "y ~ a * b + g",
        "y ~ poly(a, 5) + g:b, weights=w",
        "y ~ I(a + 1e9)",
        "y ~ a + b + I(a - 2 * b)",
        "y ~ 0 + g + a",
    ] {
        let model = desk.model(&format!("ols {formula}"));
        let sums = model.details.sums_of_squares().unwrap();
        assert_eq!(sums.solution.rung, Rung::CrossProducts, "{formula}");
    }
}

#[test]
fn a_coded_factor_gives_what_its_dense_columns_do() {
    let mut desk = simulated(2, 3000);
    let statistics = |factor: &str| {
        format!(
            "m = ols y ~ {factor} * poly(a, 2) + {factor}:b, weights=w, se=hc3; \
             [m.r2, m.f, m.fitted, influence(m).leverage, predict(m).se]"
        )
    };
    desk.agree(&statistics("g"), &statistics("C(g, Sum)"), SAME_FIT);
}

#[test]
fn many_rows_keep_the_digits_of_a_hard_problem() {
    // Wampler's first problem, repeated until it takes many blocks.
    let mut desk =
        Desk::after("use table(x=seq(0, 20999) % 21); derive y = 1 + x + x^2 + x^3 + x^4 + x^5");
    desk.agree(
        "ols(y ~ poly(x, 5, raw=true)).coef.estimate",
        "[1, 1, 1, 1, 1, 1]",
        SAME_FIT,
    );
}

#[test]
fn dependent_columns_missing_rows_and_exact_fits_are_explained() {
    let mut desk = Desk::after(
        "use table(a=[1, 2, 3, 5, 8, 9], b=[2, 1, NA, 4, 4, 0], y=[1, 3, 2, 5, 4, 9], k=7)",
    );
    assert_mentions(
        &desk.words("y ~ a + b + I(a - b) + k"),
        &[
            "I(a - b) is left out: it is a linear combination of a and b",
            "k is left out: it is constant",
            "1 row with missing values in b (1)",
        ],
    );
    assert_eq!(
        desk.json(
            "m = y ~ a + k; [is_na(m.coef.estimate), is_na(predict(m, table(a=1, k=[7, 8])).fit)]"
        ),
        "[false,false,true,false,true]"
    );
    assert_mentions(&desk.words("I(0.1 * a + 0.3) ~ a"), &["The fit is exact"]);
    assert_mentions(&desk.words("y ~ poly(a, 5)"), &["no degrees of freedom"]);
    assert_mentions(&desk.words("y ~ 0 + a"), &["Uncentred R²"]);
    desk.agree(
        "ols(y ~ 0 + I(a / 10) + I(1 - a / 10)).r2",
        "ols(y ~ a).r2",
        ROUNDING,
    );
    assert_eq!(
        desk.json("[ols(y ~ fill(b, 0)).n, ols(y ~ lag(a) + b).n, ols(y ~ a, weights=b).n]"),
        "[6,4,4]"
    );
}

#[test]
fn what_a_term_learns_comes_from_the_fitted_rows_alone() {
    let mut desk = Desk::after("use table(x=[1, 2, 3, 6, 1000], y=[1, 4, 2, 8, NA])");
    desk.agree(
        "predict(y ~ I((x - mean(x))^2), table(x=10)).fit",
        "predict(y ~ I((x - 3)^2), table(x=10)).fit",
        ROUNDING,
    );
    desk.agree("ols(y ~ scale(x)).coef.estimate[1]", "mean(y)", ROUNDING);
}

#[test]
fn quantiles_are_right_at_ten_million_degrees_of_freedom() {
    /// `qt(0.975, 1e7 - 2)` in R, to 12 digits.
    const QUANTILE: &str = "1.95996422177";
    /// A little over the rounding of those digits.
    const TOLERANCE: f64 = 1e-10;
    let mut desk = Desk::after(
        "use table(x=[1, 2, 3, 4], y=[1, 3, 2, 5]); c = ols(y ~ x, freq=2500000).coef[\"x\"]",
    );
    desk.agree("(c.upper - c.estimate) / c.se", QUANTILE, TOLERANCE);
}

#[test]
fn durbin_watson_goes_by_the_models_order() {
    let mut desk = simulated(1, 50);
    desk.text("m = ols y ~ a, se=hac, order=a; sort a");
    desk.agree("m.durbin_watson", "ols(y ~ a).durbin_watson", SAME_FIT);
}
