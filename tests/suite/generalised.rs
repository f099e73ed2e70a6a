//! Generalised linear models: every family against R, and what goes wrong in them.

use crate::support::{Desk, Tolerance, assert_close, assert_mentions, assert_omits};

const HITTERS: &str = "load hitters\ndropna Salary";

/// From R's `glm` or `MASS::glm.nb`, with `epsilon=1e-12` or less: `coef(m)[2]`; its standard error
/// by `vcov`, `vcovHC(m, "HC3")` and `vcovCL(m, PutOuts %% 20, type="HC0")`; `m$null.deviance`;
/// `AIC(m)`; `rstandard(m)[1]`; and League's p in `car::Anova(m)`, by F where there is a dispersion.
#[rustfmt::skip]
const FROM_R: &[(&str, [f64; 8])] = &[
    (
        "Salary ~ log(Years) + League, family=gamma, link=log",
        [0.70016205, 0.072786525, 0.09109961, 0.090177516,
         187.6633, 3706.4446, -0.68364938, 0.50243678],
    ),
    (
        "Salary ~ log(Years) + League, family=gamma, link=identity",
        [234.22275, 20.311953, 23.912512, 21.553458,
         187.6633, 3710.2788, -0.52886781, 0.091798348],
    ),
    (
        "Salary ~ log(Years) + League, family=gamma, link=inverse",
        [-0.0011342848, 0.00014680071, 0.00015260524, 0.00012354282,
         187.6633, 3733.3622, -0.62129421, 0.99019799],
    ),
    (
        "Salary ~ log(Years) + League, link=log, weights=Years",
        [0.29623043, 0.081489966, 0.078729077, 0.0553716,
         3.9477973e+08, 4018.4531, -0.79507852, 0.72991877],
    ),
    (
        "I(HmRun > 10) ~ log(Years) + League, family=binomial, link=probit",
        [0.19656878, 0.10440562, 0.10525273, 0.08902443,
         361.39119, 356.07362, -1.056281, 0.0062060971],
    ),
    (
        "I(HmRun > 10) ~ log(Years) + League, family=binomial, link=cloglog",
        [0.25233387, 0.12923657, 0.12997154, 0.11315049,
         361.39119, 355.80365, -1.0528173, 0.0056033979],
    ),
    (
        "HmRun ~ log(Years) + League, trials=AtBat, link=logit",
        [0.086223598, 0.025677196, 0.055673819, 0.045408791,
         1247.4197, 2218.6226, -0.55146353, 4.3399639e-10],
    ),
    (
        "HmRun ~ log(Years) + League, trials=AtBat, link=log",
        [0.083803819, 0.02494865, 0.054118525, 0.04416606,
         1247.4197, 2218.6303, -0.55107297, 4.416983e-10],
    ),
    (
        "HmRun ~ log(Years) + League, trials=AtBat, link=identity",
        [0.0023277972, 0.0006887832, 0.0014621882, 0.0011380195,
         1247.4197, 2218.2987, -0.56482801, 2.4096928e-10],
    ),
    (
        "HmRun ~ log(Years) + League, family=poisson, link=identity",
        [1.3859493, 0.26291109, 0.64882515, 0.53277796,
         1764.5621, 2682.2619, -1.2495397, 1.3541928e-20],
    ),
    (
        "HmRun ~ log(Years) + League + offset(log(AtBat)), family=negbin",
        [0.098547022, 0.055408909, 0.052188886, 0.036404054,
         305.21273, 1711.6212, -0.30357557, 0.013737586],
    ),
];

#[test]
fn every_family_agrees_with_r() {
    let mut desk = Desk::after(HITTERS);
    for (call, expected) in FROM_R {
        let got = desk.numbers(&format!(
            "m = glm {call}
             robust = update m, se=hc3
             clustered = update m, cluster=PutOuts % 20
             [m.coef.estimate[2], m.coef.se[2], robust.coef.se[2], clustered.coef.se[2], \
              m.null_deviance, m.aic, influence(m).std_resid[1], anova(m).p[2]]"
        ));
        assert_close(&got, expected, 2e-6, call);
    }
}

#[test]
fn theta_and_its_nested_test_agree_with_r() {
    // m = glm.nb(…); c(m$theta, m$SE.theta, anova(update(m, . ~ . - League), m)[2, 8])
    let got = Desk::after(HITTERS).numbers(
        "m = glm HmRun ~ log(Years) + League + offset(log(AtBat)), family=negbin
         [m.theta, m.theta_se, anova(update(m, ~ . - League), m).p[2]]",
    );
    assert_close(
        &got,
        &[2.89431361e+00, 3.40467128e-01, 1.44518717e-02],
        1e-4,
        "theta",
    );
}

