//! Cross-validation, selection and penalties: nothing leaks, and every shortcut equals the general
//! route.

use crate::support::{Desk, Tolerance, assert_close, assert_mentions, seeded};
use proptest::prelude::*;
use rgs::context::Context;
use rgs::estimators::select::{Criterion, Hierarchy, Method, Select};
use rgs::formula::Variable;
use rgs::model::{Fit, Spec, Units, Value, held_out, held_out_by_refitting};
use rgs::resample::{FoldPlan, Folds, Rule, Validation};
use rgs::table::Table;
use std::sync::Arc;

/// Two routes to the same fit round differently, and these designs cost up to six digits.
const SAME_FIT: f64 = 1e-9;

/// A path of sweeps carries its rounding error from step to step.
const SAME_PATH: f64 = 1e-8;

/// R² is one less a ratio, so with no terms it is zero or mere rounding noise.
const SAME_R2: Tolerance = Tolerance::relative(SAME_PATH).with_floor(1e-12);

/// The same residual sum, from cross-products of well-scaled columns.
const SAME_RSS: f64 = 1e-10;

/// What may be left of a subgradient, as a share of lambda plus the number of rows.
const KKT_TOLERANCE: f64 = 1e-7;

/// Numbers `a`, `b` and `c`, factors `g` and `h`, weights `w`, and `k` to label four folds.
fn mixed_columns(rows: usize) -> Desk {
    Desk::after(&format!(
        "seed 3
         use table(a=normal({rows}), b=a + normal({rows}), c=uniform({rows}), \
                   g=cut(uniform({rows}), 3), h=uniform({rows}) > 0.5)
         derive y = a + a^2 + c * h + (g == g[1]) + normal(), w = 1 + c, k = row() % 4"
    ))
}

/// Held-out predictions, as seen from row 4.
struct AroundRowFour {
    rest_of_its_fold: Vec<f64>,
    in_another_fold: f64,
}

fn folds_of(model: &Fit, plan: &FoldPlan) -> Folds {
    let rows = &model.sample().unwrap().rows;
    plan.split(rows, &model.procedure().structure()).unwrap()
}

fn predictions_around_row_four(script: &str) -> AroundRowFour {
    let model = mixed_columns(120).model(script);
    let labels = Variable::of_column("k", &model.formula().response().unwrap().span);
    let plan = FoldPlan::Labelled(labels);
    let folds = folds_of(&model, &plan);
    let held_out = held_out(&model, &folds, Units::Response, &Context::default()).unwrap();
    // Row 4 is the first with k = 0, and row 1 has k = 1.
    let rest = folds.positions(0).skip(1);
    AroundRowFour {
        rest_of_its_fold: rest.map(|position| held_out.predicted[position]).collect(),
        in_another_fold: held_out.predicted[0],
    }
}

#[test]
fn a_held_out_row_cannot_change_its_folds_model() {
    let spoil_row_four = "derive a = ifelse(row() == 4, 40, a), c = ifelse(row() == 4, -9, c), \
                          y = ifelse(row() == 4, 500, y)";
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
        let before = predictions_around_row_four(fit);
        let after = predictions_around_row_four(&format!("{spoil_row_four}; {fit}"));
        assert_close(
            &after.rest_of_its_fold,
            &before.rest_of_its_fold,
            SAME_FIT,
            fit,
        );
        assert_ne!(
            after.in_another_fold, before.in_another_fold,
            "{fit}: the other folds do train on the row"
        );
    }
}

#[test]
fn the_shortcuts_of_least_squares_equal_refitting() {
    let mut desk = mixed_columns(90);
    for fit in [
        "y ~ poly(a, 3) + g * b + offset(c)",
        "ols y ~ 0 + a + h, weights=w, freq=k + 1",
        "log(w) ~ scale(a) + I(row() == 5)",
        "ols y ~ a + b, weights=1 / (0.1 + (a - mean(a))^2)",
        "ols y ~ a + number(row() == 5), cluster=row() % 20",
    ] {
        let model = desk.model(fit);
        for plan in [
            FoldPlan::LeaveOneOut,
            FoldPlan::Shuffled { count: 7, seed: 1 },
            FoldPlan::Shuffled { count: 37, seed: 1 },
            FoldPlan::Rolling { order: None },
        ] {
            let folds = folds_of(&model, &plan);
            let context = Context::default();
            let quick = held_out(&model, &folds, Units::Response, &context).unwrap();
            let general =
                held_out_by_refitting(&model.spec, &folds, Units::Response, &context).unwrap();
            assert_close(&quick.predicted, &general.predicted, SAME_FIT, fit);
        }
    }
}

