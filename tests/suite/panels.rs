//! Absorbed effects beside fixest, and beside the same models with dummies.

mod pitfalls;

use crate::support::{Desk, assert_close, assert_fits_screen, assert_mentions, assert_omits};
use rgs::context::Context;
use rgs::numeric::Matrix;
use rgs::numeric::absorb::Absorber;
use rgs::numeric::random::Random;

/// R makes the same with `%%`.
const UNBALANCED: &str = "use table(i=seq(1, 600))
    derive id = floor(60 * ((i * sqrt(2)) % 1)^2), firm = floor(9 * ((i * i * sqrt(3) / 7) % 1)),
        year = i % 5, x = (i * sqrt(5)) % 1, z = (i * i * sqrt(7) / 11) % 1, w = 0.5 + (i * sqrt(11)) % 1
    derive y = x + 2 * z + id / 30 + firm / 5 + year / 7 - (1 + x) * log((i * i * sqrt(13) / 3) % 1)
    derive k = floor(y * y * ((i * sqrt(17)) % 1) / 8)";

/// Twelve units in two sets of firms that no row connects. No count's group is all zero.
fn simulated(seed: usize) -> Desk {
    Desk::after(&format!(
        "seed {seed}
         use table(i=seq(0, 95))
         derive id = floor(i / 8), year = i % 4, x = normal() + i / 50, z = normal(), o = normal(sd=0.2),
             w = uniform(min=0.5, max=2), f = ceil(uniform(max=3)), c = floor(uniform(max=12))
         derive firm = ifelse(i % 8 < 2, i % 2, floor(uniform(max=2))) + 2 * (id >= 6)
         derive y = x - z + id / 3 + firm + normal(), k = floor(uniform() * exp(1 + z / 3)) + (i % 5 == 0)"
    ))
}

#[test]
fn estimates_and_errors_are_those_of_fixest() {
    let mut desk = Desk::after(UNBALANCED);
    let mut assert_as_fixest = |call: &str, estimates: [f64; 2], errors: [f64; 2]| {
        let got = desk.numbers(&format!("m = {call}; [m.coef.estimate, m.coef.se]"));
        assert_close(&got, &[estimates, errors].concat(), 1e-6, call);
    };
    // feols(y ~ x + z | id + firm + year, cluster=~id, weights=~w)
    assert_as_fixest(
        "ols y ~ x + z | id + firm + year, cluster=id, weights=w",
        [2.01912051635, 1.4849500941],
        [0.223046194106, 0.257919869097],
    );
    // feols(y ~ x + z | id + firm^year, vcov="hetero")
    assert_as_fixest(
        "ols y ~ x + z | id + firm:year, se=hc1",
        [1.98262223052, 1.42306828671],
        [0.219251315406, 0.231074635269],
    );
    // fepois(k ~ x + z | id + year, offset=~log(w), cluster=~id, ssc=ssc(K.adj=FALSE))
    assert_as_fixest(
        "poisson k ~ x + z + offset(log(w)) | id + year, cluster=id",
        [1.08568287763, 0.840519873096],
        [0.233695903965, 0.270135083089],
    );
    let got = desk.numbers("[m.deviance, m.loglik]");
    assert_close(&got, &[982.35223905, -891.432812833], 1e-9, "deviance");
    // r2(feols(y ~ x + z | id + firm + year), c("r2", "ar2", "wr2"))
    let got = desk.numbers("m = y ~ x + z | id + firm + year; [m.r2, m.adj_r2, m.within_r2]");
    assert_close(
        &got,
        &[0.408892655221, 0.326856845014, 0.198550860246],
        1e-9,
        "R²",
    );
}

