//! Cross-validation, selection and penalties: nothing leaks, and every shortcut equals the general route.

use crate::support::{Desk, assert_mentions, close, seeded};
use proptest::prelude::*;
use rgs::estimators::select::Select;
use rgs::model::{HeldOut, Spec, Units, Value};
use rgs::resample::FoldPlan;

fn mixed(rows: usize) -> Desk {
    Desk::after(&format!(
        "seed 3; use table(a=normal({rows}), b=a + normal({rows}), c=uniform({rows}), g=cut(uniform({rows}), 3), h=uniform({rows}) > 0.5)
         derive y = a + a^2 + c * h + (g == g[1]) + normal(), w = 1 + c, k = row() % 4"
    ))
}

#[test]
fn a_held_out_row_cannot_change_its_folds_model() {
    for fit in [
        "y ~ scale(a):b + ns(c, df=4) + cut(b, 3) + I((a - mean(a))^3)",
        "wls y ~ a, variance = ~ c",
        "select y ~ a * b + poly(c, 2) + g",
        "select y ~ a + b + c + g, method=best, by=bic",
        "polyorder y ~ a",
        "lasso y ~ a + b + c + g",
        "ridge y ~ poly(a, 3) + b",
        "pcr y ~ a + b + c",
        "tune ols(y ~ poly(a, d)), d=seq(1, 4)",
        "knn y ~ a + b + g",
        "tree y ~ a + b + g",
        "svr y ~ a + b",
    ] {
        let [before, after] =
            ["", "derive a = ifelse(row() == 4, 40, a), c = ifelse(row() == 4, -9, c), y = ifelse(row() == 4, 500, y)"]
                .map(|change| {
                    let model = mixed(120).model(&format!("{change}; {fit}"));
                    let labels = rgs::formula::Variable::of_column("k", &model.formula().response().unwrap().span);
                    let folds = FoldPlan::Labelled(labels).split(&model.training().rows).unwrap();
                    let predicted = HeldOut::of(&*model, &folds, Units::Response).unwrap().predicted;
                    (folds.positions(0).skip(1).map(|position| predicted[position]).collect::<Vec<f64>>(), predicted[0])
                });
        assert!(close(&after.0, &before.0, 1e-9), "{fit}");
        assert_ne!(
            after.1, before.1,
            "{fit}: the other folds do train on the row"
        );
    }
}

#[test]
fn the_shortcuts_of_least_squares_equal_refitting() {
    let mut desk = mixed(90);
    for fit in [
        "y ~ poly(a, 3) + g * b + offset(c)",
        "ols y ~ 0 + a + h, weights=w, freq=k + 1",
        "log(w) ~ scale(a) + I(row() == 5)",
    ] {
        let model = desk.model(fit);
        for plan in [
            FoldPlan::LeaveOneOut,
            FoldPlan::Shuffled { count: 7, seed: 1 },
        ] {
            let folds = plan.split(&model.training().rows).unwrap();
            let [quick, general] = [HeldOut::of, HeldOut::by_refitting]
                .map(|route| route(&*model, &folds, Units::Response).unwrap().predicted);
            assert!(close(&quick, &general, 1e-9), "{fit}");
        }
    }
}

#[test]
fn the_shortcuts_of_selection_equal_refitting() {
    let mut desk = mixed(150);
    for formula in [
        "y ~ poly(a, 2) + b * g + c * h",
        "y ~ ns(a, df=3) + b + I(2 * b) + g:h, weights=w",
        "y ~ 0 + a + g + h + g:c, hierarchy=none",
    ] {
        for search in [
            "by=cv",
            "method=backward",
            "method=both, by=aic",
            "method=best",
            "method=best, by=bic",
            "by=p",
            "holdout=head(40)",
            "folds=rolling",
        ] {
            let quick = desk.model(&format!("select {formula}, {search}"));
            let settings: &Select = (&*quick.spec().estimator as &dyn std::any::Any)
                .downcast_ref()
                .unwrap();
            let general = Spec::new(
                (*quick.spec().formula).clone(),
                Select {
                    takes_shortcuts: false,
                    ..settings.clone()
                },
            )
            .fit(&quick.training().rows)
            .unwrap();
            let [quick, general] =
                [quick, general].map(|model| match model.fields().get("steps").unwrap() {
                    Some(Value::Table(steps)) => ["score", "r2"]
                        .map(|name| steps.require(name).unwrap().values().to_vec())
                        .concat(),
                    _ => unreachable!(),
                });
            assert!(
                close(&quick, &general, 1e-8),
                "{formula}, {search}\n{quick:?}\n{general:?}"
            );
        }
    }
}

