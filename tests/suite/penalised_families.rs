//! The penalties where the loss is a deviance.

use crate::support::{Desk, Tolerance, assert_close, assert_fits_screen, assert_mentions, seeded};
use proptest::prelude::*;

const TERMS: &str = "Income + Rating + Age + Balance";

/// glmnet's estimates are given to eight digits, and its descent crawls on these correlated columns.
const PEER: f64 = 1e-5;
/// On many rows a path is solved to about this, and only the chosen fit to rounding.
const SAME_PATH: f64 = 2e-5;
/// As a share of λ and of the number of rows.
const KKT_TOLERANCE: f64 = 1e-7;

/// R: `coef(glmnet(X, y, family, alpha, lambda, thresh=1e-20))`, with `binomial("probit")`,
/// `Gamma("log")`, and `negative.binomial` at the θ of `glm.nb`.
#[test]
fn estimates_are_glmnets() {
    let mut desk = Desk::after("load credit");
    for (call, options, expected) in [
        (
            "lasso(Student",
            ", family=binomial, lambda=2 * 400 * 0.01",
            [1.1370764, 0.051334774, -0.030211367, 0.0, 0.0083649476],
        ),
        (
            "ridge(Student",
            ", family=binomial, glmnet_lambda=0.01",
            [
                -0.85216884,
                0.019439885,
                -0.013645854,
                0.00065908073,
                0.004445987,
            ],
        ),
        (
            "enet(Student",
            ", family=binomial, glmnet_lambda=0.01, weights=Cards",
            [-0.51558542, 0.024952654, -0.016523976, 0.0, 0.0051000011],
        ),
        (
            "lasso(Student",
            ", family=binomial, link=probit, glmnet_lambda=0.01",
            [1.3906848, 0.045955974, -0.025192551, 0.0, 0.0066821813],
        ),
        (
            "lasso(Cards",
            " + offset(log(Education)), family=poisson, glmnet_lambda=0.05",
            [-1.550114, 0.0, 0.0, 0.00013443239, 5.3328748e-05],
        ),
        (
            "lasso(Cards",
            ", trials=Education + 5, glmnet_lambda=0.002",
            [
                -1.7199799,
                -0.00028343169,
                0.0,
                0.00058631378,
                8.4043668e-05,
            ],
        ),
        (
            "lasso(Limit",
            ", family=gamma, glmnet_lambda=0.02",
            [7.2727498, -6.2493551e-05, 0.0029877167, 0.0, 3.6921534e-05],
        ),
        (
            "lasso(Limit",
            ", family=negbin, glmnet_lambda=0.5",
            [7.2108541, -0.0014353411, 0.0033874493, 0.0, 0.0],
        ),
    ] {
        let got = desk.numbers(&format!("m = {call} ~ {TERMS}{options}); m.coef.estimate"));
        assert_close(&got, &expected, PEER, options);
    }
    assert_close(&desk.numbers("m.theta"), &[41.995823], PEER, "θ");
}

/// R: `cv.glmnet(X, y, family="binomial", foldid=1:400 %% 4 + 1, lambda=lambda * 4 / 3)$cvm`, since
/// glmnet divides each fold's deviance by its own n; and the first λ of its grid.
#[test]
fn the_path_has_the_held_out_deviance_and_starts_with_no_terms() {
    let mut desk = Desk::after(&format!("load credit; m = logit Student ~ {TERMS}"));
    let scores =
        desk.numbers("lasso(m, glmnet_lambda=[0.02, 0.005, 0.001], folds=row() % 4).path.deviance");
    assert_close(
        &scores,
        &[0.53546215, 0.20448686, 0.096472968],
        PEER,
        "deviance",
    );
    let start =
        desk.numbers("p = lasso(m, folds=2).path; [p.lambda[1] / 800, p.nonzero[1], p.nonzero[2]]");
    assert_close(&start, &[0.077705264, 0.0, 1.0], PEER, "the grid's start");
}

#[test]
fn folds_in_step_score_as_folds_fitted_apart() {
    let mut desk = Desk::after(
        "seed 3
         use table(a=normal(1600), b=normal(1600), g=cut(uniform(1600), 12), w=1 + uniform(1600))
         derive rare = row() <= 4, k = 1 + row() % 2, yes = a + normal() > b / 2, \
                count = floor(exp(a / 2 + normal(sd=0.5)))",
    );
    for (call, loss) in [
        (
            "lasso(yes ~ a + b + g + rare, family=binomial, weights=w",
            "log_loss * 2",
        ),
        (
            "ridge(count ~ a + b + g + offset(log(w)), family=poisson, freq=k",
            "deviance",
        ),
        ("enet(w * exp(a) ~ a + b + g, family=gamma", "deviance"),
    ] {
        for folds in ["3", "rolling"] {
            let apart = [40, 3].map(|lambda| {
                desk.number(&format!(
                    "cv({call}, lambda={lambda}), folds={folds}).{loss}"
                ))
            });
            let path = format!("{call}, lambda=[40, 3], folds={folds}).path.deviance");
            assert_close(&desk.numbers(&path), &apart, SAME_PATH, &path);
        }
    }
}