#[test]
fn a_model_answers_as_the_one_with_dummies_does() {
    const EFFECTS: [[&str; 2]; 3] = [
        ["id", "C(id)"],
        ["id + firm", "C(id) + C(firm)"],
        ["id + firm + year", "C(id) + C(firm) + C(year)"],
    ];
    const OPTIONS: [&str; 6] = [
        "",
        ", weights=w, se=hc1",
        ", freq=f, se=hc3",
        ", weights=w, freq=f, cluster=c",
        ", weights=w, se=hc2",
        ", freq=f",
    ];
    const QUESTIONS: [&str; 7] = [
        "[M.coef[\"x\"].estimate, M.coef[\"z\"].se, M.df_resid, M.aic]",
        "M.fitted",
        "test(M, x == 0, z == 0).p",
        "influence(M).cooks",
        "anova(M).p[[1, 2]]",
        "predict(M, derive(x = 0)).fit",
        "effects(M, z).estimate",
    ];
    for (seed, [absorbed, dummies]) in EFFECTS.into_iter().enumerate() {
        for (turn, options) in OPTIONS.into_iter().enumerate() {
            let mut desk = simulated(10 * seed + turn);
            for model in ["ols y", "poisson k"] {
                desk.text(&format!(
                    "a = {model} ~ x + z + offset(o) | {absorbed}{options}
                     b = {model} ~ x + z + offset(o) + {dummies}{options}"
                ));
                for question in QUESTIONS {
                    desk.agree(
                        &question.replace('M', "a"),
                        &question.replace('M', "b"),
                        1e-6,
                    );
                }
            }
        }
    }
}

#[test]
fn the_rank_of_any_factors_is_that_of_their_dummies() {
    let mut random = Random::new(1);
    let context = Context::default();
    for _ in 0..300 {
        let rows = 4 + random.below(25);
        let levels: Vec<usize> = (0..=random.below(4)).map(|_| 1 + random.below(8)).collect();
        let draw = |&count: &usize| (0..rows).map(|_| random.below(count) as u32).collect();
        let factors: Vec<Vec<u32>> = levels.iter().map(draw).collect();
        let entry =
            |row: usize, column: usize| f64::from(factors[column / 8][row] as usize == column % 8);
        let dummies = Matrix::from_fn(rows, 8 * factors.len(), entry);
        let codes: Vec<&[u32]> = factors.iter().map(Vec::as_slice).collect();
        let rank = Absorber::new(&codes, None, &context)
            .unwrap()
            .rank()
            .unwrap();
        assert_eq!(
            (rank.count, rank.is_exact),
            (dummies.rank(1e-8), true),
            "{factors:?}"
        );
    }
}

/// Each worker joins one firm to the next, the worst case for alternating projections.
#[test]
fn a_long_chain_is_solved_alike_by_any_number_of_threads() {
    let workers: Vec<u32> = (0..20_000).map(|row| row / 4).collect();
    let firms: Vec<u32> = (0..20_000).map(|row| (row + 2) / 8).collect();
    let mut random = Random::new(1);
    let years: Vec<u32> = firms.iter().map(|_| random.below(5) as u32).collect();
    let column: Vec<f64> = firms
        .iter()
        .zip(&years)
        .map(|(&firm, &year)| f64::from(firm).sqrt() + f64::from(year))
        .collect();
    let residuals = |threads: usize| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        let mut columns = [column.clone()];
        pool.install(|| {
            let context = Context::default();
            let absorber = Absorber::new(&[&workers, &firms, &years], None, &context).unwrap();
            assert!(absorber.demean(&mut columns).unwrap()[0].has_converged);
        });
        columns
    };
    let alone = residuals(1);
    assert!(alone[0].iter().all(|residual| residual.abs() < 1e-8));
    assert_eq!(alone, residuals(3));
}

#[test]
fn what_the_effects_determine_is_aliased() {
    let mut desk = simulated(1);
    desk.text(
        "derive age = sqrt(id) + year / 7 + 1e4, older = x + sqrt(firm) + id / 7
         plain = y ~ x + z | id + firm + year
         m = y ~ x + age + z + older | id + firm + year",
    );
    assert_eq!(desk.strings("m.aliased"), ["age", "older"]);
    desk.agree("m.coef.se[[1, 3]]", "plain.coef.se", 1e-8);
    desk.agree("predict(m).fit", "plain.fitted", 1e-8);
    assert!(
        desk.number("predict(m, derive(age = age + 1)).fit")
            .is_nan()
    );
    let summary = desk.words("m");
    assert_mentions(
        &summary,
        &[
            "age is left out: the absorbed effects determine it",
            "determine it, with x",
        ],
    );
    assert_mentions(
        &desk.words("I(age + 2 * x) ~ x | id + year"),
        &["The fit is exact"],
    );
}

