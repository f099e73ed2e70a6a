//! `quantreg` beside R's quantreg, and `pls` beside R's pls.

use crate::support::{Desk, assert_close, assert_fits_screen, assert_mentions, assert_omits};

/// Enough rows for a band, and enough levels for a coded factor. R makes the same with `%%`.
const MANY_ROWS: &str = "use table(i=seq(1, 9000))
    derive x = (i * sqrt(2)) % 1, g = floor(40 * ((i * sqrt(5)) % 1)^2)
    derive y = x + g / 10 - (1 + x) * log((i * i * sqrt(3) / 7) % 1)";

/// The values are those of `summary(rq(…), se="nid")` for the same call.
#[track_caller]
fn assert_as_rq(desk: &mut Desk, call: &str, estimates: &[f64], errors: &[f64]) {
    let got = desk.numbers(&format!("m = quantreg {call}; m.coef.estimate"));
    assert_close(&got, estimates, 1e-9, call);
    // R takes 1.5e-8 off each distance between the two fits, whatever the units.
    assert_close(&desk.numbers("m.coef.se"), errors, 1e-5, call);
}

#[test]
fn estimates_and_errors_are_those_of_rq() {
    assert_as_rq(
        &mut Desk::after("load credit"),
        "Balance ~ Income + Rating + Student, tau=0.8, weights=Age",
        &[-427.840287386, -6.86332765214, 3.69341352672, 414.164453714],
        &[24.3089949705, 0.350456279148, 0.0809586769296, 23.785830554],
    );
    let mut desk = Desk::after("load auto");
    assert_as_rq(
        &mut desk,
        "log(mpg) ~ 0 + weight + acceleration",
        &[8.04939031249e-5, 0.181910441103],
        &[2.23835760697e-5, 0.00519169415022],
    );
    assert_as_rq(
        &mut desk,
        "mpg ~ weight + year, tau=0.1",
        &[-4.1464868256, -0.00595984943538, 0.543601003764],
        &[5.94428892992, 0.000299713739285, 0.0762309531817],
    );
    // m$rho / 392, and 1 - m$rho / rq(mpg ~ 1, tau=0.1)$rho.
    let figures = desk.numbers("[score(m).check_loss, m.pseudo_r2]");
    assert_close(&figures, &[0.534924605664, 0.509243481042], 1e-9, "fit");
}

#[test]
fn many_rows_and_many_levels_are_as_in_rq() {
    let mut desk = Desk::after(MANY_ROWS);
    assert_as_rq(
        &mut desk,
        "y ~ x, tau=0.737",
        &[3.22261791533, 2.23707736443],
        &[0.0527569360383, 0.1047083010652],
    );
    let got = desk.numbers("m = quantreg y ~ x + C(g), tau=0.737; m.coef.estimate[[1, 2, 41]]");
    assert_close(
        &got,
        &[1.29280007285, 2.45801322693, 3.9819605504],
        1e-9,
        "estimates",
    );
    let errors = [0.0723651417544, 0.0790747221291, 0.1501746066424];
    assert_close(
        &desk.numbers("m.coef.se[[1, 2, 41]]"),
        &errors,
        1e-5,
        "errors",
    );
}

#[test]
fn the_size_of_an_outlier_changes_nothing() {
    let mut desk = Desk::after(MANY_ROWS);
    let fit = |size| format!("quantreg(I(y + {size} * (i == 77)) ~ x).coef");
    for column in ["estimate", "se"] {
        let [small, large] = ["100", "1e18"].map(|size| format!("{}.{column}", fit(size)));
        desk.agree(&small, &large, 1e-9);
    }
}

#[test]
fn of_equal_solutions_it_takes_the_lowest_and_says_so() {
    let mut desk = Desk::after("");
    let summary = desk.words("m = quantreg y ~ 1, data=table(y=[4, 1, 2, 8]); m");
    assert_mentions(&summary, &["not unique", "Intercept"]);
    assert_close(&desk.numbers("m.coef.estimate"), &[2.0], 1e-14, "median");
    let tied = desk.words("quantreg y ~ 1, data=table(y=[2, 1, 2, 8])");
    assert_omits(&tied, &["not unique"]);
}

#[test]
fn a_level_whose_quantiles_all_tie_has_no_standard_error() {
    let mut desk = Desk::after("load auto; m = quantreg cylinders ~ C(origin)");
    let errors = desk.numbers("m.coef.se");
    assert!(errors[0] > 0.0 && errors[1].is_nan() && errors[2].is_nan());
    assert_mentions(&desk.words("m"), &["No standard error for", "has ties"]);
    assert!(
        desk.number("quantreg(mpg ~ 1, data=head(1)).coef.se[1]")
            .is_nan()
    );
}

/// Four copies of each row halve the plain errors, and add nothing to their cluster.
#[test]
fn clustered_errors_see_through_copies() {
    let mut desk = Desk::after(MANY_ROWS);
    let plain = "quantreg(y ~ x, freq=4 + 0 * i).coef.se";
    let clustered = "quantreg(y ~ x, freq=4 + 0 * i, cluster=i).coef.se";
    desk.agree(&format!("2 * {plain}"), clustered, 0.02);
}