#[test]
fn a_penalty_keeps_separated_estimates_finite_and_none_leaves_them_missing() {
    let mut desk =
        Desk::after("use table(x=seq(1, 40), z=normal(40)); m = logit I(x > 20) ~ x + z");
    assert_eq!(desk.json("l = lasso m, folds=4; l.converged"), "true");
    let ends = desk.numbers("predict(l, table(x=[1, 40], z=0)).fit");
    assert!(ends[0] < 0.01 && ends[1] > 0.99, "{ends:?}");
    assert!(
        desk.number("lasso(m, lambda=0).coef[\"x\"].estimate")
            .is_nan()
    );
}

#[test]
fn with_no_penalty_it_is_the_maximum_likelihood_fit() {
    let mut desk = Desk::after("load auto");
    for options in [
        "family=gamma, link=inverse",
        "link=log",
        "family=gamma, link=identity",
    ] {
        desk.text(&format!("m = glm mpg ~ weight + year, {options}"));
        let tolerance = Tolerance::relative(1e-6);
        desk.agree(
            "ridge(m, lambda=1e-12).coef.estimate",
            "m.coef.estimate",
            tolerance,
        );
    }
}

#[test]
fn the_summary_and_the_figure_speak_of_deviance_and_a_file_keeps_the_family() {
    let mut desk = Desk::after(&format!(
        "load credit; m = lasso Student ~ {TERMS}, family=binomial, lambda=[8, 2]"
    ));
    assert_fits_screen(&desk.text("m"));
    assert_mentions(
        &desk.words("m"),
        &[
            "Minimises deviance",
            "CV deviance",
            "log-odds",
            "Student = Yes",
        ],
    );
    assert_mentions(&desk.words("plot m"), &["CV deviance"]);
    desk.text("save m, \"m.rgsm\"; back = load \"m.rgsm\"; all = head(400)");
    desk.agree("update(back, data=all).fitted", "m.fitted", 1e-12);
    assert_mentions(
        &desk.refusal("lasso Income ~ Age, family=poisson"),
        &["needs counts", "row 1"],
    );
}

/// A family, a response for it from `z`, and dμ/dη over the variance at the mean `mu`.
const FAMILIES: [(&str, &str, &str); 8] = [
    ("family=binomial", "number(z + normal() > 0)", "1"),
    (
        "family=binomial, link=cloglog",
        "number(z + normal() > 0)",
        "-log(1 - mu) / mu",
    ),
    (
        "family=binomial, link=probit",
        "number(z + normal() > 0)",
        "exp(-qnorm(mu)^2 / 2) / sqrt(2 * pi) / mu / (1 - mu)",
    ),
    (
        "family=poisson",
        "floor(exp(1 + z / 2 + normal(sd=0.5)))",
        "1",
    ),
    (
        "family=negbin",
        "floor(exp(1 + z / 2 + normal()))",
        "1 / (1 + mu / m.theta)",
    ),
    ("family=gamma", "exp(z / 2 + normal(sd=0.5))", "1 / mu"),
    (
        "family=gamma, link=inverse",
        "exp(z / 2 + normal(sd=0.5))",
        "-1",
    ),
    ("link=log", "exp(z / 2) + normal(sd=0.5)", "mu"),
];

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn fits_of_every_family_meet_their_optimality_conditions(
        seed in 0..10_000u64,
        rows in 20..70usize,
        width in 2..80usize,
        log_noise in -3..1i32,
        mix in prop::sample::select(vec![0.0, 0.3, 1.0]),
        log_lambda in -1..2i32,
    ) {
        let lambda = 10f64.powi(log_lambda);
        let mut columns: Vec<String> = (0..width).map(|index| format!("x{index}")).collect();
        let definitions: String = columns
            .iter()
            .map(|column| format!("{column} = standardize(z + 1e{log_noise} * normal()), "))
            .collect();
        columns.push("twin".into());
        let mut desk = Desk::after(&format!(
            "seed {seed}; use table(z=normal({rows})); derive {definitions} twin = x0, w = 0.5 + uniform()"
        ));
        for (family, response, ratio) in FAMILIES {
            desk.text(&format!(
                "derive y = {response}
                 m = enet y ~ {}, {family}, mix={mix}, lambda={lambda}, weights=w, standardize=false
                 derive mu = m.fitted, pull = ifelse(y == mu, 0, 2 * w * (y - mu) * ({ratio}))",
                columns.join(" + ")
            ));
            prop_assert_eq!(desk.json("m.converged"), "true", "{}", family);
            let limit = KKT_TOLERANCE * (lambda + rows as f64);
            prop_assert!(desk.number("abs(sum(pull))") <= limit, "{family}: the intercept");
            let estimates = desk.numbers("m.coef.estimate");
            for (column, &estimate) in columns.iter().zip(&estimates[1..]) {
                let pull = desk.number(&format!("sum({column} * pull)"));
                let smooth = pull - 2.0 * lambda * (1.0 - mix) * estimate;
                let violation = match estimate {
                    0.0 => smooth.abs() - lambda * mix,
                    _ => (smooth - lambda * mix * estimate.signum()).abs(),
                };
                prop_assert!(violation <= limit, "{family}, {column}: {violation}");
            }
        }
    }
}