#[test]
fn singletons_are_counted_and_get_no_prediction() {
    let mut desk = simulated(8);
    desk.text("derive id = ifelse(i == 0, 99, id); m = y ~ x | id + year");
    assert_eq!(
        desk.numbers("[m.n, sum(is_na(predict(m).fit))]"),
        [95.0, 1.0]
    );
    assert_mentions(&desk.words("m"), &["1 singleton"]);
    assert_mentions(&desk.refusal("predict m, unseen=error"), &["id = 99"]);
}

#[test]
fn effects_come_with_their_connected_sets() {
    let mut desk = simulated(2);
    desk.text("m = y ~ x | id + firm; b = y ~ x + C(firm) + C(id)");
    assert_eq!(
        desk.numbers("m.effects.set[[1, 7, 13, 14, 15, 16]]"),
        [1.0, 2.0, 1.0, 1.0, 2.0, 2.0]
    );
    assert_eq!(desk.number("m.df_absorbed"), 14.0);
    desk.agree(
        "m.effects.effect[14] - m.effects.effect[13]",
        "b.coef.estimate[3]",
        1e-8,
    );
    assert_mentions(&desk.words("m.effects"), &["only within a set"]);
    assert_mentions(&desk.words("m"), &["1 of the effects"]);
    assert_fits_screen(&desk.text("m; m.effects"));
    desk.text("nested = y ~ x | id + I(id < 3)");
    desk.agree("nested.coef.se", "ols(y ~ x | id).coef.se", 1e-10);
    assert_mentions(&desk.words("nested"), &["adds nothing"]);
}

#[test]
fn separated_rows_inform_nothing() {
    let mut desk = simulated(3);
    desk.text("derive k = k + 1");
    let cases = [
        // By a predictor, by one with the effects, and by a group.
        ("(i % 7 == 0) * (i + 1)^2", "i % 7 == 0"),
        ("(i % 7 == 0) + sqrt(id) + year^2", "i % 7 == 0"),
        ("normal()", "id == 3"),
    ];
    for (predictor, is_zero) in cases {
        desk.text(&format!(
            "derive s = {predictor}, count = ifelse({is_zero}, 0, k)
             m = poisson count ~ x + s | id + year, cluster=c
             rest = poisson count ~ x + s | id + year, cluster=c, data=filter(count > 0)"
        ));
        let figures = "[M.coef.estimate, M.coef.se, M.df_resid, M.deviance, sum(M.fitted)]";
        desk.agree(
            &figures.replace('M', "m"),
            &figures.replace('M', "rest"),
            1e-7,
        );
        let finding = if is_zero == "id == 3" {
            "8 rows of absorbed groups"
        } else {
            "14 rows is predicted perfectly"
        };
        assert_mentions(&desk.words("m"), &[finding]);
    }
}

#[test]
fn effects_alone_can_separate_rows() {
    let mut desk = simulated(4);
    // The only row that joins the two sets of firms has no count.
    desk.text(
        "derive firm = ifelse(i == 5, 3, firm), k = ifelse(i == 5, 0, k + 1)
         m = poisson k ~ x | id + firm + year
         save m, \"m.rgsm\"",
    );
    desk.agree("m.coef.se", "poisson(m, data=filter(i != 5)).coef.se", 1e-7);
    assert_mentions(&desk.words("m"), &["1 row", "some of the absorbed effects"]);
    let predictions = desk.numbers("predict(load(\"m.rgsm\"), head(7)).fit");
    let is_missing: Vec<bool> = predictions.iter().map(|value| value.is_nan()).collect();
    assert_eq!(is_missing, [false, false, false, false, false, true, false]);
}