const DOSES: &str = "grouped = table(x=[1, 2, 3, 4, 5], s=[1, 2, 0, 6, 7], n=[8, 9, 0, 10, 8])
    long = table(x=[1, 2, 4, 5, 1, 2, 4, 5], y=[1, 1, 1, 1, 0, 0, 0, 0], f=[1, 2, 6, 7, 7, 7, 4, 1])
    use grouped
    m = logit s ~ x, trials=n";

#[test]
fn trials_give_the_fit_and_the_scores_of_one_row_for_each() {
    let mut desk = Desk::after(DOSES);
    desk.text("each = logit y ~ x, freq=f, data=long");
    for question in [
        "M.coef.estimate",
        "M.coef.se",
        "score(M).log_loss",
        "score(M).auc",
    ] {
        desk.agree(
            &question.replace('M', "m"),
            &question.replace('M', "each"),
            1e-9,
        );
    }
    assert_eq!(desk.number("m.n"), 4.0);
}

#[test]
fn trials_are_saved_and_are_refused_where_they_mean_nothing() {
    let mut desk = Desk::after(DOSES);
    desk.text("save m, \"m.rgsm\"\nback = load \"m.rgsm\"");
    desk.agree("score(back, grouped).log_loss", "score(m).log_loss", 1e-12);
    desk.agree("update(back, data=grouped).aic", "m.aic", 1e-12);
    for receiver in ["ols m", "poisson m", "tree m", "glm m, family=gamma"] {
        assert_mentions(&desk.refusal(receiver), &["trials=n", "binomial"]);
    }
    assert_mentions(
        &desk.refusal("logit n ~ x, trials=s"),
        &["row 1", "more successes"],
    );
    assert_mentions(&desk.refusal("logit I(s / 3) ~ x, trials=n"), &["row 1"]);
    assert_mentions(
        &desk.refusal("logit s ~ x, trials=n - 9"),
        &["counts", "row 1"],
    );
}

#[test]
fn a_quasi_likelihood_has_no_aic() {
    let mut desk = Desk::after(DOSES);
    desk.text("q = update m, se=quasi");
    desk.agree("q.coef.se", "m.coef.se * sqrt(m.dispersion)", 1e-12);
    assert!(
        desk.numbers("[q.aic, q.bic, q.loglik]")
            .iter()
            .all(|it| it.is_nan())
    );
    assert_omits(&desk.words("q"), &["Log-likelihood"]);
    assert_mentions(&desk.words("compare m, q"), &["no AIC"]);
}

const WITH_A_GROUP_OF_ZEROS: &str = "use table(g=[\"a\", \"a\", \"a\", \"a\", \"b\", \"b\", \"b\"], \
    y=[1, 0, 1, 1, 0, 0, 0], k=[9, 0, 1, 14, 0, 0, 0])";

#[test]
fn separation_is_found_under_every_link_that_allows_it() {
    let mut desk = Desk::after(WITH_A_GROUP_OF_ZEROS);
    let binomial =
        ["probit", "cloglog", "log"].map(|link| format!("y ~ g, family=binomial, link={link}"));
    let counts = ["family=negbin", "family=poisson, link=inverse"].map(|it| format!("k ~ g, {it}"));
    for (calls, mean) in [(&binomial[..], 0.75), (&counts[..], 6.0)] {
        for call in calls {
            assert_mentions(
                &desk.words(&format!("glm {call}")),
                &["Separation", "3 rows"],
            );
            let fitted = desk.numbers("predict(table(g=[\"a\", \"b\"])).fit");
            assert_close(&fitted, &[mean, f64::NAN], 1e-8, call);
        }
    }
}

#[test]
fn a_maximum_on_the_edge_is_reached_and_named() {
    let mut desk = Desk::after(WITH_A_GROUP_OF_ZEROS);
    assert_mentions(
        &desk.words("glm k ~ g, family=poisson, link=identity"),
        &["On the edge", "3 rows"],
    );
    // The line must pass through zero at x = 0, so its slope is Σy / Σx.
    let estimates = desk.numbers(
        "use table(x=[0, 1, 2, 3, 4], k=[0, 0, 0, 4, 16])
         glm(k ~ x, family=poisson, link=identity).coef.estimate",
    );
    let tolerance = Tolerance::relative(1e-7).with_floor(1e-7);
    assert_close(&estimates, &[0.0, 2.0], tolerance, "the line");
}