#[test]
fn every_question_speaks_of_the_quantile() {
    let mut desk = Desk::after("load credit; m = quantreg log(Rating) ~ Income + Student, tau=0.9");
    for question in [
        "explain m",
        "effects m",
        "means m, by=Student",
        "predict m, head(1)",
    ] {
        let answer = desk.words(question);
        assert_mentions(&answer, &["0.9 quantile"]);
        assert_omits(&answer, &["median", "geometric", "on average"]);
    }
    assert_mentions(&desk.refusal("select m"), &["0.9 quantile"]);
    assert_eq!(desk.number("quantreg(m, weights=Age).tau"), 0.9);
}

#[test]
fn models_of_one_quantile_are_ranked_by_its_loss() {
    let mut desk = Desk::after("load auto; m = quantreg mpg ~ weight, tau=0.9");
    let ranking = "compare(m, update(m, ~ . + year), folds=10)";
    assert_eq!(
        desk.strings(&format!("{ranking}.model"))[2],
        "the 0.9 quantile alone"
    );
    desk.agree(
        &format!("{ranking}.check_loss[2]"),
        "cv(m).check_loss",
        1e-12,
    );
    assert_mentions(
        &desk.words("compare m, ols(m), folds=3"),
        &["favours a model of the mean"],
    );
    let tuning = desk.refusal("tune quantreg(mpg ~ weight), tau=[0.1, 0.5]");
    assert_mentions(&tuning, &["cannot be tuned"]);
}

#[test]
fn several_quantiles_are_each_the_single_fit() {
    let mut desk = Desk::after(
        "load auto; q = quantreg mpg ~ weight, tau=seq(0.1, 0.9, 0.1); m = quantreg mpg ~ weight, tau=0.3",
    );
    desk.agree("q.coef.estimate[[5, 6]]", "m.coef.estimate", 0.0);
    desk.agree("q.coef.lower[[5, 6]]", "m.coef.lower", 0.0);
    desk.agree("predict(q).q30", "m.fitted", 1e-14);
    assert_mentions(
        &desk.words("predict q, table(weight=20000)"),
        &["out of order in 1 row"],
    );
    assert_mentions(
        &desk.words("plot q"),
        &["Intercept", "weight", "least squares"],
    );
    assert_mentions(&desk.refusal("cv q"), &["single tau="]);
    assert_fits_screen(&desk.text("q"));
}

/// `predict(plsr(…, scale=TRUE), credit[1:3, ], ncomp=k)`.
#[test]
fn partial_least_squares_is_that_of_plsr() {
    let mut desk =
        Desk::after("load credit; m = Balance ~ Income + Limit + Rating + Age + Student");
    let expected = [
        [284.119811173, 1061.07437476, 962.315402757],
        [414.424741744, 1162.78688786, 706.29682003],
        [434.115199492, 917.019805923, 633.110966887],
    ];
    for (count, expected) in (1..).zip(expected) {
        let fitted = desk.numbers(&format!("pls(m, components={count}).fitted[[1, 2, 3]]"));
        assert_close(&fitted, &expected, 1e-9, "fitted");
    }
    // cumsum(explvar(…)).
    assert_mentions(&desk.words("pls m, components=3"), &["Variance kept 80.7%"]);
    desk.agree(
        "pls(m, components=5).coef.estimate",
        "m.coef.estimate",
        1e-9,
    );
    desk.agree("pls(m).path.mse[2]", "cv(pls(m, components=2)).mse", 1e-9);
}

#[test]
fn one_component_exhausts_orthogonal_columns() {
    let mut desk = Desk::after("use table(a=[1, 1, -1, -1], b=[1, -1, 1, -1], y=[5, 2, 1, 0])");
    for count in [1, 2] {
        let estimates = desk.numbers(&format!("pls(y ~ a + b, components={count}).coef.estimate"));
        assert_close(&estimates, &[2.0, 1.5, 1.0], 1e-13, "estimates");
    }
}

/// Whether the level is one row or tied rows, and whether or not it is the baseline.
#[test]
fn a_level_with_no_density_has_no_error_and_spoils_no_other() {
    let mut desk = Desk::after(
        "use table(y=[2.1, 0.3, 5.2, 3.7, 9.4, 4.6, 7.9, 12.5, 6.1, 15.8, 8.3, 7, 7, 7],
                   g=[1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2])",
    );
    for (rows, spread) in [(12, 15.8 - 0.3), (14, 12.5 - 2.1)] {
        desk.text(&format!("part = head {rows}"));
        let [usual, lone] = desk.array("quantreg(y ~ C(g), data=part).coef.se");
        // The fits at tau ± h are order statistics of the first level's 11 rows, `spread` apart.
        let bandwidth =
            (1.959964_f64.powi(2) * 1.5 / std::f64::consts::TAU / f64::from(rows)).cbrt();
        let expected = 0.5 / 11_f64.sqrt() * spread / (2.0 * bandwidth);
        assert!((usual / expected - 1.0).abs() < 1e-6, "{usual} {expected}");
        assert!(lone.is_nan());

        desk.text("q = quantreg y ~ C(-g), data=part");
        assert!(desk.numbers("q.coef.se").iter().all(|se| se.is_nan()));
        assert_mentions(&desk.words("q"), &["No standard error for"]);
    }
}