#[test]
fn many_groups_of_any_size_are_held_out_as_by_refitting() {
    let mut desk = mixed_columns(600);
    desk.text("derive pair = ceil(row() / 2), run = ceil(row() / 25), rare = row() == 5");
    for (fit, labels) in [
        ("ols y ~ a + b + g, weights=w, freq=k + 1", "pair"),
        ("ols y ~ a + b + rare, weights=w, freq=k + 1", "pair"),
        ("ols y ~ a + rare + offset(c)", "run"),
    ] {
        let model = desk.model(fit);
        let labels = Variable::of_column(labels, &model.formula().response().unwrap().span);
        let rolling = FoldPlan::Rolling {
            order: Some(labels.clone()),
        };
        for plan in [FoldPlan::Labelled(labels), rolling] {
            let (folds, context) = (folds_of(&model, &plan), Context::default());
            let quick = held_out(&model, &folds, Units::Response, &context).unwrap();
            let general =
                held_out_by_refitting(&model.spec, &folds, Units::Response, &context).unwrap();
            assert_close(&quick.predicted, &general.predicted, SAME_FIT, fit);
        }
    }
}

/// One search of each kind.
fn selections(holdout: &Table, hierarchy: Hierarchy) -> Vec<Select> {
    let by = |method, criterion| Select {
        method,
        criterion,
        hierarchy,
        validation: Validation {
            plan: FoldPlan::Shuffled { count: 10, seed: 1 },
            rule: Rule::OneSe,
        },
        holdout: None,
        size: None,
        takes_shortcuts: true,
    };
    let forward = by(Method::Forward, Criterion::CrossValidation);
    let mut on_holdout = forward.clone();
    on_holdout.holdout = Some(holdout.clone());
    let mut rolling = forward.clone();
    rolling.validation.plan = FoldPlan::Rolling { order: None };
    vec![
        forward,
        on_holdout,
        rolling,
        by(Method::Backward, Criterion::CrossValidation),
        by(Method::Both, Criterion::Aic),
        by(Method::Best, Criterion::CrossValidation),
        by(Method::Best, Criterion::Bic),
        by(Method::Forward, Criterion::P(0.05)),
    ]
}

/// The table of steps, from selecting among a model's terms.
fn steps_of(model: &Fit, selection: Select) -> Table {
    let context = Context::default();
    let spec = Spec {
        search: Some(Arc::new(selection)),
        ..model.spec.clone()
    };
    let chosen = spec.fit(&model.sample().unwrap().rows, &context).unwrap();
    let Some(Value::Table(steps)) = chosen.fields(&context).get("steps").unwrap() else {
        panic!("a selection has a table of steps");
    };
    steps
}

#[test]
fn the_shortcuts_of_selection_equal_refitting() {
    let mut desk = mixed_columns(150);
    let Value::Table(holdout) = desk.value("head(40)").plain().clone() else {
        panic!("head gives a table");
    };
    for (call, hierarchy) in [
        ("ols y ~ poly(a, 2) + b * g + c * h", Hierarchy::Strong),
        (
            "ols y ~ ns(a, df=3) + b + I(2 * b) + g:h, weights=w",
            Hierarchy::Strong,
        ),
        (
            "ols y ~ a + b + c + g, weights=w, freq=k + 1",
            Hierarchy::Strong,
        ),
        ("ols y ~ 0 + a + g + h + g:c", Hierarchy::None),
    ] {
        let model = desk.model(call);
        for (index, selection) in selections(&holdout, hierarchy).into_iter().enumerate() {
            let refitting = Select {
                takes_shortcuts: false,
                ..selection.clone()
            };
            let quick = steps_of(&model, selection);
            let general = steps_of(&model, refitting);
            for (name, tolerance) in [("score", SAME_PATH.into()), ("r2", SAME_R2)] {
                let [got, expected] = [&quick, &general].map(|steps| steps.require(name).unwrap());
                let what = format!("{call}, search {index}: {name}");
                assert_close(got.values(), expected.values(), tolerance, &what);
            }
        }
    }
}

/// Columns x1, x2, … that share a part, and a response made of the first three.
fn flat(rows: usize, columns: usize) -> Desk {
    let column = |j: usize| format!("x{j} = z + normal()");
    let columns = Vec::from_iter((1..=columns).map(column)).join(", ");
    Desk::after(&format!(
        "seed 5; use table(z=normal({rows})); derive {columns}, w = 1 + uniform()
         derive y = 100 + x1 - x2 + x3 / 2 + normal(); drop z"
    ))
}