#[test]
fn paths_from_moments_equal_cross_validating_each_point() {
    let mut desk = mixed(6000);
    for (fit, option, values) in [
        ("ridge", "lambda", "[900, 9]"),
        ("lasso", "lambda", "[900, 9]"),
        ("enet", "lambda", "[900, 9]"),
        ("knn", "k", "[1, 6]"),
    ] {
        let each =
            format!("tune({fit}(y ~ a + b + c + g), {option}={values}, folds=k).results.mse");
        desk.agree(
            &format!("{fit}(y ~ a + b + c + g, {option}={values}, folds=k).path.mse"),
            &each,
            1e-9,
        );
    }
    desk.agree(
        "pcr(y ~ a + b + c + g, folds=k).path.mse",
        "tune(pcr(y ~ a + b + c + g), components=seq(1, 5), folds=k).results.mse",
        1e-9,
    );
    desk.agree(
        "filter row() <= 300; p = tree(y ~ a + g, folds=k).path; p.mse",
        "tune(tree(y ~ a + g), prune=p.prune, folds=k).results.mse",
        1e-9,
    );
}

#[test]
fn best_subsets_equal_trying_them_all() {
    let mut desk = mixed(60);
    let terms = ["a", "b", "c", "g", "h", "I(a^2)", "C(k)"];
    let fits: Vec<(u32, Vec<f64>)> = (1u32..128)
        .map(|set| {
            let chosen: Vec<&str> = (0..7)
                .filter(|term| set >> term & 1 == 1)
                .map(|term| terms[term])
                .collect();
            (
                set.count_ones(),
                desk.numbers(&format!("m = y ~ {}; [m.rss, m.aic]", chosen.join(" + "))),
            )
        })
        .collect();
    let least = |size: Option<u32>, figure: usize| {
        fits.iter()
            .filter(|fit| size.is_none_or(|size| size == fit.0))
            .map(|fit| fit.1[figure])
            .fold(f64::MAX, f64::min)
    };
    let expected: Vec<f64> = (1..=7)
        .map(|size| least(Some(size), 0))
        .chain([least(None, 1)])
        .collect();
    assert!(close(
        &desk.numbers(&format!(
            "m = select y ~ {}, method=best, by=aic; [m.sizes.rss, m.aic]",
            terms.join(" + ")
        )),
        &expected,
        1e-10
    ));
}

#[test]
fn an_interaction_waits_for_its_parents() {
    let mut desk =
        Desk::after("use table(a=normal(200), b=normal(200), y=5 * a * b + a + normal(200))");
    for (hierarchy, expected) in [
        ("none", r#"["a:b"]"#),
        ("weak", r#"["poly(a, 2)","a:b"]"#),
        ("strong", r#"["poly(a, 2)","b","a:b"]"#),
    ] {
        let size = expected.matches('"').count() / 2;
        assert_eq!(
            desk.json(&format!(
                "select(y ~ poly(a, 2) + b + a:b, hierarchy={hierarchy}, size={size}).terms"
            )),
            expected
        );
    }
}

#[test]
fn a_level_that_a_fold_never_saw_is_counted_and_not_scored() {
    let mut desk = mixed(40);
    desk.text("derive rare = ifelse(row() == 3, \"one\", \"rest\")");
    assert_eq!(
        desk.json("r = cv y ~ a + rare, folds=k; [r.n, r.unscored]"),
        "[39,1]"
    );
    assert_mentions(
        &desk.words("select y ~ a + rare, folds=k"),
        &["1 held-out row"],
    );
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn penalised_fits_meet_their_optimality_conditions(seed in 0..10_000u64, rows in 5..60usize, width in 2..40usize, noise in -6..1i32, mix in prop::sample::select(vec![0.0, 0.3, 1.0]), power in -3..3i32) {
        let columns: Vec<String> = (0..width).map(|index| format!("x{index} = standardize(z + 1e{noise} * normal())")).collect();
        let lambda = 10f64.powi(power);
        let mut desk = Desk::after(&format!(
            "seed {seed}; use table(z=normal({rows})); derive {}, twin = x0, y = z + normal(); drop z; m = enet y ~ ., mix={mix}, lambda={lambda}", columns.join(", ")
        ));
        prop_assert_eq!(desk.json("m.converged"), "true");
        for name in (0..width).map(|index| format!("x{index}")).chain(["twin".into()]) {
            let [estimate, pull] = desk.numbers(&format!("[m.coef[\"{name}\"].estimate, 2 * sum({name} * m.resid)]"))[..] else { unreachable!() };
            let left = pull - 2.0 * lambda * (1.0 - mix) * estimate;
            let excess = if estimate == 0.0 { left.abs() - lambda * mix } else { (left - lambda * mix * estimate.signum()).abs() };
            prop_assert!(excess <= 1e-7 * (lambda + rows as f64), "{name}: {excess}");
        }
    }
}