#[test]
fn an_effect_that_rests_on_one_unit_has_no_robust_error() {
    let mut desk = simulated(5);
    desk.text("derive treated = 1 * (id == 2 and year > 1), once = 1 * (i == 9)");
    for model in [
        "y ~ treated + x | id + year, cluster=id",
        "y ~ once + x | id + year, se=hc1",
    ] {
        let [lone, other] = desk.array(&format!("ols({model}).coef.se"));
        assert!(lone.is_nan() && other > 0.0, "{model}");
    }
}

#[test]
fn leverages_of_too_many_effects_are_refused() {
    let mut desk = Desk::after(
        "use table(i=seq(0, 8999))
         derive a = floor(i / 4), b = i % 2003, x = normal(), y = normal()",
    );
    assert_mentions(
        &desk.refusal("ols y ~ x | a + b, se=hc3"),
        &["leverage", "2,000", "se=hc1"],
    );
    assert!(desk.number("ols(y ~ x | a, se=hc3).coef.se") > 0.0);
}

#[test]
fn nested_models_may_differ_in_their_effects() {
    let mut desk = simulated(6);
    desk.agree(
        "anova(ols(y ~ x), ols(y ~ x | id), ols(y ~ x + z | id + year)).p",
        "anova(ols(y ~ x), ols(y ~ x + C(id)), ols(y ~ x + z + C(id) + C(year))).p",
        1e-8,
    );
    let refusal = desk.refusal("anova(ols(y ~ x | year), ols(y ~ x | id))");
    assert_mentions(&refusal, &["not nested"]);
}

#[test]
fn folds_pass_over_unseen_groups_and_draws_repeat_whole_units() {
    let mut desk = simulated(7);
    desk.text("derive part = ifelse(id == 0, 0, i % 3)");
    desk.agree(
        "cv(y ~ x | id + year, folds=part).mse",
        "cv(y ~ x + C(id) + C(year), folds=part).mse",
        1e-8,
    );
    let refusal = desk.refusal("cv ols(y ~ x | id, cluster=id), folds=3");
    assert_mentions(&refusal, &["cluster=none"]);

    // A unit that is drawn twice counts twice, as if each copy had an effect of its own.
    desk.agree(
        "bootstrap(ols(y ~ x | id + year, cluster=id), draws=20, seed=1).se",
        "bootstrap(ols(y ~ x + C(id) + C(year), cluster=id), draws=20, seed=1).se[2]",
        1e-6,
    );
}

const PANEL: &str = "use table(i=seq(0, 299))
    derive id = floor(i / 6), year = i % 6, x = normal() + sin(floor(i / 6))";

#[test]
fn check_finds_a_curve_and_correlation_within_units() {
    let mut desk = Desk::after(PANEL);
    let report = desk.words("derive y = x + id + normal(); m = y ~ x | id + year; check m");
    assert_mentions(&report, &["No test fails", "correlation within id"]);
    let report = desk.words("derive v = y + x^2; m = v ~ x | id + year; check m");
    assert_mentions(&report, &["update m, ~ . + I(x^2)"]);
    assert_omits(&report, &["s(x)"]);
    let walk =
        "derive e = cumsum(normal()), by=id; derive v = x + e; m = v ~ x | id + year; check m";
    assert_mentions(
        &desk.words(walk),
        &["correlated within id", "update m, cluster=id"],
    );
}

#[test]
fn clustered_tests_hold_their_level_under_persistent_errors() {
    let mut desk = Desk::after(PANEL);
    let trial = "derive e = cumsum(normal()), d = cumsum(normal()), by=id
         derive y = id / 9 + year + e, k = floor(uniform() * exp(2 + e / 3))
         [ols(y ~ d | id + year, cluster=id).coef.p, ols(y ~ d | id + year).coef.p,
          poisson(k ~ d | id + year, cluster=id).coef.p]";
    let mut rejections = [0; 3];
    for _ in 0..200 {
        for (count, p) in rejections.iter_mut().zip(desk.numbers(trial)) {
            *count += usize::from(p < 0.05);
        }
    }
    // Ten are expected, with a standard deviation of three.
    let [clustered, classic, poisson] = rejections;
    assert!(
        (3..=19).contains(&clustered) && (3..=24).contains(&poisson),
        "{rejections:?}"
    );
    assert!(classic > 22, "{rejections:?}");
}