#[test]
fn projections_on_a_flat_table_equal_refitting() {
    let mut desk = flat(40, 45);
    desk.text("derive twin = 2 * x1, g = cut(x4, 3)");
    let Value::Table(holdout) = desk.value("head(20)").plain().clone() else {
        panic!("head gives a table");
    };
    let mut steps_back = 0;
    for call in ["ols y ~ . - w", "ols y ~ 0 + . - w - g, weights=w"] {
        let model = desk.model(call);
        for mut selection in selections(&holdout, Hierarchy::Strong) {
            let is_rolling = matches!(selection.validation.plan, FoldPlan::Rolling { .. });
            selection.size = match selection.method {
                Method::Forward if !is_rolling => Some(4),
                Method::Both => Some(18),
                _ => continue,
            };
            let refitting = Select {
                takes_shortcuts: false,
                ..selection.clone()
            };
            let [quick, general] = [selection, refitting].map(|it| steps_of(&model, it));
            let [got, expected] = [&quick, &general].map(|steps| steps.require("score").unwrap());
            assert_close(got.values(), expected.values(), SAME_PATH, call);
            let actions = quick.require("action").unwrap();
            let is_drop = |step: &usize| actions.label(*step).as_deref() == Some("drop");
            steps_back += (0..actions.len()).filter(is_drop).count();
        }
    }
    assert!(steps_back > 0);
}

