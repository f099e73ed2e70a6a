//! Forests and boosting: their peers' answers, and what is particular to them.

use crate::support::{Desk, assert_close, assert_mentions, binary, finish};

/// scikit-learn holds its gradients in single precision.
const SINGLE_PRECISION: f64 = 1e-6;
/// The same sums, added up in another order.
const ROUNDING: f64 = 1e-9;

const CARS: &str = "horsepower + displacement + year";
const SMALL_TREES: &str = "trees=30, leaves=6, min_leaf=10";
const BOTH: [&str; 2] = ["forest", "boost"];

/// `HistGradientBoostingRegressor(max_iter=30, max_leaf_nodes=6, min_samples_leaf=10)`
#[test]
fn boosting_agrees_with_scikit_learn() {
    let mut desk = Desk::after(&format!("load auto; m = boost mpg ~ {CARS}, {SMALL_TREES}"));
    let found = desk.numbers("[m.fitted[1], m.fitted[2], m.fitted[3], score(m).mse]");
    assert_close(
        &found,
        &[15.36610162, 14.26547747, 14.63638482, 6.55889970],
        SINGLE_PRECISION,
        "boost",
    );
}

/// `HistGradientBoostingClassifier(max_iter=30, max_leaf_nodes=6, min_samples_leaf=10)`
#[test]
fn boosting_of_two_levels_agrees_with_scikit_learn() {
    let mut desk = Desk::after("load auto; derive from = ifelse(origin == 1, \"us\", \"abroad\")");
    for response in ["from", "I(origin == 1)"] {
        desk.text(&format!("m = boost {response} ~ {CARS}, {SMALL_TREES}"));
        let found = desk.numbers("p = predict(m).fit; [p[1], p[15], p[20], mean(m.resid^2)]");
        assert_close(
            &found,
            &[0.98079787, 0.06981445, 0.11204595, 0.04590008],
            SINGLE_PRECISION,
            response,
        );
    }
}

/// `RandomForestRegressor(300, max_features=2, min_samples_leaf=5, oob_score=True)` gives from
/// 8.44 to 8.53 over three seeds.
#[test]
fn a_forest_has_the_out_of_bag_error_of_scikit_learn() {
    let mut desk = Desk::after("load auto");
    let error = desk.number(&format!(
        "forest(mpg ~ {CARS}, trees=300, features=2).oob_mse"
    ));
    assert!((error / 8.49 - 1.0).abs() < 0.04, "{error}");
}

#[test]
fn a_factor_of_more_levels_than_a_byte_holds_is_split_by_subsets() {
    let mut desk = Desk::after("use table(id=seq(1, 1800) % 600); derive y = 10 * (id % 3 == 1)");
    desk.text("f = forest y ~ C(id), trees=40; b = boost y ~ C(id), trees=1, rate=1, leaves=2");
    assert!(desk.number("score(b).mse") < ROUNDING);
    assert!(desk.number("score(f).r2") > 0.98);
}

#[test]
fn the_out_of_bag_error_is_not_fooled_by_clusters() {
    let mut desk = Desk::after(
        "use table(id=seq(1, 400) % 40); derive x = sin(id * 17), y = cos(id * id) + normal(400) / 99",
    );
    let share = |options| format!("forest(y ~ x, trees=50{options}).oob_mse / var(y)");
    assert!(desk.number(&share("")) < 0.1);
    assert!(desk.number(&share(", cluster=id")) > 1.0);
}

#[test]
fn a_counted_table_has_the_out_of_bag_error_of_its_observations() {
    for count in [20, 2_000_000] {
        let table = format!("use table(x=[0, 0, 1, 1], y=[0, 1, 0, 1], n=[4, 1, 1, 4] * {count})");
        let error = Desk::after(&table).number("forest(y ~ x, freq=n, trees=100).oob_mse");
        assert!((error - 0.8 * 0.2).abs() < 0.005, "{error}");
    }
}

#[test]
fn an_offset_to_two_levels_is_in_log_odds() {
    let mut desk = Desk::after("load auto; derive us = origin == 1, o = weight / 500, one = 1");
    desk.text("b = boost us ~ one + offset(o), trees=2; l = logit us ~ offset(o)");
    desk.agree("b.fitted", "l.fitted", SINGLE_PRECISION);
    desk.agree("predict(b).fit", "l.fitted", SINGLE_PRECISION);
}

#[test]
fn boosting_is_validated_as_cv_would_do_it() {
    let mut desk = Desk::after("load auto; derive k = row() % 3");
    for (response, loss) in [("mpg", "mse"), ("I(origin == 1)", "log_loss")] {
        let call = format!("boost({response} ~ {CARS}, leaves=4, rate=0.5");
        desk.text(&format!(
            "m = {call}, folds=k); given = {call}, trees=m.trees)"
        ));
        desk.agree("m.fitted", "given.fitted", ROUNDING);
        let by_cv = format!("cv(given, folds=k).{loss}");
        desk.agree(&format!("min(m.path.{loss})"), &by_cv, ROUNDING);
    }
}

#[test]
fn a_saved_model_of_two_levels_predicts_the_same() {
    for command in BOTH {
        let mut desk = Desk::after("load credit; all = filter true");
        desk.text(&format!(
            "m = {command} Student ~ Balance + Rating + Ethnicity, trees=10"
        ));
        desk.text("save m, \"m.rgsm\"; again = load \"m.rgsm\"");
        desk.agree("predict(again, all).fit", "m.fitted", ROUNDING);
    }
}

#[test]
fn the_seed_decides_a_forest() {
    let mut desk = Desk::after("load auto");
    let mut error = |seed| {
        desk.number(&format!(
            "forest(mpg ~ {CARS}, trees=5, seed={seed}).oob_mse"
        ))
    };
    assert_eq!(error(3), error(3));
    assert_ne!(error(3), error(4));
}

#[test]
fn boosting_in_shards_is_the_same_on_any_number_of_threads() {
    let script = "use table(x=normal(70000)); derive y = sin(x) + normal(70000)
        m = boost y ~ x, trees=3; [score(m).mse, mean((y - predict(m).fit)^2)]";
    let on_threads = |threads: &str| {
        let folder = tempfile::tempdir().unwrap();
        let mut command = binary(folder.path());
        command.env("RAYON_NUM_THREADS", threads);
        finish(command.args(["--json", "-e", script])).out
    };
    let serial = on_threads("1");
    assert_eq!(serial, on_threads("3"));
    let [fitted, predicted]: [f64; 2] = serde_json::from_str(&serial).unwrap();
    assert_close(&[fitted], &[predicted], ROUNDING, "fitted");
}

#[test]
fn bad_settings_are_refused_and_a_lack_of_splits_is_named() {
    let mut desk = Desk::after("load auto");
    for (call, complaint) in [
        ("forest mpg ~ year, features=2", "1 column"),
        ("forest mpg ~ year, trees=1e6", "100,000"),
        ("forest mpg ~ 1", "one predictor"),
        ("boost mpg ~ year, rate=2", "at most 1"),
        ("boost mpg ~ year, leaves=1e5", "10,000"),
        ("boost mpg ~ year, trees=5, seed=2", "beside trees="),
    ] {
        assert_mentions(&desk.refusal(call), &[complaint]);
    }
    for command in BOTH {
        let summary = desk.words(&format!("{command} mpg ~ year, trees=20, min_leaf=300"));
        assert_mentions(&summary, &["No tree found a split"]);
    }
}