#[test]
fn a_mean_that_runs_off_is_not_called_converged() {
    let mut desk = Desk::after(WITH_A_GROUP_OF_ZEROS);
    assert_mentions(
        &desk.words("glm k ~ g, link=log"),
        &["did not converge", "link=identity"],
    );
}

#[test]
fn counts_that_are_not_overdispersed_have_an_infinite_theta() {
    let mut desk = Desk::after("use table(x=[1, 2, 3, 4, 5, 6], k=[2, 3, 3, 4, 5, 5])");
    assert_eq!(
        desk.number("m = glm k ~ x, family=negbin\nm.theta"),
        f64::INFINITY
    );
    desk.agree("m.coef.se", "poisson(m).coef.se", 1e-8);
}

#[test]
fn tests_do_not_depend_on_the_units_of_an_amount() {
    let mut desk = Desk::after(HITTERS);
    for options in [
        "family=gamma, link=identity",
        "family=gamma, link=inverse",
        "link=log",
    ] {
        let p = |factor: &str| format!("glm(I(Salary * {factor}) ~ Hits, {options}).coef.p[2]");
        desk.agree(&p("1e-12"), &p("1e12"), 1e-5);
    }
}

#[test]
fn the_models_units_are_those_of_its_link() {
    let mut desk = Desk::after(HITTERS);
    desk.text("m = glm Salary ~ Hits, family=gamma, link=inverse\nnew = table(Hits=[50, 150])");
    desk.agree(
        "predict(m, new, units=model).fit",
        "1 / predict(m, new).fit",
        1e-12,
    );
    desk.agree(
        "predict(m, new, units=model).conf_upper",
        "1 / predict(m, new).conf_lower",
        1e-12,
    );
    desk.agree("effects(m, units=model).se", "m.coef.se[2]", 1e-9);
    assert_mentions(&desk.refusal("cv m, units=model"), &["inverse scale"]);
}

#[test]
fn each_link_is_told_in_its_own_words() {
    let mut desk = Desk::after(HITTERS);
    let cases = [
        (
            "I(HmRun > 10) ~ Years, family=binomial, link=cloglog",
            "hazard ratio",
        ),
        ("HmRun ~ Years, trials=AtBat, link=log", "risk ratio"),
        ("HmRun ~ Years, family=negbin", "rate ratio"),
        ("Salary ~ Years, family=gamma", "mean ratio"),
        (
            "I(HmRun > 10) ~ Years, family=binomial, link=probit",
            "percentage points",
        ),
    ];
    for (call, words) in cases {
        let explanation = desk.words(&format!("m = glm {call}\nexplain m"));
        assert_mentions(&explanation, &[words]);
        assert_omits(&explanation, &["odds"]);
    }
    assert_mentions(&desk.refusal("compare m, exp=true"), &["no model here"]);
}

#[test]
fn check_finds_overdispersed_trials_and_a_wild_one() {
    let mut desk = Desk::after(HITTERS);
    let report = desk.words("m = logit HmRun ~ League, trials=AtBat\ncheck m");
    assert_mentions(&report, &["overdispersed", "se=quasi"]);
    let report = desk.words(
        "seed 2
         use table(x=uniform(60))
         derive s = round(80 + 40 * x + normal(sd=7)) + 60 * (row() == 9)
         m = logit s ~ x, trials=200
         check m",
    );
    assert_mentions(&report, &["row 9"]);
}

#[test]
fn a_large_fit_that_starts_from_a_pilot_solves_the_score_equations() {
    let mut desk = Desk::after(
        "seed 3
         use table(x=normal(70000))
         derive y = uniform() < 1 / (1 + exp(-x))
         m = logit y ~ x",
    );
    let scores = desk.numbers("[sum(m.resid), sum(m.resid * x)]");
    assert!(scores.iter().all(|score| score.abs() < 1e-7), "{scores:?}");
}

#[test]
fn the_dot_leaves_out_the_trials() {
    let mut desk = Desk::after("use table(k=[1, 4, 4, 8], total=[9, 12, 8, 10], x=[1, 2, 3, 4])");
    let [dot, named] = [".", "x"].map(|it| format!("logit(k ~ {it}, trials=total).coef.estimate"));
    desk.agree(&dot, &named, 1e-12);
    let refusal = desk.refusal("glm k ~ x, family=quasipoisson");
    assert_mentions(&refusal, &["family=poisson, se=quasi"]);
}