#[test]
fn a_search_on_a_flat_table_stops_at_an_exact_fit() {
    let mut desk = flat(30, 60);
    desk.text("derive y = 1e6 + x7 - 3 * x20; m = select y ~ ., by=bic");
    assert_eq!(desk.json("m.terms"), r#"["x7","x20"]"#);
    assert_eq!(desk.number("m.rss"), 0.0);
}

#[test]
fn a_search_for_a_size_ends_there() {
    let mut desk = flat(60, 20);
    for (method, steps) in [("forward", 3.0), ("backward", 18.0)] {
        desk.text(&format!(
            "m = select y ~ ., by=bic, size=3, method={method}"
        ));
        assert_eq!(desk.number("max(m.steps.step)"), steps);
        assert_mentions(&desk.text("m"), &["Stopped at 3 terms."]);
    }
}

#[test]
fn a_long_path_on_a_flat_table_ends_at_an_optimum() {
    let mut desk = flat(90, 150);
    desk.text("drop w");
    let columns = Vec::from_iter((1..=150).map(|j| format!("x{j}")));
    for column in &columns {
        desk.text(&format!("derive {column} = standardize({column})"));
    }
    for mix in [0.5, 1.0] {
        desk.text(&format!(
            "path = enet y ~ ., mix={mix}, lambda=[50, 20, 8, 3, 1], folds=3, rule=min
             m = enet y ~ ., mix={mix}, lambda=1"
        ));
        assert!(desk.number("sum(m.coef.estimate != 0)") > 70.0);
        for column in &columns {
            assert!(kkt_violation(&mut desk, column, 1.0, mix) <= KKT_TOLERANCE * 90.0);
        }
        desk.agree(
            "path.path.mse",
            &format!("tune(enet(y ~ ., mix={mix}), lambda=[50, 20, 8, 3, 1], folds=3).results.mse"),
            SAME_PATH,
        );
    }
}

#[test]
fn paths_from_moments_equal_cross_validating_each_point() {
    let mut desk = mixed_columns(6000);
    for (estimator, settings) in [
        ("ridge", "lambda=[900, 9]"),
        ("lasso", "lambda=[900, 9]"),
        ("enet", "lambda=[900, 9]"),
        ("knn", "k=[1, 6]"),
    ] {
        desk.agree(
            &format!("{estimator}(y ~ a + b + c + g, {settings}, folds=k).path.mse"),
            &format!("tune({estimator}(y ~ a + b + c + g), {settings}, folds=k).results.mse"),
            SAME_FIT,
        );
    }
    desk.agree(
        "pcr(y ~ a + b + c + g, folds=k).path.mse",
        "tune(pcr(y ~ a + b + c + g), components=seq(1, 5), folds=k).results.mse",
        SAME_FIT,
    );
    desk.agree(
        "filter row() <= 300; p = tree(y ~ a + g, folds=k).path; p.mse",
        "tune(tree(y ~ a + g), prune=p.prune, folds=k).results.mse",
        SAME_FIT,
    );
}

#[test]
fn best_subsets_equal_trying_them_all() {
    const TERMS: [&str; 7] = ["a", "b", "c", "g", "h", "I(a^2)", "C(k)"];
    let mut desk = mixed_columns(60);
    let mut least_rss_by_size = [f64::MAX; TERMS.len()];
    let mut least_aic = f64::MAX;
    for mask in 1..1 << TERMS.len() {
        let subset: Vec<&str> = (0..TERMS.len())
            .filter(|term| mask & (1 << term) != 0)
            .map(|term| TERMS[term])
            .collect();
        let [rss, aic] = desk.array(&format!("m = y ~ {}; [m.rss, m.aic]", subset.join(" + ")));
        let least_rss = &mut least_rss_by_size[subset.len() - 1];
        *least_rss = least_rss.min(rss);
        least_aic = least_aic.min(aic);
    }
    let all_terms = TERMS.join(" + ");
    desk.text(&format!("m = select y ~ {all_terms}, method=best, by=aic"));
    assert_close(
        &desk.numbers("m.sizes.rss"),
        &least_rss_by_size,
        SAME_RSS,
        "RSS",
    );
    assert_close(&desk.numbers("m.aic"), &[least_aic], SAME_RSS, "AIC");
}

#[test]
fn an_interaction_waits_for_its_parents() {
    let mut desk =
        Desk::after("use table(a=normal(200), b=normal(200), y=5 * a * b + a + normal(200))");
    for (hierarchy, expected) in [
        ("none", &["a:b"][..]),
        ("weak", &["poly(a, 2)", "a:b"]),
        ("strong", &["poly(a, 2)", "b", "a:b"]),
    ] {
        let size = expected.len();
        let terms = desk.strings(&format!(
            "select(y ~ poly(a, 2) + b + a:b, hierarchy={hierarchy}, size={size}).terms"
        ));
        assert_eq!(terms, expected);
    }
}

#[test]
fn a_level_that_a_fold_never_saw_is_counted_and_not_scored() {
    let mut desk = mixed_columns(40);
    desk.text(r#"derive rare = ifelse(row() == 3, "one", "rest")"#);
    assert_eq!(
        desk.json("r = cv y ~ a + rare, folds=k; [r.n, r.unscored]"),
        "[39,1]"
    );
    assert_mentions(
        &desk.words("select y ~ a + rare, folds=k"),
        &["1 held-out row"],
    );
}

/// How far one coefficient of the elastic net `m` is from its Karush–Kuhn–Tucker condition.
fn kkt_violation(desk: &mut Desk, column: &str, lambda: f64, mix: f64) -> f64 {
    let estimate = desk.number(&format!("m.coef[\"{column}\"].estimate"));
    let rss_descent = desk.number(&format!("2 * sum({column} * m.resid)"));
    let smooth_descent = rss_descent - 2.0 * lambda * (1.0 - mix) * estimate;
    if estimate == 0.0 {
        smooth_descent.abs() - lambda * mix
    } else {
        (smooth_descent - lambda * mix * estimate.signum()).abs()
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn penalised_fits_meet_their_optimality_conditions(
        seed in 0..10_000u64,
        rows in 5..60usize,
        width in 2..40usize,
        log_noise in -6..1i32,
        mix in prop::sample::select(vec![0.0, 0.3, 1.0]),
        log_lambda in -3..3i32,
    ) {
        let mut columns: Vec<String> = (0..width).map(|index| format!("x{index}")).collect();
        let definitions: String = columns
            .iter()
            .map(|column| format!("{column} = standardize(z + 1e{log_noise} * normal()), "))
            .collect();
        columns.push("twin".into());
        let lambda = 10f64.powi(log_lambda);
        let mut desk = Desk::after(&format!(
            "seed {seed}
             use table(z=normal({rows}))
             derive {definitions} twin = x0, y = z + normal()
             drop z
             m = enet y ~ ., mix={mix}, lambda={lambda}"
        ));
        prop_assert_eq!(desk.json("m.converged"), "true");
        let limit = KKT_TOLERANCE * (lambda + rows as f64);
        for column in columns {
            let violation = kkt_violation(&mut desk, &column, lambda, mix);
            prop_assert!(violation <= limit, "{column}: {violation}");
        }
    }
}

#[test]
fn a_huge_unstandardised_column_keeps_no_other_out_of_the_lasso() {
    let mut desk = Desk::after(
        "use table(a=normal(40), b=normal(40), c=normal(40))
         derive y = 3 * a - 2 * b + c + normal()",
    );
    for penalty in ["lasso", "enet"] {
        // From 1e9 on, that column's coefficient is too small to be penalised.
        let of = |scale: &str| {
            format!("{penalty}(y ~ a + b + I(c * {scale}), standardize=false, lambda=1).fitted")
        };
        for scale in ["1e12", "1e15", "1e30"] {
            desk.agree(&of(scale), &of("1e9"), 1e-7);
        }
    }
}

#[test]
fn a_size_that_the_rows_cannot_bear_says_so() {
    let mut desk = Desk::after("use table(x=normal(5), y=normal(5))");
    let terms = Vec::from_iter((1..=6).map(|index| format!("sin({index} * x)"))).join(" + ");
    let refusal = desk.refusal(&format!("select y ~ {terms}, by=bic, size=5"));
    assert_mentions(&refusal, &["these rows leave room for 3"]);
}
